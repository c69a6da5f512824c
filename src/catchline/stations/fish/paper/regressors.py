"""The paper's methods: a regression on the ridge line's principal components."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from pydantic import Field
from sklearn.decomposition import PCA
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from catchline.core.method import Example, Inspector, Method, State
from catchline.core.piece import Piece
from catchline.core.verdict import Verdict
from catchline.learn.arrays import Floats
from catchline.learn.lssvm import LSSVM, TunedLSSVM
from catchline.learn.lstm import LSTM
from catchline.learn.network import Network
from catchline.learn.search import SearchSettings
from catchline.learn.storage import from_state, to_state
from catchline.stations.fish import limits, text
from catchline.stations.fish.measure.fish import MeasuredFish, measure_sides
from catchline.stations.fish.methods.candidates import EdgeCandidates
from catchline.stations.fish.methods.cut import CutOptions, Estimate, plan_cut
from catchline.stations.fish.methods.estimate import clearest_side
from catchline.stations.fish.methods.margins import Margins
from catchline.stations.fish.methods.training import measure_labelled
from catchline.stations.fish.paper import ridge
from catchline.stations.fish.paper.ridge import RidgeOptions

_CALIBRATION_FOLDS = 5


class PaperOptions(CutOptions, RidgeOptions):
    variance: float = Field(default=0.95, gt=0, lt=1, description="The share that PCA keeps")

    def ridge(self) -> RidgeOptions:
        return RidgeOptions(**self.model_dump(include=set(RidgeOptions.model_fields)))


class LssvmOptions(PaperOptions):
    min_gam: float = Field(default=0.01, gt=0, description="The lowest penalty searched")
    max_gam: float = Field(default=100.0, gt=0, description="The highest penalty searched")
    min_sig2: float = Field(default=0.01, gt=0, description="The narrowest kernel searched")
    max_sig2: float = Field(default=100.0, gt=0, description="The widest kernel searched")
    particles: int = Field(default=20, ge=2, description="The swarm's size")
    iterations: int = Field(default=100, ge=1, description="The swarm's moves")


class PsoBpOptions(PaperOptions):
    hidden_units: int = Field(default=10, ge=1, description="The hidden layer's size")
    epochs: int = Field(default=1000, ge=1, description="Steps of gradient descent")
    learning_rate: float = Field(default=0.09, gt=0, description="Of gradient descent")
    goal: float = Field(default=1e-5, ge=0, description="The error at which training stops")
    particles: int = Field(default=20, ge=2, description="The swarm's size")
    iterations: int = Field(default=200, ge=1, description="The swarm's moves")
    c1: float = Field(default=2.0, ge=0, description="The pull of a particle's own best")
    c2: float = Field(default=2.0, ge=0, description="The pull of the swarm's best")
    max_inertia: float = Field(default=0.9, ge=0, description="At the first move")
    min_inertia: float = Field(default=0.3, ge=0, description="At the last move")
    max_weight: float = Field(default=2.0, gt=0, description="The bound on a particle's position")
    max_speed: float = Field(default=1.0, gt=0, description="The bound on a particle's speed")


class LstmOptions(PaperOptions):
    hidden_units: int = Field(default=32, ge=1, description="The LSTM layer's size")
    dropout: float = Field(default=0.2, ge=0, lt=1, description="The share of units dropped")
    gradient_threshold: float = Field(default=1.0, gt=0, description="The clipped gradient's norm")
    learning_rate: float = Field(default=0.005, gt=0, description="Of Adam")
    epochs: int = Field(default=200, ge=1, description="Passes over the training fish")


def make_lssvm(options: LssvmOptions, seed: int) -> TunedLSSVM:
    return TunedLSSVM(
        (options.min_gam, options.max_gam),
        (options.min_sig2, options.max_sig2),
        SearchSettings(population=options.particles, iterations=options.iterations),
        seed,
    )


def make_pso_bp(options: PsoBpOptions, seed: int) -> Network:
    swarm = SearchSettings(
        population=options.particles,
        iterations=options.iterations,
        goal=options.goal,
        own_pull=options.c1,
        swarm_pull=options.c2,
        first_inertia=options.max_inertia,
        last_inertia=options.min_inertia,
        top_speed=options.max_speed / (2 * options.max_weight),
    )
    return Network(
        options.hidden_units,
        optimiser="gradient-descent",
        search="pso",
        search_settings=swarm,
        weight_bound=options.max_weight,
        epochs=options.epochs,
        learning_rate=options.learning_rate,
        goal=options.goal,
        validation_share=0.0,
        max_failures=options.epochs,
        random_state=seed,
    )


def make_lstm(options: LstmOptions, seed: int) -> LSTM:
    own = set(LstmOptions.model_fields) - set(PaperOptions.model_fields)
    return LSTM(**options.model_dump(include=own), random_state=seed)


def _ridge(fish: MeasuredFish, candidates: EdgeCandidates, options: RidgeOptions) -> Floats:
    return ridge.measure_ridge(fish, options)


def ridge_inputs(
    examples: Sequence[Example], options: PaperOptions, along_mm: Floats | None = None
) -> tuple[Floats, Floats, Floats]:
    """Each sound fish's ridge heights and head_mm, and the positions, which span these fish."""
    ridges, heads_mm = measure_labelled(examples, _ridge, options.ridge())
    if along_mm is None:
        along_mm = ridge.ridge_positions_mm(ridges, options.ridge_points)
    return np.array([ridge.ridge_at(each, along_mm) for each in ridges]), heads_mm, along_mm


