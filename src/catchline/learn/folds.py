"""Cross-validation folds that keep groups together."""

import warnings
from collections.abc import Hashable, Sequence

import numpy as np

from catchline.learn.arrays import Indices

Fold = tuple[Indices, Indices]
_MIN_GROUPS_TO_CALIBRATE = 3


def codes(values: Sequence[Hashable]) -> Indices:
    """A number for each distinct value. Each None is a value of its own."""
    numbers: dict[Hashable, int] = {}
    keys = ((row,) if value is None else value for row, value in enumerate(values))
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.intp)


def grouped_folds(
    labels: Sequence[Hashable] | None, groups: Sequence[Hashable], count: int, seed: int
) -> list[Fold]:
    """Up to `count` (training, test) pairs that split no group, stratified by any labels.

    A row whose group is None stands alone. With a single group there are no folds.
    """
    from sklearn.model_selection import GroupKFold, StratifiedGroupKFold, StratifiedKFold

    units = codes(groups)
    unit_count = len(np.unique(units))
    count = min(count, unit_count)
    if count < 2:
        return []
    classes = codes([str(label) for label in labels]) if labels is not None else None
    if classes is None or np.bincount(classes).max() < count:
        splits = GroupKFold(count, shuffle=True, random_state=seed).split(units, None, units)
    elif unit_count == len(units):
        splits = StratifiedKFold(count, shuffle=True, random_state=seed).split(units, classes)
    else:
        splitter = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
        splits = splitter.split(units, classes, units)
    with warnings.catch_warnings(action="ignore"):  # A class rarer than the folds is no fault.
        return [(training, test) for training, test in splits if len(test) and len(training)]


def held_out_folds(
    labels: Sequence[Hashable] | None, groups: Sequence[Hashable], count: int, seed: int
) -> list[Fold]:
    """Folds for calibrating within a training set.

    They go by group, unless there are under three groups or holding some out would leave a class
    untrained. Then rows are stratified instead.
    """
    folds = grouped_folds(labels, groups, count, seed)
    classes = codes(labels) if labels is not None else np.zeros(len(groups), dtype=np.intp)
    complete = all(set(classes[training]) == set(classes) for training, _ in folds)
    if complete and len(set(codes(groups))) >= _MIN_GROUPS_TO_CALIBRATE:
        return folds
    return grouped_folds(labels, [None] * len(groups), count, seed)
