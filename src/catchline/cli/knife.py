"""`catchline knife`."""

import argparse
from pathlib import Path

from catchline.cli import arguments as shared
from catchline.core.columns import Column
from catchline.core.errors import InputError

_ANY_MM = (-1e6, 1e6)
_COLUMNS = (
    Column("along_mm", "number", "along the belt; see docs/knife.md", bounds=_ANY_MM),
    Column("across_mm", "number", "from a profile's first point", bounds=_ANY_MM),
    Column("knife_x_mm", "number", "along the belt, in the knife's frame", bounds=_ANY_MM),
    Column("knife_y_mm", "number", "across the belt, in the knife's frame", bounds=_ANY_MM),
)


def add_parser(subparsers: shared.Subparsers) -> None:
    parser = shared.add_command(
        subparsers, "knife", "fit the sensor-to-knife calibration", ("points.csv",), run
    )
    names = ", ".join(column.name for column in _COLUMNS)
    parser.add_argument("sheet", metavar="SHEET", type=Path, help=f"a point a row: {names}")
    parser.add_argument(
        "--tolerance-mm",
        type=float,
        default=1.0,
        metavar="MM",
        help="the most that a point may miss by; 1 unless given",
    )


def run(arguments: argparse.Namespace) -> int:
    from catchline.formats.sheets import read_sheet
    from catchline.line.engine.knife import fit_knife

    rows = read_sheet(arguments.sheet, _COLUMNS)
    for row in rows:
        for column in _COLUMNS:
            if column.name not in row.cells:
                problem = row.faults.get(column.name, f"{column.name} is missing. Add it.")
                raise InputError(f"{arguments.sheet}, row {row.id}: {problem}")
    pairs = [[row.cells[column.name] for column in _COLUMNS] for row in rows]
    knife, misses_mm = fit_knife([pair[:2] for pair in pairs], [pair[2:] for pair in pairs])
    worst = f"row {rows[misses_mm.argmax()].id}, by {misses_mm.max():.2f} mm"
    if not misses_mm.max() <= arguments.tolerance_mm:
        raise InputError(
            f"The fit misses {worst}, and may by {arguments.tolerance_mm:g} mm. Measure it again."
        )
    print(f"# Fitted to {len(rows)} points. The worst is missed by {misses_mm.max():.2f} mm.")
    print(f"[lane.knife]\nx = {list(knife.x)}\ny = {list(knife.y)}")
    print("# Add what your knife can do. docs/knife.md gives the defaults.")
    print("# blade, feed, max_slant_deg, reach_x_mm, reach_y_mm")
    return 0
