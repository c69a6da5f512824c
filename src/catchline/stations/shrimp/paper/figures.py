"""The shrimp paper's figures of the signal, its features and the boundary."""

from collections.abc import Iterator, Mapping

import numpy as np

from catchline.core.declaration.exhibits import Figure, Plot, Series
from catchline.core.declaration.paper import Animals
from catchline.core.method import State
from catchline.learn.arrays import Floats
from catchline.learn.storage import from_state
from catchline.stations.shrimp.paper import arbm, ensv
from catchline.stations.shrimp.paper.arbm import ArbmOptions
from catchline.stations.shrimp.paper.window import Window

_CLASSES = {False: "peeled", True: "shell-on"}
_SAMPLE_COUNT, _WINDOWS_SHOWN, _MOST_CHANNELS, _MOST_SPECIES = 3, 4, 6, 5


class StrokeFigures:
    """Of an `ensv-arbm` model, and the strokes that trained it."""

    def __init__(self, state: State, training: Animals) -> None:
        self._state, self._training, self._options = state, training, ArbmOptions()
        self._window = Window.from_state(state)
        self._samples = {
            shell: [
                self._window.cut(stroke.load())[0]
                for stroke in [
                    each for each in training if each.labels["shell"] == shell and not each.refusal
                ][:_SAMPLE_COUNT]
            ]
            for shell in _CLASSES
        }

    def _plot(self, title: str, y_label: str, rows: Floats, samples: Floats | None = None) -> Plot:
        """A curve for each channel. `samples` says where each value lies."""
        time_s = (np.arange(rows.shape[1]) if samples is None else samples) / self._window.rate_hz
        lines = [
            Series("line", self._window.sensor.name(channel), time_s, row)
            for channel, row in enumerate(rows[:_MOST_CHANNELS])
        ]
        return Plot(title, "time (s)", y_label, lines)

    def preprocessing(self) -> Figure:
        signal = self._samples[True][0]
        plots = (
            self._plot("(a) As read", "signal", signal),
            self._plot("(b) Minus the mean, for the energy", "signal", ensv.without_mean(signal)),
            self._plot(
                "(b) Minus the minimum, for the volatility", "signal", ensv.without_minimum(signal)
            ),
        )
        note = "Reading a stroke already takes off each channel's first sample."
        return Figure("Figure 2", "A shell-on stroke, and its preprocessing", plots, note, 3)

    def segments(self) -> Figure:
        length, step = self._options.window_samples, self._options.step_samples
        signal, plots = self._samples[True][0][0], []
        count = len(ensv.windows(signal, length, step))
        loudest = int(ensv.energy(signal, length, step).argmax())
        first = max(0, min(loudest, count - _WINDOWS_SHOWN))
        for title, values in (
            ("(a) Minus the mean", ensv.without_mean(signal)),
            ("(b) Minus the minimum", ensv.without_minimum(signal)),
        ):
            starts = step * np.arange(first, min(first + _WINDOWS_SHOWN, count))
            near = np.arange(max(0, starts[0] - step), min(len(values), starts[-1] + length + step))
            lowest, gap = values[near].min(), np.ptp(values[near]) / 15
            bars = [
                Series(
                    "line",
                    "" if row else "windows",
                    [s, s + length],
                    [lowest - gap * (row + 1)] * 2,
                    1,
                )
                for row, s in enumerate(starts)
            ]
            curve = Series("line", self._window.sensor.name(0), near, values[near])
            plots.append(Plot(title, "sample", "signal", (curve, *bars)))
        note = f"The stroke gives {count} windows of {length} samples, {step} apart."
        return Figure("Figure 3", "Sliding windows, at the stroke's loudest part", plots, note)

    def features(self) -> Figure:
        length, step = self._options.window_samples, self._options.step_samples
        plots = []
        for shell in (True, False):
            signal = self._samples[shell][0]
            energy = ensv.energy(signal, length, step)
            volatility = ensv.volatility(signal, length, step, self._options.lag_samples)
            middles = np.arange(energy.shape[1]) * step + length / 2
            curves = {"energy": energy, "volatility": volatility, "ENSV": energy * volatility}
            plots += [
                self._plot(f"({letter}) {_CLASSES[shell]}", name, rows, middles)
                for letter, (name, rows) in zip("abc", curves.items(), strict=True)
            ]
        return Figure("Figure 4", "Energy, volatility, and their product ENSV", plots, columns=3)

    def boundary(self, test: Animals) -> Figure:
        boundary, plots = from_state(self._state["boundary"]), []
        for title, strokes, circled in (
            ("(a) Training strokes, and both circles", self._training, (False, True)),
            ("(b) Test strokes, and the circle that is kept", test, (False,)),
        ):
            points, shell = arbm.population(self._state, self._options, strokes)
            if points.shape[1] == 2:
                circles = [
                    Series(
                        "line", f"{_CLASSES[each]} circle", *arbm.circle(boundary, each), 2 + each
                    )
                    for each in circled
                ]
                labels = [f"output for {self._window.sensor.name(index)}" for index in (0, 1)]
                dots = _by_class(points[:, 0], points[:, 1], shell)
                plots.append(Plot(title, labels[0], labels[1], (*dots, *circles), equal_axes=True))
            else:  # Only two channels have a circle that can be drawn.
                distances = np.linalg.norm(points - boundary.centres_[0], axis=1)
                dots = _by_class(np.arange(len(shell)), distances, shell)
                radius = Series("guide", "radius", [0, len(shell)], [boundary.radii_[0]] * 2)
                name = title.partition(",")[0]
                plots.append(
                    Plot(name, "stroke", "distance from the peeled centre", (*dots, radius))
                )
        note = (
            "Each channel has a network, trained to give 0 for peeled and 1 for shell-on. Only a "
            f"stroke inside the peeled circle is called peeled. That circle is drawn to hold "
            f"{self._state['quantile']:.0%} of the peeled training strokes, a share chosen on "
            "validation strokes."
        )
        return Figure("Figure 6", "The recognition boundary", plots, note)

    def samples(self) -> Figure:
        plots = [
            self._plot(_CLASSES[shell], "signal", ensv.without_mean(signal))
            for shell in (True, False)
            for signal in self._samples[shell]
        ]
        return Figure("Figure 7", "Strokes of shell-on and peeled shrimp", plots, columns=3)


def _by_class(x: np.ndarray, y: np.ndarray, shell: np.ndarray) -> Iterator[Series]:
    yield Series("dots", _CLASSES[False], x[~shell], y[~shell])
    yield Series("crosses", _CLASSES[True], x[shell], y[shell])


def species_photos(by_species: Mapping[str, Animals]) -> Figure:
    shown = list(by_species.items())[:_MOST_SPECIES]
    plots = [
        Plot(f"{species}\n{_CLASSES[shell]}", image=each.load().arrays["photo"])
        for shell in (True, False)
        for species, shrimp in shown
        for each in [each for each in shrimp if each.labels["shell"] == shell][:1]
    ]
    return Figure("Figure 8", "The shrimp, as photographed", plots, columns=max(len(shown), 2))