def on_components(regressor: Any, options: PaperOptions) -> Pipeline:
    return make_pipeline(StandardScaler(), PCA(options.variance), MinMaxScaler((-1, 1)), regressor)


def _fit(
    regressor: Callable[[Any, int], Any],
    examples: Sequence[Example],
    options: PaperOptions,
    seed: int,
) -> State:
    inputs, heads_mm, along_mm = ridge_inputs(examples, options)
    last = regressor(options, seed)
    fitted = on_components(last, options).fit(inputs, heads_mm)
    if isinstance(last, TunedLSSVM):
        # Two tuned numbers barely flatter the errors, and a search in each fold is slow.
        last = LSSVM(last.penalty_, last.kernel_width_)
    folds = KFold(min(_CALIBRATION_FOLDS, len(inputs)), shuffle=True, random_state=seed)
    held_out_mm = cross_val_predict(on_components(last, options), inputs, heads_mm, cv=folds)
    return {"pipeline": to_state(fitted), "along_mm": along_mm, "errors_mm": heads_mm - held_out_mm}


def _build(state: State, options: PaperOptions) -> Inspector:
    pipeline, ridge_options = from_state(state["pipeline"]), options.ridge()
    to_components, regressor = pipeline[:-1], pipeline[-1]
    margins = Margins.from_errors(state["errors_mm"], options.risk)

    def inspect(piece: Piece) -> Verdict:
        fish, _ = clearest_side(measure_sides(piece))
        if "along_mm" in state:
            inputs = ridge.ridge_at(ridge.measure_ridge(fish, ridge_options), state["along_mm"])
        else:
            inputs = ridge.stretched_ridge(fish, ridge_options)
        components = to_components.transform(inputs[None])
        doubts = []
        if np.abs(components).max() > 1 + 2 * limits.MAX_COMPONENT_EXCESS:
            doubts.append(text.UNFAMILIAR())
        estimate = Estimate(float(regressor.predict(components)[0]))
        return plan_cut(fish, estimate, margins, options, doubts)

    return inspect


def _method(name: str, options: type[PaperOptions], regressor: Callable[[Any, int], Any]) -> Method:
    return Method(
        f"The paper's {name}, on the ridge line's principal components.",
        options,
        partial(_fit, regressor),
        _build,
        adjustable=frozenset(CutOptions.model_fields),
    )


LSSVM_METHOD = _method("LS-SVM, tuned by a particle swarm", LssvmOptions, make_lssvm)
PSO_BP_METHOD = _method("network, started by a particle swarm", PsoBpOptions, make_pso_bp)
LSTM_METHOD = _method("LSTM", LstmOptions, make_lstm)
