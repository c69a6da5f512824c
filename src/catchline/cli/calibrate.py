"""`catchline calibrate`."""

import argparse
import json
import math
from pathlib import Path

from catchline.cli import arguments as shared
from catchline.cli import terminal
from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.stations import STATIONS

SQUARE_MM = 20.0


def size(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def corners(text: str) -> tuple[int, int]:
    across, down = map(int, text.lower().split("x"))
    if not 3 <= min(across, down) <= max(across, down) <= 50:
        raise ValueError(text)
    return across, down


def add_parser(subparsers: shared.Subparsers) -> None:
    stations = [name for name, each in STATIONS.usable().items() if each.reference_length_px]
    parser = shared.add_command(
        subparsers,
        "calibrate",
        "measure a camera's mm_per_px from a printed board, an object or an animal of known size",
        (
            "--write-board board.pdf",
            "board.jpg",
            "card.jpg --object-mm 85.6",
            *(f"{name}.jpg --station {name} --length-mm 68.5" for name in stations),
        ),
        run,
        "The board is the most exact. An object needs a plain ground and no shadow. An animal's "
        "own measuring error goes into every later length, so average several. Calibrate again "
        "whenever the camera or its lens moves.",
    )
    parser.add_argument("photo", nargs="?", type=Path, metavar="PHOTO", help="taken by the camera")
    parser.add_argument(
        "--write-board", type=Path, metavar="FILE", help="write the board to print (.pdf or .png)"
    )
    add_known_sizes(parser, ("--length-mm", "the reference animal's length, by callipers"))
    parser.add_argument(
        "--station",
        choices=stations,
        default=stations[0] if len(stations) == 1 else None,
        help="the station that measures the reference animal",
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def add_known_sizes(parser: argparse.ArgumentParser, *further: tuple[str, str]) -> None:
    known = parser.add_mutually_exclusive_group()
    for flag, help_text in (
        ("--square-mm", f"the side of the board's squares; {SQUARE_MM:g} unless given"),
        ("--object-mm", "a disc's diameter, or a rectangle's long side"),
        *further,
    ):
        known.add_argument(flag, type=size, metavar="MM", help=help_text)
    parser.add_argument(
        "--corners", type=corners, metavar="NxM", help="inner corners of your own chessboard"
    )


def run(arguments: argparse.Namespace) -> int:
    from catchline.devices import calibration
    from catchline.formats.images import read_image

    square_mm = arguments.square_mm or SQUARE_MM
    if bool(arguments.photo) == bool(arguments.write_board):
        raise InputError("Give either a PHOTO to measure, or --write-board FILE.")
    if arguments.write_board:
        if arguments.corners:
            raise InputError("--corners describes a board of your own. Leave it out to write ours.")
        calibration.write_board(arguments.write_board, square_mm)
        print(terminal.printable(f"Wrote {arguments.write_board}. Print it at 100%."))
        return 0

    photo = read_image(arguments.photo)
    if arguments.object_mm:
        result = {"mm_per_px": arguments.object_mm / calibration.object_length_px(photo)}
    elif arguments.length_mm:
        station = STATIONS.get(arguments.station)
        if not (station and station.reference_length_px):
            raise InputError("--length-mm needs --station, to say what the animal is.")
        length_px = station.reference_length_px.get()(Piece({station.inputs[0].name: photo}))
        result = {"mm_per_px": arguments.length_mm / length_px}
    else:
        pattern = arguments.corners or calibration.INNER_CORNERS
        result = calibration.board_scale(photo, square_mm, pattern)._asdict()

    print(json.dumps(result) if arguments.json else f"mm_per_px = {result['mm_per_px']:.5g}")
    if "spread" in result:
        terminal.notice(
            f"With squares of {square_mm:g} mm. The scale varies by {result['spread']:.1%} "
            "across the board."
        )
    return 0
