"""The report's plots, as PNG. Each is None where there is nothing to draw."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from catchline.core.columns import Column
from catchline.core.verdict import Status
from catchline.evaluation.bootstrap import Measure
from catchline.evaluation.compare import Trial
from catchline.evaluation.report.findings import CurvePoint, headline
from catchline.evaluation.report.page import png
from catchline.evaluation.scores import answer_of, truth_of
from catchline.formats.pictures import COLOURS
from catchline.learn.arrays import Floats

_BINS = 6


def _plot(
    x_label: str, y_label: str, size_in: tuple[float, float] = (5, 3.4)
) -> tuple[Figure, Axes]:
    figure = Figure(size_in, layout="constrained")
    axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
    axes.grid(alpha=0.3)
    return figure, axes


def _with_bars(measures: Sequence[Measure | None]) -> tuple[Floats, Floats]:
    table = [(m["value"], m["low"], m["high"]) if m else (None,) * 3 for m in measures]
    values, lows, highs = np.array(table, dtype=float).T
    return values, np.array([values - lows, highs - values])


def _rows_with_bars(axes: Axes, names: Sequence[str], measures: Sequence[Measure | None]) -> None:
    values, bars = _with_bars(measures)
    axes.errorbar(values, range(len(names)), xerr=bars, fmt="o", color=COLOURS[0], capsize=4)
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)


def _headline_title(label: Column) -> str:
    return "RMSE (lower is better)" if label.kind == "number" else "share right"


def ranking(trials: Sequence[Trial], label: Column) -> bytes:
    figure, axes = _plot(
        f"{_headline_title(label)}, with 95% intervals", "", (8, 1 + 0.35 * len(trials))
    )
    measures = [headline(trial.scores, label) for trial in trials]
    _rows_with_bars(axes, [trial.title for trial in trials], measures)
    return png(figure)


def residuals(trial: Trial, label: Column) -> bytes:
    figure, axes = _plot(f"labelled {label.name}", "answer minus label")
    truths, answers = _columns(trial, label, label.name)
    statuses = np.array([verdict.status for verdict in trial.verdicts])
    for status, marker, colour in zip((Status.OK, Status.UNSURE), "ox", COLOURS, strict=False):
        rows = statuses == status
        axes.plot(truths[rows], (answers - truths)[rows], marker, ms=4, color=colour, label=status)
    axes.axhline(0, color="black", linewidth=0.8)
    axes.set_title(trial.name)
    axes.legend()
    return png(figure)


def _columns(trial: Trial, label: Column, *value_names: str) -> list[Floats]:
    """The numeric label and the named values, with NaN for what is absent."""
    answers = [[answer_of(verdict, name) for verdict in trial.verdicts] for name in value_names]
    truths = [truth_of(example, label) for example in trial.examples]
    return list(np.array([truths, *answers], dtype=float))


def coverage(trials: Sequence[Trial], label: Column) -> bytes | None:
    """A row for each method. Bins by width would mean nothing, where intervals share one width."""
    names, measures = [], []
    for trial in trials:
        measure = trial.scores["labels"][label.name]["measures"]["interval_coverage"]
        if measure["value"] is not None:
            _, lows, highs = _columns(trial, label, *label.interval or ())
            names.append(f"{trial.name}\nmean width {np.nanmean(highs - lows):.3g}")
            measures.append(measure)
    if not names:
        return None
    figure, axes = _plot("share of labels inside", "", (5, 1.2 + 0.55 * len(names)))
    axes.axvline(0.95, color="black", linestyle=":")
    _rows_with_bars(axes, names, measures)
    return png(figure)


def _claims(trial: Trial, label: Column) -> tuple[Floats, Floats]:
    """For each answer, its confidence, and whether it was right."""
    pairs = [
        (confidence, truth == answer_of(verdict, label.name))
        for example, verdict in zip(trial.examples, trial.verdicts, strict=True)
        if (truth := truth_of(example, label)) is not None
        and (confidence := answer_of(verdict, label.confidence or "")) is not None
    ]
    confidences, right = np.array(pairs, dtype=float).reshape(-1, 2).T
    return confidences, right


def calibration_points(confidences: Floats, right: Floats) -> Floats:
    """Each bin's mean confidence and share right. Equal confidences share a bin."""
    bin_count = int(np.clip(len(confidences) // 10, 1, _BINS))
    edges = np.quantile(confidences, np.arange(1, bin_count) / bin_count)
    bins = np.searchsorted(edges, confidences, side="right")
    members = (bins == each for each in np.unique(bins))
    return np.array([(confidences[rows].mean(), right[rows].mean()) for rows in members])


def calibration(trials: Sequence[Trial], label: Column) -> bytes | None:
    figure, axes = _plot("confidence", "share right")
    lowest = 0.5
    for trial, colour, marker in zip(trials, cycle(COLOURS), cycle("osD^v<")):
        confidences, right = _claims(trial, label)
        if len(confidences):
            points = calibration_points(confidences, right)
            axes.plot(*points.T, marker=marker, color=colour, label=trial.name)
            lowest = min(lowest, points[0, 0])
    axes.plot([lowest, 1], [lowest, 1], color="black", linestyle=":", label="promised")
    axes.legend(fontsize=8)
    return png(figure) if len(axes.lines) > 1 else None


def learning_curve(curve: Sequence[CurvePoint], label: Column) -> bytes | None:
    measures = [headline(point.scores, label) for point in curve]
    if sum(map(bool, measures)) < 2:
        return None
    figure, axes = _plot("animals trained on", _headline_title(label))
    values, bars = _with_bars(measures)
    counts = [point.training_count for point in curve]
    axes.errorbar(counts, values, yerr=bars, marker="o", color=COLOURS[0], capsize=4)
    axes.set_xlim(left=0)
    return png(figure)
