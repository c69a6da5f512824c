"""`catchline pack`."""

from __future__ import annotations

import argparse
import json
import math
from pathlib import Path
from typing import TYPE_CHECKING

from catchline.cli import arguments as shared
from catchline.cli import terminal
from catchline.core.columns import Column
from catchline.core.declaration.plc_mapping import MAX_CHUTES
from catchline.core.errors import InputError

if TYPE_CHECKING:
    from catchline.line.packing.box import Box

_WEIGHT = Column(
    "weight_g", "number", "a piece's weight", ("重量", "体重", "body weight"), bounds=(0, 1e7)
)


def add_parser(subparsers: shared.Subparsers) -> None:
    parser = shared.add_command(
        subparsers,
        "pack",
        "pack a sheet of weights into boxes, as a line would, and show what is given away",
        ("weights.csv --target-g 2500 --chutes 4",),
        run,
    )
    parser.add_argument("sheet", metavar="SHEET", type=Path, help="a piece a row: weight_g")
    parser.add_argument(
        "--target-g", type=float, required=True, metavar="N", help="the least that a box may weigh"
    )
    parser.add_argument(
        "--chutes", type=int, required=True, metavar="N", help="how many boxes are open at once"
    )
    parser.add_argument("--json", action="store_true", help="a line a row: id, chute, box")


def run(arguments: argparse.Namespace) -> int:
    from catchline.formats.sheets import read_sheet
    from catchline.line.packing.trial import given_away_share, pack_weights

    target_g, chute_count = arguments.target_g, arguments.chutes
    if not 0 < target_g < math.inf:
        raise InputError(f"--target-g should be a weight above 0, but is {target_g:g}.")
    if not 1 <= chute_count <= MAX_CHUTES:
        raise InputError(f"--chutes should be from 1 to {MAX_CHUTES}, but is {chute_count}.")
    rows = read_sheet(arguments.sheet, [_WEIGHT])
    weights_g = [row.cells["weight_g"] for row in rows if "weight_g" in row.cells]
    if not weights_g:
        faults = (fault for row in rows for fault in row.faults.values())
        advice = next(faults, "Add a column weight_g, with one piece a row.")
        raise InputError(f"{arguments.sheet} has no weights. {advice}")
    boxes = pack_weights(weights_g, target_g, chute_count)
    in_order = iter(boxes)
    for row in rows:
        box = next(in_order) if "weight_g" in row.cells else None
        reason = "" if box else row.faults.get("weight_g", "weight_g is empty.")
        if arguments.json:
            place = {"chute": box and box.chute, "box": box and box.number}
            weight_g = row.cells.get("weight_g")
            print(json.dumps({"id": row.id, **place, "weight_g": weight_g, "reason": reason}))
        elif reason:
            terminal.notice(f"Row {row.id} is not packed: {reason}")
    if not arguments.json:
        _print_boxes(boxes)
    share = given_away_share(boxes)
    alone = given_away_share(pack_weights(weights_g, target_g, 1))
    summary = "No box was filled."
    if share is not None and alone is not None:
        summary = f"Given away: {share:.2%} of the target. One box at a time gives {alone:.2%}."
    (terminal.notice if arguments.json else print)(summary)
    return int(len(weights_g) < len(rows))


def _print_boxes(boxes: list[Box]) -> None:
    terminal.print_table(
        "Boxes",
        ("box", "chute", "pieces", "weight_g", "given_away_g"),
        [
            (
                *(box.number, box.chute, box.count, f"{box.weight_g:.1f}"),
                "still open" if box.room > 0 else f"{abs(box.room):.1f}",
            )
            for box in dict.fromkeys(boxes)
        ],
    )
    print()
