"""`evaluate --report`: one self-contained HTML file."""

from pathlib import Path
from typing import Any

from catchline.core.columns import Column
from catchline.evaluation.compare import Comparison, Trial
from catchline.evaluation.progress import Progress, silent
from catchline.evaluation.report import findings, plots
from catchline.evaluation.report.page import write_page
from catchline.evaluation.tables import Table, confusion_table, describe, score_tables
from catchline.formats.pictures import render

_MOST_GROUPS = 60


def write_report(comparison: Comparison, path: Path, progress: Progress = silent) -> None:
    """Details go by label. The learning curve and the mistakes are the first method's."""
    lead = comparison.trials[0]
    curve = findings.learning_curve(comparison, progress)
    labels = [
        label
        for label in comparison.station.labels
        if any(label.name in trial.scores["labels"] for trial in comparison.trials)
    ]
    write_page(
        "report/report.html",
        path,
        comparison.data,
        comparison=comparison,
        lead=lead,
        tables=list(score_tables({trial.title: trial.scores for trial in comparison.trials})),
        sections=[_section(comparison, label, curve) for label in labels],
    )


def _section(
    comparison: Comparison, label: Column, curve: list[findings.CurvePoint]
) -> dict[str, Any]:
    trials = [trial for trial in comparison.trials if label.name in trial.scores["labels"]]
    methods = [trial for trial in trials if not trial.baseline]
    numeric = label.kind == "number"
    return {
        "label": label,
        "ranking": plots.ranking(trials, label),
        "groups": _group_table(trials, label),
        "confusions": [
            confusion_table(trial.name, trial.scores["labels"][label.name]["confusion"])
            for trial in ([] if numeric else methods)
        ],
        "residuals": [plots.residuals(trial, label) for trial in methods if numeric],
        "calibration": (plots.coverage if label.interval else plots.calibration)(methods, label),
        "curve": plots.learning_curve(curve, label),
        "advice": findings.curve_advice(curve, label),
        "mistakes": [
            {"caption": caption, "picture": render(verdict)}
            for caption, verdict in findings.worst_mistakes(comparison.trials[0], label)
        ],
    }


def _group_table(trials: list[Trial], label: Column) -> Table | None:
    by_trial = [findings.scores_by_group(trial, label) for trial in trials]
    if not by_trial[0]:
        return None
    headline = trials[0].scores["labels"][label.name]["headline"]
    rows = [
        [group, str(count)]
        + [describe(headline, each[group][1] if group in each else None) for each in by_trial]
        for group, (count, _) in list(by_trial[0].items())[:_MOST_GROUPS]
    ]
    title = f"{headline} by group, worst first ({len(rows)} of {len(by_trial[0])})"
    return Table(title, ["group", "animals", *(trial.title for trial in trials)], rows)
