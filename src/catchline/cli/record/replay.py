"""`catchline replay`."""

from __future__ import annotations

import argparse
import json
from collections import Counter
from typing import TYPE_CHECKING

from catchline.cli import arguments as shared
from catchline.cli import terminal
from catchline.cli.record.selecting import add_selection, selection_of
from catchline.core.errors import InputError
from catchline.stations import STATIONS

if TYPE_CHECKING:
    from catchline.line.record.replay import Replayed


def add_parser(subparsers: shared.Subparsers) -> None:
    parser = shared.add_command(
        subparsers,
        "replay",
        "run recorded pieces through a model, and list what changes",
        ("demo --model carp.model", "demo --model carp.model --set risk=0.01 --lot A17 --json"),
        run,
        "It lists each piece whose status or answer changes. An answer is a value that can be "
        "labelled, such as `shell`, `grade` or `head_mm`. Only pieces that still have raw data "
        "are run, and the record is not changed.",
    )
    add_selection(parser)
    parser.add_argument("--model", help="unless given, the one that judged each piece")
    shared.add_options(parser)
    parser.add_argument(
        "--tolerance",
        type=float,
        default=0.01,
        metavar="SHARE",
        help="numbers this close count as the same; 0.01 unless given",
    )
    parser.add_argument("--json", action="store_true", help="one object for each changed piece")


def run(arguments: argparse.Namespace) -> int:
    from catchline.core.model import Model
    from catchline.line.record.replay import replay, replayable
    from catchline.line.record.store import Record

    if not 0 <= arguments.tolerance < 1:
        raise InputError(f"--tolerance should be from 0 to 1, but is {arguments.tolerance}.")
    options, model = shared.options_of(arguments), None
    if arguments.model:
        model = Model.load(arguments.model, STATIONS).with_options(**options)
        if model.card.simulated:
            terminal.notice(terminal.SIMULATED_NOTICE)
    elif options:
        raise InputError("--set changes a model's option. Name the model with --model.")
    with Record(arguments.record) as record:
        selection = selection_of(arguments, record)
        ids, selected = replayable(record, selection, model), len(selection.ids(record))
        if not ids:
            needs = f"be of the station {model.station.name}" if model else "have had a model"
            raise InputError(
                f"None of the {selected} selected pieces can be replayed. A piece must {needs}, "
                "have no fault, and still have its raw data."
            )
        replayed = changed = 0
        by_name: Counter[str] = Counter()
        results = replay(record, STATIONS, ids, model, arguments.tolerance)
        for result in terminal.progress(results, "Replaying", len(ids)):
            replayed += 1
            if result.changes:
                changed += 1
                by_name.update(result.changes.keys())
                print(_as_json(result) if arguments.json else _as_text(result))
    detail = ", ".join(f"{name} in {count}" for name, count in by_name.items())
    terminal.notice(f"{changed} of {replayed} pieces change{': ' if detail else ''}{detail}.")
    if selected > replayed:
        terminal.notice(
            f"Passed over {selected - replayed} with a fault, no raw data, or "
            f"{'another station' if model else 'no model'}."
        )
    return 0


def _as_text(result: Replayed) -> str:
    changes = (
        f"{name} {' -> '.join(terminal.printable(value) or 'none' for value in pair)}"
        for name, pair in result.changes.items()
    )
    text = f"Piece {result.id} on {result.lane}: {', '.join(changes)}. {result.after.reason}"
    return terminal.printable(text.strip())


def _as_json(result: Replayed) -> str:
    verdicts = {"before": result.before.to_json(), "after": result.after.to_json()}
    piece = {"id": result.id, "lane": result.lane, "time_s": result.time_s}
    return json.dumps({**piece, "changed": list(result.changes), **verdicts})
