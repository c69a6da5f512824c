"""Which animals train, and which test."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from catchline.core.declaration.station import Station
from catchline.core.errors import InputError
from catchline.core.method import Example
from catchline.learn.folds import Fold, grouped_folds


@dataclass(frozen=True)
class Split:
    folds: list[Fold]
    description: str
    warnings: tuple[str, ...] = ()


def strata(station: Station, examples: Sequence[Example]) -> list[str] | None:
    """Each animal's first class label, where the sheet has one."""
    for label in station.labels:
        if label.kind != "number" and any(label.name in each.labels for each in examples):
            return [str(each.labels.get(label.name)) for each in examples]
    return None


def cross_validation(station: Station, examples: Sequence[Example], count: int, seed: int) -> Split:
    """By the sheet's `fold`, or else by its `group`, or else by animal."""
    if len(examples) < 2 or count < 2:
        raise InputError(
            f"Cross-validation needs at least 2 animals and 2 folds, but has {len(examples)} and "
            f"{count}."
        )
    if any(example.fold is not None for example in examples):
        return _fixed(examples)
    groups = [example.group for example in examples]
    labels = strata(station, examples)
    folds = grouped_folds(labels, groups, count, seed) if any(groups) else []
    # A few grouped rows, such as a recording listed twice, do not make it a test on other lots.
    if folds and 2 * groups.count(None) <= len(groups):
        return Split(folds, f"{len(folds)} folds of whole groups")
    folds = folds or grouped_folds(labels, [None] * len(examples), count, seed)
    warning = "With no groups to hold out, scores say nothing of another lot, day or species."
    return Split(folds, f"{len(folds)} folds of random animals", (warning,))


def paper_split(station: Station, examples: Sequence[Example], seed: int) -> Split:
    test_share, repeats = station.paper_split
    test_count = max(1, round(test_share * len(examples)))
    rng = np.random.default_rng(seed)
    orders = [rng.permutation(len(examples)) for _ in range(repeats)]
    related = any(example.group or example.fold for example in examples)
    return Split(
        [(np.sort(order[test_count:]), np.sort(order[:test_count])) for order in orders],
        f"the paper's random split, testing {test_count} animals"
        + (f" in each of {repeats} draws" if repeats > 1 else ""),
        ("This split ignores group and fold, so related animals flatter the scores.",) * related,
    )


def _fixed(examples: Sequence[Example]) -> Split:
    if unplaced := [example.id for example in examples if example.fold is None]:
        raise InputError(
            f"{len(unplaced)} rows have no fold, such as {unplaced[0]}. Give every row a fold, or "
            "remove the column."
        )
    names = np.array([str(example.fold).casefold() for example in examples])
    if len(set(names)) < 2:
        raise InputError("Every row has the same fold. Use two or more, or remove the column.")
    tested = ["test"] if set(names) == {"train", "test"} else sorted(set(names))
    folds_by_group = defaultdict(set)
    for example in examples:
        folds_by_group[example.group].add(example.fold)
    divided = [group for group, folds in folds_by_group.items() if group and len(folds) > 1]
    warnings = [
        f"The sheet's folds divide {len(divided)} of its groups, such as {group}, so related "
        "animals flatter the scores."
        for group in divided[:1]
    ]
    return Split(
        [(np.flatnonzero(names != name), np.flatnonzero(names == name)) for name in tested],
        f"the sheet's {len(tested)} folds" if len(tested) > 1 else "the sheet's test rows",
        tuple(warnings),
    )
