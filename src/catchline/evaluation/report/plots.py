"""The report's plots, as PNG. Each is None where there is nothing to draw."""

import io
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


def _png(figure: Figure) -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format="png", dpi=100)
    return stream.getvalue()


def _with_bars(measures: Sequence[Measure | None]) -> tuple[Floats, Floats]:
    table = [(m["value"], m["low"], m["high"]) if m else (None,) * 3 for m in measures]
    values, lows, highs = np.array(table, dtype=float).T
    return values, np.array([values - lows, highs - values])


def _headline_title(label: Column) -> str:
    return "RMSE (lower is better)" if label.kind == "number" else "share right"


def ranking(trials: Sequence[Trial], label: Column) -> bytes:
    figure, axes = _plot(
        f"{_headline_title(label)}, with 95% intervals", "", (8, 1 + 0.35 * len(trials))
    )
    values, bars = _with_bars([headline(trial.scores, label) for trial in trials])
    axes.errorbar(values, range(len(trials)), xerr=bars, fmt="o", color=COLOURS[0], capsize=4)
    axes.set_yticks(range(len(trials)), [trial.title for trial in trials])
    axes.set_ylim(len(trials) - 0.5, -0.5)
    return _png(figure)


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
    return _png(figure)


def _columns(trial: Trial, label: Column, *value_names: str) -> list[Floats]:
    """The numeric label and the named values, with NaN for what is absent."""
    answers = [[answer_of(verdict, name) for verdict in trial.verdicts] for name in value_names]
    truths = [truth_of(example, label) for example in trial.examples]
    return list(np.array([truths, *answers], dtype=float))


def _claims(trial: Trial, label: Column) -> tuple[Floats, Floats]:
    """For each answer, its confidence or its interval's width, and whether it was borne out."""
    if label.interval:
        truths, lows, highs = _columns(trial, label, *label.interval)
        known = ~np.isnan(truths + lows + highs)
        return (highs - lows)[known], ((lows <= truths) & (truths <= highs))[known].astype(float)
    pairs = [
        (confidence, truth == answer_of(verdict, label.name))
        for example, verdict in zip(trial.examples, trial.verdicts, strict=True)
        if (truth := truth_of(example, label)) is not None
        and (confidence := answer_of(verdict, label.confidence or "")) is not None
    ]
    confidences, right = np.array(pairs, dtype=float).reshape(-1, 2).T
    return confidences, right


def calibration(trials: Sequence[Trial], label: Column) -> bytes | None:
    if label.interval:
        figure, axes = _plot("width of the 95% interval", "share of labels inside")
        axes.axhline(0.95, color="black", linestyle=":", label="promised")
    else:
        figure, axes = _plot("confidence", "share right")
        axes.plot([0.5, 1], [0.5, 1], color="black", linestyle=":", label="promised")
    for trial, colour, marker in zip(trials, cycle(COLOURS), cycle("osD^v<")):
        claims, borne_out = _claims(trial, label)
        if len(claims):
            bins = np.array_split(np.argsort(claims), int(np.clip(len(claims) // 10, 1, _BINS)))
            points = np.array([(claims[rows].mean(), borne_out[rows].mean()) for rows in bins])
            axes.plot(*points.T, marker=marker, color=colour, label=trial.name)
    axes.legend(fontsize=8)
    return _png(figure) if len(axes.lines) > 1 else None


def learning_curve(curve: Sequence[CurvePoint], label: Column) -> bytes | None:
    measures = [headline(point.scores, label) for point in curve]
    if sum(map(bool, measures)) < 2:
        return None
    figure, axes = _plot("animals trained on", _headline_title(label))
    values, bars = _with_bars(measures)
    counts = [point.training_count for point in curve]
    axes.errorbar(counts, values, yerr=bars, marker="o", color=COLOURS[0], capsize=4)
    axes.set_xlim(left=0)
    return _png(figure)
