"""ENSV-ARBM: a network for each channel, and a circle around the peeled shrimp's outputs."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from catchline.core.errors import InputError
from catchline.core.marks import Mark, Panel
from catchline.core.method import Example, Inspector, Method, Options, State, measure_all
from catchline.core.piece import Piece
from catchline.learn.arrays import Floats
from catchline.learn.boundary import AdaptiveBoundary
from catchline.learn.network import Network
from catchline.learn.storage import from_state, to_state
from catchline.stations.shrimp.measure.touch.statistics import measure_usable
from catchline.stations.shrimp.panels import curves
from catchline.stations.shrimp.paper import ensv
from catchline.stations.shrimp.paper.window import (
    Window,
    learn_checks,
    validation_fold,
    window_inspector,
)

_QUANTILES = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


class ArbmOptions(Options):
    window_samples: int = Field(default=50, ge=2, description="Samples in a sliding window.")
    step_samples: int = Field(default=10, ge=1, description="Samples from one window to the next.")
    lag_samples: int = Field(default=1, ge=1, description="The volatility's lag, m.")
    hidden_units: int = Field(default=10, ge=1, le=100, description="Hidden units in each network.")
    quantile: float | None = Field(
        default=None,
        gt=0,
        lt=1,
        description="The share of peeled training strokes inside the boundary. Unset, it is "
        "chosen on validation strokes; 0.5 is the paper's loss as printed.",
    )

    @model_validator(mode="after")
    def _lag_fits(self) -> Self:
        if self.lag_samples >= self.window_samples:
            raise ValueError("lag_samples should be less than window_samples")
        return self


def _measure(piece: Piece, window: Window, length: int, step: int, lag: int) -> Floats:
    return ensv.ensv(window.training_cut(piece), length, step, lag)


def _outputs(networks: Sequence[Any], features: Floats) -> Floats:
    """Strokes x channels, from strokes x channels x windows."""
    return np.column_stack([net.predict(features[:, index]) for index, net in enumerate(networks)])


def fit(examples: Sequence[Example], options: ArbmOptions, seed: int) -> State:
    checks, window = learn_checks(examples, seed), Window.learn(examples)
    if options.window_samples > window.sample_count:
        raise InputError(
            f"window_samples is {options.window_samples}, but the strokes have only "
            f"{window.sample_count} samples. Lower it."
        )
    sizes = options.window_samples, options.step_samples, options.lag_samples
    usable, shell, measured = measure_usable(examples, _measure, window, *sizes)
    features = np.array(measured)
    training, validation = validation_fold(usable, shell, seed)
    networks = [
        make_pipeline(MinMaxScaler((-1, 1)), Network(options.hidden_units, random_state=seed)).fit(
            features[training, channel], shell[training].astype(float)
        )
        for channel in range(features.shape[1])
    ]
    points = _outputs(networks, features)
    boundaries = [
        AdaptiveBoundary(quantile, random_state=seed).fit(points[training], shell[training])
        for quantile in ([options.quantile] if options.quantile else _QUANTILES)
    ]
    boundary = max(
        boundaries,
        key=lambda one: balanced_accuracy_score(shell[validation], one.predict(points[validation])),
    )
    return {
        **checks,
        **window.to_state(boundary.predict(points[validation]), shell[validation]),
        "networks": [to_state(network) for network in networks],
        "boundary": to_state(boundary),
        "quantile": boundary.quantile,
    }


def build(state: State, options: ArbmOptions) -> Inspector:
    window, boundary = Window.from_state(state), from_state(state["boundary"])
    networks = [from_state(network) for network in state["networks"]]
    length, step = options.window_samples, options.step_samples

    def classify(signal: Floats) -> tuple[bool, list[Panel]]:
        energy = ensv.energy(signal, length, step)
        volatility = ensv.volatility(signal, length, step, options.lag_samples)
        features = {"energy": energy, "volatility": volatility, "ENSV": energy * volatility}
        point = _outputs(networks, features["ENSV"][None])
        time_s = (np.arange(energy.shape[1]) * step + length / 2) / window.rate_hz
        panels = [
            Panel(name.lower(), "time (s)", name, curves(time_s, values, window.sensor))
            for name, values in features.items()
        ]
        if len(networks) == 2:
            panels.append(_boundary_panel(boundary, point[0], window))
        return bool(boundary.predict(point)[0]), panels

    return window_inspector(state, classify)


def population(
    state: State, options: ArbmOptions, examples: Sequence[Example]
) -> tuple[Floats, NDArray[np.bool_]]:
    """Where a model's networks place these strokes, a row each, and which of them have shell."""
    sizes = options.window_samples, options.step_samples, options.lag_samples
    measured = measure_all(examples, _measure, Window.from_state(state), *sizes)
    rows = [row for row, features in enumerate(measured) if features is not None]
    shell = np.array([examples[row].labels["shell"] for row in rows], dtype=bool)
    networks = [from_state(network) for network in state["networks"]]
    if not rows:
        return np.empty((0, len(networks))), shell
    return _outputs(networks, np.array([measured[row] for row in rows])), shell


def circle(boundary: AdaptiveBoundary, shell: bool = False) -> tuple[Floats, Floats]:
    """The x and y of one class's boundary, for a sensor of two channels."""
    centre, radius = boundary.centres_[int(shell)], boundary.radii_[int(shell)]
    points = complex(*centre) + radius * 1j ** np.linspace(0, 4, 129)
    return points.real, points.imag


def _boundary_panel(boundary: AdaptiveBoundary, point: Floats, window: Window) -> Panel:
    marks = (
        Mark("outline", "peeled", *circle(boundary)),
        Mark("points", "this stroke", point[:1], point[1:]),
    )
    x_label, y_label = (f"network {window.sensor.name(channel)}" for channel in (0, 1))
    return Panel("boundary", x_label, y_label, marks)


ENSV_ARBM = Method(
    "The paper's: energy x volatility, a network a channel, a circle around the peeled.",
    ArbmOptions,
    fit,
    build,
)
