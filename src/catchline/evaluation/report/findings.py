"""What the report works out beyond the scores."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from catchline.core.columns import Column
from catchline.core.verdict import Status, Verdict
from catchline.evaluation.bootstrap import Measure
from catchline.evaluation.compare import Comparison, Trial, cross_validate
from catchline.evaluation.progress import Progress
from catchline.evaluation.scores import Scores, answer_of, score, truth_of
from catchline.evaluation.splits import Split, strata
from catchline.learn.arrays import Indices
from catchline.learn.folds import codes

_TRAINING_SHARES = (0.25, 0.5)
_MOST_SHOWN = 4


class CurvePoint(NamedTuple):
    training_count: float
    scores: Scores


def headline(scores: Scores, label: Column) -> Measure | None:
    scored = scores["labels"].get(label.name)
    return scored["measures"][scored["headline"]] if scored else None


def learning_curve(comparison: Comparison, progress: Progress) -> list[CurvePoint]:
    """The first method on the same test folds, with part of each training fold."""
    lead, split = comparison.trials[0], comparison.split
    if split is None:
        return []
    saved = lead.models[0] if lead.options is None else None
    name = saved.method_name if saved else lead.name
    options = saved.options.model_dump(mode="json") if saved else lead.options or {}
    points = []
    for share in (*_TRAINING_SHARES, 1):
        folds = [(_thinned(comparison, training, share), test) for training, test in split.folds]
        trial = lead
        if share < 1 or saved:
            station, examples, seed = comparison.station, comparison.examples, comparison.seed
            trial = cross_validate(
                station, examples, Split(folds, ""), name, options, seed, progress
            )
        if not trial.failures:
            points.append(CurvePoint(float(np.mean([len(f[0]) for f in folds])), trial.scores))
    return points


def _thinned(comparison: Comparison, training: Indices, share: float) -> Indices:
    """Drops whole groups first, as collecting fewer would, and keeps each class's share."""
    examples = [comparison.examples[row] for row in training]
    classes = codes(strata(comparison.station, examples) or [""] * len(examples))
    groups = codes([example.group for example in examples])
    group_ranks = np.random.default_rng(comparison.seed).permutation(groups.max() + 1)[groups]
    order = np.argsort(group_ranks, kind="stable")
    members = (order[classes[order] == each] for each in set(classes))
    kept = np.concatenate([rows[: max(1, round(share * len(rows)))] for rows in members])
    return np.asarray(training[np.sort(kept)])


def curve_advice(curve: Sequence[CurvePoint], label: Column) -> str:
    values = [m["value"] for point in curve if (m := headline(point.scores, label))]
    if len(values) < 2 or values[-2] is None or values[-1] is None:
        return "There are too few animals, or too few answers, to draw a learning curve."
    before, after = (
        value if label.kind == "number" else 1 - value for value in values[-2:] if value is not None
    )
    if before and after < 0.9 * before:
        return (
            f"The last doubling of the training animals cut the error by {1 - after / before:.0%}, "
            "so more animals would probably help. Mind the width of the intervals."
        )
    return (
        "The last doubling of the training animals did not cut the error by a tenth, so more "
        "animals of the same kind would probably help little. Mind the width of the intervals."
    )


def scores_by_group(trial: Trial, label: Column) -> dict[str, tuple[int, Measure | None]]:
    """Each group's size and headline measure, worst first."""
    members = defaultdict(list)
    for row, example in enumerate(trial.examples):
        if example.group and truth_of(example, label) is not None:
            members[example.group].append(row)
    scored = {}
    for group, rows in members.items():
        examples, verdicts = [trial.examples[r] for r in rows], [trial.verdicts[r] for r in rows]
        scored[group] = len(rows), headline(score(trial.station, examples, verdicts), label)

    def goodness(group: str) -> float:
        measure = scored[group][1]
        if measure is None or measure["value"] is None:
            return -np.inf
        return -measure["value"] if label.kind == "number" else measure["value"]

    return {group: scored[group] for group in sorted(scored, key=goodness)}


def worst_mistakes(trial: Trial, label: Column) -> Iterator[tuple[str, Verdict]]:
    """Captions and verdicts: the worst `ok`, which the line acts on, then the worst `unsure`."""
    mistakes = []
    for example, verdict, model in zip(trial.examples, trial.verdicts, trial.models, strict=True):
        truth, answer = truth_of(example, label), answer_of(verdict, label.name)
        if model is None or truth is None or answer is None or truth == answer:
            continue
        if label.kind == "number":
            size, answer = abs(answer - truth), f"{answer:.4g}"
        else:
            size = verdict.values.get(label.confidence or "", 0)
        caption = f"{example.id}: labelled {truth}, answered {answer} ({verdict.status})"
        mistakes.append((size, verdict.status, caption, model, example))
    mistakes.sort(key=lambda mistake: mistake[0], reverse=True)
    for status in (Status.OK, Status.UNSURE):
        for *_, caption, model, example in [m for m in mistakes if m[1] == status][:_MOST_SHOWN]:
            yield caption, model.inspect(example.load())
