"""Verdicts against labels. An `unsure` counts by its best guess, and a refusal is never dropped."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from catchline.core.columns import Column
from catchline.core.declaration.station import Station
from catchline.core.method import Example
from catchline.core.verdict import Status, Verdict
from catchline.evaluation.bootstrap import Bootstrap, Measure, weighted_mean, weighted_median
from catchline.learn.arrays import Floats

Scores = dict[str, Any]
NO_ANSWER = "no answer"


def truth_of(example: Example, label: Column) -> Any:
    """None where there is nothing to score."""
    return None if label.name in example.given else example.labels.get(label.name)


def answer_of(verdict: Verdict, name: str) -> Any:
    return None if verdict.status == Status.INVALID else verdict.values.get(name)


def score(station: Station, examples: Sequence[Example], verdicts: Sequence[Verdict]) -> Scores:
    """Plain JSON, in which each measure has a value and a 95% interval."""
    # One animal may be tested in several draws of a random split.
    animals = [id(example.load) for example in examples]
    bootstrap = Bootstrap(animals, [example.group for example in examples])
    scores: Scores = {
        "rows": len(examples),
        "status": {
            status.value: bootstrap.mean(_floats(v.status == status for v in verdicts))
            for status in Status
        },
        "labels": {},
        "extra": _row_scores(station, examples, verdicts, bootstrap),
    }
    for label in station.labels:
        truths = [truth_of(example, label) for example in examples]
        answers = [answer_of(verdict, label.name) for verdict in verdicts]
        pairs = [pair for pair in zip(truths, answers, strict=True) if pair[0] is not None]
        if all(answer is None for _, answer in pairs):
            continue
        scorer = _score_numbers if label.kind == "number" else _score_classes
        scores["labels"][label.name] = {
            "count": len(pairs),
            "unanswered": sum(answer is None for _, answer in pairs),
            **scorer(label, truths, answers, verdicts, bootstrap),
        }
    bootstrap.draw()
    return scores


def _floats(values: Iterable[Any]) -> Floats:
    """None becomes NaN."""
    return np.array(list(values), dtype=float)


def _among_ok(values: Floats, verdicts: Sequence[Verdict]) -> Floats:
    return np.where([verdict.status == Status.OK for verdict in verdicts], values, np.nan)


def _score_classes(
    label: Column,
    truths: list[Any],
    answers: list[Any],
    verdicts: Sequence[Verdict],
    bootstrap: Bootstrap,
) -> Scores:
    pairs = list(zip(truths, answers, strict=True))
    right = _floats(None if truth is None else truth == answer for truth, answer in pairs)
    classes = sorted({truth for truth in truths if truth is not None})
    recalls = {name: np.where([t == name for t in truths], right, np.nan) for name in classes}
    accuracy_name, *recall_names = label.measure_names or ("accuracy",)
    measures = {accuracy_name: bootstrap.mean(right)}
    for name, truth in zip(recall_names, (True, False), strict=False):
        measures[name] = bootstrap.mean(recalls.get(truth, np.full_like(right, np.nan)))
    balanced = bootstrap.add(
        lambda weights: np.mean([weighted_mean(weights, each) for each in recalls.values()], axis=0)
    )
    # Each class's own Wilson interval keeps a perfect score from looking certain.
    bounds = [bootstrap.mean(each) for each in recalls.values()]
    if balanced["value"] in (0, 1):
        balanced["low"] = float(np.mean([each["low"] or 0 for each in bounds]))
        balanced["high"] = float(np.mean([each["high"] or 0 for each in bounds]))
    measures["balanced_accuracy"] = balanced
    measures["error_among_ok"] = bootstrap.mean(_among_ok(1 - right, verdicts))
    confusion = {
        str(name): Counter(
            NO_ANSWER if answer is None else str(answer) for truth, answer in pairs if truth == name
        )
        for name in classes
    }
    return {
        "headline": accuracy_name,
        "measures": measures,
        "confusion": {name: dict(sorted(counts.items())) for name, counts in confusion.items()},
    }


def _score_numbers(
    label: Column,
    truths: list[Any],
    answers: list[Any],
    verdicts: Sequence[Verdict],
    bootstrap: Bootstrap,
) -> Scores:
    errors = _floats(answers) - _floats(truths)
    actual = np.where(np.isnan(errors), np.nan, _floats(truths))
    centred, count = actual - np.nanmean(actual), int(np.count_nonzero(~np.isnan(errors)))

    def squared_error(weights: Floats) -> Floats:
        return weighted_mean(weights, errors**2)

    def variance(weights: Floats) -> Floats:
        spread = weighted_mean(weights, centred**2) - weighted_mean(weights, centred) ** 2
        return np.where(spread > 1e-12, spread, np.nan)

    measures = {
        "RMSE": bootstrap.add(lambda w: np.sqrt(squared_error(w))),
        "MAE": bootstrap.add(lambda w: weighted_mean(w, np.abs(errors))),
        "R2": bootstrap.add(lambda w: 1 - squared_error(w) / variance(w)),
        "RPD": bootstrap.add(
            lambda w: np.sqrt(variance(w) * count / max(count - 1, 1) / squared_error(w))
        ),
        "median_relative_error": bootstrap.add(lambda w: weighted_median(w, abs(errors / actual))),
        "mean_relative_error": bootstrap.add(lambda w: weighted_mean(w, abs(errors / actual))),
        "MAE_among_ok": bootstrap.add(lambda w: weighted_mean(w, _among_ok(abs(errors), verdicts))),
    }
    if label.interval:
        low, high = (_floats(answer_of(v, name) for v in verdicts) for name in label.interval)
        inside = np.where(np.isnan(errors + low), np.nan, (low <= actual) & (actual <= high))
        measures["interval_coverage"] = bootstrap.mean(inside)
    return {"headline": "RMSE", "measures": measures}


def _row_scores(
    station: Station, examples: Sequence[Example], verdicts: Sequence[Verdict], bootstrap: Bootstrap
) -> dict[str, Measure]:
    if station.row_scores is None:
        return {}
    score_row = station.row_scores.get()
    rows = [
        score_row(example.labels, verdict) if example.labels else {}
        for example, verdict in zip(examples, verdicts, strict=True)
    ]
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: bootstrap.mean(_floats(row.get(name) for row in rows)) for name in names}
