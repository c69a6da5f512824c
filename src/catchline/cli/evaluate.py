"""`catchline evaluate`."""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING

from catchline import api
from catchline.cli import arguments as shared
from catchline.cli import terminal
from catchline.core.verdict import Status
from catchline.evaluation.report_check import check_report
from catchline.stations import STATIONS

if TYPE_CHECKING:
    from catchline.evaluation.compare import Comparison


def add_parser(subparsers: shared.Subparsers) -> None:
    parser = shared.add_command(
        subparsers,
        "evaluate",
        "score methods or a model on animals that they did not train on",
        (
            "shrimp strokes/sheet.csv --method all",
            "fish carp/sheet.csv --method default lstm --report carp.html",
            "crab october.xlsx --model crab.model --json",
        ),
        run,
        "Scaling, PCA, templates and calibration are all fitted inside each training fold. Each "
        "--set goes to every method that has that option. With --model, it warns if any of the "
        "recordings trained that model.",
    )
    shared.add_station(parser)
    parser.add_argument("sheet", metavar="SHEET", help="a CSV or Excel table, one animal a row")
    subject = parser.add_mutually_exclusive_group()
    subject.add_argument("--model", help="score this model as it is")
    subject.add_argument("--untrained", action="store_true", help="score `default` with no model")
    subject.add_argument(
        "--method",
        nargs="+",
        action="extend",
        metavar="NAME",
        help="cross-validate these methods, or `all`; otherwise `default`",
    )
    parser.add_argument(
        "--folds", type=int, default=5, metavar="N", help="5, unless the sheet says"
    )
    parser.add_argument(
        "--paper-split",
        action="store_true",
        help="use the paper's random split, which ignores group and fold",
    )
    parser.add_argument("--json", action="store_true", help="print the scores as one JSON object")
    parser.add_argument("--report", type=Path, metavar="FILE.html", help="write a full report")
    shared.add_seed(parser)
    shared.add_options(parser)
    shared.add_cells(parser, lambda station: station.settings)


def run(arguments: argparse.Namespace) -> int:
    station = STATIONS[arguments.station]
    if arguments.report:
        check_report(arguments.report)
    methods = arguments.method or ["default"]
    model = api.untrained(station.name) if arguments.untrained else None
    comparison = api.evaluate(
        station.name,
        arguments.sheet,
        methods=methods,
        model=shared.load_model(arguments.model, station) if arguments.model else model,
        folds=arguments.folds,
        paper_split=arguments.paper_split,
        seed=arguments.seed,
        options=shared.options_of(arguments),
        progress=terminal.progress,
        **shared.cells_of(arguments),
    )
    if arguments.json:
        print(json.dumps(comparison.to_json()))
    else:
        _print(comparison)
    for warning in comparison.warnings:
        terminal.notice(f"Note: {warning}")
    if arguments.report:
        from catchline.evaluation.report import write_report

        write_report(comparison, arguments.report, terminal.progress)
    refusals = [
        f"{trial.name} refused {example.id}: {verdict.reason}"
        for trial in comparison.trials
        if not trial.baseline
        for example, verdict in zip(trial.examples, trial.verdicts, strict=True)
        if verdict.status == Status.INVALID
    ]
    if refusals:
        terminal.notice(f"Invalid verdicts: {len(refusals)}. The first: {refusals[0]}")
    return 0


def _print(comparison: Comparison) -> None:
    from catchline.evaluation.tables import confusion_table

    print(terminal.printable(comparison.headline))
    print("In brackets: 95% intervals. An unsure verdict counts by its best guess.")
    terminal.print_scores({trial.title: trial.scores for trial in comparison.trials})
    for trial in comparison.trials:
        for label, scores in trial.scores["labels"].items():
            if "confusion" in scores and not trial.baseline:
                table = confusion_table(f"{label}, by {trial.name}", scores["confusion"])
                terminal.print_table(table.title, table.header, table.rows)
