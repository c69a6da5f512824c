"""The paper's 4-h-1 network, from sex, weight, fatness and grey to the grade."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from catchline.core.errors import InputError
from catchline.core.method import State
from catchline.learn.arrays import Floats
from catchline.learn.network import Network
from catchline.learn.storage import from_state, to_state
from catchline.stations.crab.measure.options import INPUT_OPTIONS
from catchline.stations.crab.measure.traits import MEASURES
from catchline.stations.crab.methods.grade.labels import ordered
from catchline.stations.crab.paper.options import PaperOptions

INPUTS = ("sex", *MEASURES)
_OTHER_OPTIONS = {"measuring", "template", "min_sex_confidence", "edible_limits", *INPUT_OPTIONS}

Values = Mapping[str, Any]


def _row(values: Values, names: Sequence[str]) -> Floats:
    """The network's inputs, with NaN for a missing one."""
    coded = {**values, "sex": {"male": 1, "female": 0}.get(values.get("sex", ""))}
    return np.array([coded.get(name) for name in names], dtype=float)


def fit_network(
    crabs: Sequence[tuple[Values, str]], search: str | None, options: PaperOptions, seed: int
) -> tuple[State, Network]:
    """From each crab's values and grade, on the inputs that most crabs have.

    A crab that lacks one gets the others' mean. The network comes too, for its training history.
    """
    rows, grades = np.array([_row(values, INPUTS) for values, _ in crabs]), [g for _, g in crabs]
    used = np.isfinite(rows).mean(axis=0) >= 0.5
    if not used.any():
        raise InputError("No input is given for most of the graded crabs. Add weight_g or photos.")
    means = np.nanmean(rows[:, used], axis=0)
    inputs = np.where(np.isnan(rows[:, used]), means, rows[:, used])
    names = ordered(grades, inputs, inputs.sum(axis=1))
    own = PaperOptions.model_fields.keys() - _OTHER_OPTIONS
    network = Network(search=search, random_state=seed, **{n: getattr(options, n) for n in own})
    pipeline = make_pipeline(MinMaxScaler((-1, 1)), network)
    pipeline.fit(inputs, [float(names.index(grade)) for grade in grades])
    state = {
        "inputs": [name for name, is_used in zip(INPUTS, used, strict=True) if is_used],
        "means": means,
        "names": names,
        "network": to_state(pipeline),
    }
    return state, network


class NetworkGrader:
    def __init__(self, state: State) -> None:
        self.inputs: list[str] = state["inputs"]
        self.names: list[str] = state["names"]
        self._means, self._network = state["means"], from_state(state["network"])

    def output(self, values: Values) -> float:
        """0 for the first of `names`, 1 for the next, and so on."""
        row = _row(values, self.inputs)
        return float(self._network.predict([np.where(np.isnan(row), self._means, row)])[0])

    def grade(self, values: Values) -> str | None:
        """None without a weight, since the others' mean cannot stand in for that."""
        if "weight_g" in self.inputs and "weight_g" not in values:
            return None
        return self.names[int(np.clip(round(self.output(values)), 0, len(self.names) - 1))]
