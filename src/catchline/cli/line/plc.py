"""`catchline plc`."""

import argparse
from pathlib import Path

from catchline.cli import arguments as shared
from catchline.cli import terminal


def add_parser(subparsers: shared.Subparsers) -> None:
    parser = shared.add_command(
        subparsers,
        "plc",
        "write the PLC's side of a line: its tag list, data types and a sample program",
        ("line.toml --out plc",),
        run,
    )
    parser.add_argument("config", metavar="LINE.toml", type=Path, help="the line's config")
    parser.add_argument(
        "--out", type=Path, default=Path("plc"), metavar="DIR", help="plc unless given"
    )


def run(arguments: argparse.Namespace) -> int:
    from catchline.cli.line.serving import Config
    from catchline.core.system.files import replacing
    from catchline.formats.sheets.writing import write_table
    from catchline.line.config import lane_layouts, load_config
    from catchline.line.plc.program import program_files
    from catchline.stations import STATIONS

    config = load_config(arguments.config, STATIONS, Config)
    lanes, written = lane_layouts(config, STATIONS), []
    if rows := config.plc.tag_list(lanes):
        written.append(arguments.out / "tags.csv")
        write_table(written[-1], list(rows[0]), (list(row.values()) for row in rows))
    for name, content in program_files(config.plc, lanes).items():
        written.append(arguments.out / name)
        with replacing(written[-1]) as draft:
            draft.write_bytes(content)
    for path in (*written, *config.plc.make_credentials()):
        print(terminal.printable(f"Wrote {path}"))
    return 0
