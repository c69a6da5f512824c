"""A user's own scikit-learn estimator, on the station's features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.core.columns import Column
from catchline.core.declaration.station import Station
from catchline.core.errors import InputError
from catchline.core.method import Example, measure_all
from catchline.core.reasons import as_reasons
from catchline.core.verdict import Status, Verdict
from catchline.evaluation.scores import truth_of
from catchline.evaluation.splits import Split
from catchline.learn.arrays import Floats, Indices
from catchline.learn.folds import Fold


@dataclass(frozen=True, eq=False)
class Features:
    """A sheet as scikit-learn takes it: `cross_val_score(estimator, X, y, cv=splits)`.

    `X` has a row for each of `ids` and a column for each of `names`, with NaN where a row lacks
    the input that a feature needs. `left_out` gives the id and reason of every other row.
    """

    X: Floats
    y: NDArray[Any]
    names: list[str]
    label: str
    ids: list[str]
    groups: list[str | None]
    splits: list[Fold]
    left_out: list[tuple[str, str]]

    def to_frame(self) -> Any:
        """A pandas DataFrame of the features, with the group and the label."""
        import pandas as pd

        frame = pd.DataFrame(self.X, pd.Index(self.ids, name="id"), self.names)
        return frame.assign(group=self.groups, **{self.label: self.y})

    def __repr__(self) -> str:
        return (
            f"<Features: {len(self.ids)} rows x {len(self.names)} features for {self.label}, "
            f"{len(self.splits)} splits, {len(self.left_out)} rows left out>"
        )

    def _repr_html_(self) -> str:
        return str(self.to_frame().to_html(max_rows=10, max_cols=12))


def choose_label(
    station: Station, examples: Sequence[Example], name: str | None, numeric: bool | None = None
) -> Column:
    """The named label. Otherwise the main one, or else the first of its kind in the sheet."""
    labels = sorted(station.labels, key=lambda label: label.name != station.main_label)
    present = [each for each in labels if any(truth_of(e, each) is not None for e in examples)]
    for label in present:
        if name in (None, label.name) and numeric in (None, label.kind == "number"):
            return label
    kind = {None: "", True: " for a regressor", False: " for a classifier"}[numeric]
    raise InputError(
        f"The sheet has no label{f' {name}' if name else ''}{kind}. Its labels: "
        f"{', '.join(label.name for label in present) or 'none'}."
    )


def _matrix(station: Station, examples: Sequence[Example]) -> tuple[Floats, list[str], Indices]:
    """Every example's features, their names, and the rows that could be measured."""
    if station.features is None:
        raise InputError(f"The station {station.name} declares no features for an estimator.")
    measured = measure_all(examples, station.features.get())
    names = list(dict.fromkeys(name for row in measured for name in row or ()))
    matrix = np.array([[(row or {}).get(name, np.nan) for name in names] for row in measured])
    return matrix.astype(float), names, np.flatnonzero([row is not None for row in measured])


def _labelled(examples: Sequence[Example], rows: Indices, label: Column) -> Indices:
    return rows[[truth_of(examples[row], label) is not None for row in rows]]


def features(
    station: Station, examples: Sequence[Example], split: Split, label: Column
) -> Features:
    matrix, names, measured = _matrix(station, examples)
    rows = _labelled(examples, measured, label)
    kept = [examples[row] for row in rows]
    others = [examples[row] for row in np.setdiff1d(np.arange(len(examples)), rows)]
    return Features(
        matrix[rows],
        np.array([example.labels[label.name] for example in kept]),
        names,
        label.name,
        [example.id for example in kept],
        [example.group for example in kept],
        [
            (np.flatnonzero(np.isin(rows, training)), np.flatnonzero(np.isin(rows, test)))
            for training, test in split.folds
        ],
        [(each.id, each.refusal or f"It has no {label.name}.") for each in others],
    )


class Estimator:
    """Fits a clone in each fold. It is never `unsure`, and `invalid` only without features."""

    def __init__(
        self, station: Station, examples: Sequence[Example], estimator: Any, label: str | None
    ) -> None:
        from sklearn.base import BaseEstimator, is_classifier, is_regressor
        from sklearn.pipeline import Pipeline

        if not isinstance(estimator, BaseEstimator) or not (
            is_classifier(estimator) or is_regressor(estimator)
        ):
            raise InputError(
                "A method is a name, or an instance of a scikit-learn classifier or regressor, "
                f"but one is {repr(estimator)[:80]}."
            )
        self.name = type(estimator[-1] if isinstance(estimator, Pipeline) else estimator).__name__
        self._estimator, self._examples = estimator, examples
        self._label = choose_label(station, examples, label, is_regressor(estimator))
        self._matrix, _, self._measured = _matrix(station, examples)
        self._refusals = [example.refusal for example in examples]

    def verdicts(self, training: Indices, test: Indices) -> list[Verdict]:
        from sklearn.base import clone

        label, examples = self._label, self._examples
        taught = _labelled(examples, np.intersect1d(training, self._measured), label)
        asked = np.intersect1d(test, self._measured)
        answers: dict[int, dict[str, Any]] = {}
        try:
            truths = np.array([examples[row].labels[label.name] for row in taught])
            fitted = clone(self._estimator).fit(self._matrix[taught], truths)
            if len(asked):
                columns = {label.name: fitted.predict(self._matrix[asked]).ravel().tolist()}
                if label.confidence and hasattr(fitted, "predict_proba"):
                    chances = fitted.predict_proba(self._matrix[asked])
                    columns[label.confidence] = chances.max(axis=1).tolist()
                for index, row in enumerate(asked):
                    answers[row] = {name: column[index] for name, column in columns.items()}
        except ValueError as error:
            raise InputError(f"{self.name}: {error}") from error
        return [
            Verdict(Status.OK, values=answers[row])
            if row in answers
            else Verdict(Status.INVALID, as_reasons(self._refusals[row]))
            for row in test
        ]
