"""`catchline knife`."""

import argparse
from pathlib import Path

from catchline.cli import arguments as shared


def add_parser(subparsers: shared.Subparsers) -> None:
    parser = shared.add_command(
        subparsers,
        "knife",
        "fit the sensor-to-knife calibration",
        ("points.csv",),
        run,
        "It fits an affine map to four or more points, and prints a [lane.knife] table for the "
        "config. Subtract the belt's travel since the scan's encoder count from knife_x_mm.",
    )
    add_points(parser)


def add_points(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sheet",
        metavar="SHEET",
        type=Path,
        help="a point a row: along_mm, across_mm, knife_x_mm, knife_y_mm",
    )
    parser.add_argument(
        "--tolerance-mm",
        type=float,
        default=1.0,
        metavar="MM",
        help="the most that a point may miss by; 1 unless given",
    )


def run(arguments: argparse.Namespace) -> int:
    from catchline.line.setup.knife import fit_knife, read_pairs

    pairs_mm, ids = read_pairs(arguments.sheet)
    knife, miss_mm = fit_knife(pairs_mm, ids, arguments.tolerance_mm)
    print(f"# Fitted to {len(ids)} points. The worst is missed by {miss_mm:.2f} mm.")
    print(f"[lane.knife]\nx = {list(knife.x)}\ny = {list(knife.y)}")
    print("# Add what your knife can do. docs/reference/generated/config.md gives the defaults.")
    print("# blade, feed, max_slant_deg, reach_x_mm, reach_y_mm")
    return 0
