"""`catchline setup`: the steps of the page's Set-up view, on a running line's record."""

from __future__ import annotations

import argparse
import json
import math
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catchline.cli import arguments as shared
from catchline.cli import calibrate, terminal
from catchline.cli.line import knife
from catchline.core.errors import InputError

if TYPE_CHECKING:
    from catchline.line.setup.checks import Finding
    from catchline.line.setup.steps import LaneSteps, Proposal

    Step = Callable[[LaneSteps, argparse.Namespace], Proposal | int | None]

_EXAMPLES = (
    "start record grader --by Ann",
    "signal record grader --watch",
    "camera record grader --save --by Ann",
    "finish record grader --by Ann",
)
_SHOWN_CHECKS = 10


def add_parser(subparsers: shared.Subparsers) -> None:
    summary = "set a running lane up, or do its daily check"
    parent = shared.add_command(subparsers, "setup", summary, _EXAMPLES, _run)
    steps = parent.add_subparsers(title="steps", metavar="STEP", required=True)

    def add(name: str, step: Step, text: str, *, by: bool = False) -> argparse.ArgumentParser:
        parser = steps.add_parser(name, help=text, description=f"{text.capitalize()}.")
        parser.add_argument("record", metavar="RECORD", type=Path, help="the record's folder")
        parser.add_argument("lane", metavar="LANE", help="the lane's name")
        if by:
            parser.add_argument("--by", required=True, metavar="NAME", help="who does this")
        parser.set_defaults(step=step)
        return parser

    def add_measuring(name: str, step: Step, text: str) -> argparse.ArgumentParser:
        parser = add(name, step, text)
        parser.add_argument("--save", action="store_true", help="put the result in force")
        parser.add_argument("--by", default="", metavar="NAME", help="who saves it")
        return parser

    add("status", _status, "show the values in force, the changes and the checks")
    for name, step, text in (
        ("start", _start, "hold the lane, and capture its readings"),
        ("finish", _finish, "let the lane inspect again"),
    ):
        parser = add(name, step, text, by=True)
        parser.add_argument("--check", action="store_true", help="for the daily check alone")

    parser = add("signal", _signal, "show each sensor's signal, with advice")
    parser.add_argument("--watch", action="store_true", help="every second, until Ctrl-C")
    parser.add_argument("--pictures", type=Path, metavar="DIR", help="also draw the signals here")

    parser = add_measuring("camera", _camera, "measure mm_per_px from a board or an object")
    calibrate.add_known_sizes(parser)
    parser = add_measuring("block", _block, "measure a profiler's scale from a block")
    parser.add_argument("sizes", type=sizes, metavar="LxWxH", help="in mm, such as 150x60x20")
    parser = add("marks", _marks, "list a plate's marks, as a sheet for the step `knife`")
    parser.add_argument("--picture", type=Path, metavar="FILE.png", help="also draw them")
    parser = add_measuring("knife", _knife, "fit the knife's calibration to the marks")
    knife.add_points(parser)
    parser.add_argument(
        "--travel-mm",
        type=number,
        required=True,
        metavar="MM",
        help="the belt's travel since the scan's encoder count",
    )
    add_measuring("windows", _windows, "measure the join windows from pieces sent singly")

    parser = add_measuring("reference", _reference, "store the daily check's reference object")
    for flag, kind, metavar, text in (
        ("--true", pair, "KEY=VALUE", "a true weight or size, such as weight_g=200"),
        ("--tolerance", pair, "KEY=VALUE", "how far that may be off, in the same unit"),
        ("--without", str, "INPUT", "an input that cannot see the object"),
    ):
        parser.add_argument(
            flag, type=kind, action="append", default=[], metavar=metavar, help=text
        )
    add("check", _check, "judge and record the reference object's readings", by=True)
    add("clear", _clear, "forget the readings so far", by=True)
    add("roll-back", _roll_back, "undo the latest change", by=True)


def number(text: str) -> float:
    if not math.isfinite(float(text)):
        raise ValueError(text)
    return float(text)


def sizes(text: str) -> tuple[float, float, float]:
    length_mm, width_mm, height_mm = map(calibrate.size, text.lower().split("x"))
    return length_mm, width_mm, height_mm


def pair(text: str) -> tuple[str, float]:
    key, value = text.split("=")
    return key.strip(), calibrate.size(value)


def _run(arguments: argparse.Namespace) -> int:
    from catchline.line.record.store import Record
    from catchline.line.setup.steps import LaneSteps, Proposal

    with Record(arguments.record) as record:
        arguments.read_again = partial(LaneSteps, record, arguments.lane)
        steps = arguments.read_again()
        result = arguments.step(steps, arguments)
        if not isinstance(result, Proposal):
            return int(result or 0)
        _print_proposal(steps, result)
        if not arguments.save:
            print("\nNothing is saved. To put this in force, add --save --by NAME.")
            return 0
        steps.save(arguments.by, result)
        print("\nSaved.")
        if result.step == "reference":
            return _print_check(steps.last_checks(1)[0]["findings"])
        return 0


def _print_proposal(steps: LaneSteps, proposal: Proposal) -> None:
    terminal.print_table("Measured", ("name", "value"), proposal.figures.items())
    if proposal.step != "reference":
        rows = ((k, _text(steps.values.get(k)), _text(new)) for k, new in proposal.values.items())
        terminal.print_table("Values", ("key", "now", "new"), rows)


def _status(steps: LaneSteps, _: argparse.Namespace) -> None:
    holds = " ".join(hold.detail for hold in steps.state.holds)
    print(terminal.printable(holds or "The lane is not held."))
    if steps.check_is_due():
        print("The daily check is due.")
    rows = [
        (key, _text(value), "set-up" if key in steps.state.values else "config")
        for key, value in steps.values.items()
        if key != "reference"
    ]
    terminal.print_table("In force", ("key", "value", "from"), rows)
    changes = (
        (_time(each), each["who"], each["step"], bool(each["undone_s"])) for each in steps.history()
    )
    terminal.print_table("Changes", ("time", "who", "step", "rolled back"), changes)
    checks = ((_time(c), c["who"], bool(c["passed"])) for c in steps.last_checks(_SHOWN_CHECKS))
    terminal.print_table("Daily checks", ("time", "who", "passed"), checks)


def _start(steps: LaneSteps, arguments: argparse.Namespace) -> None:
    steps.start(arguments.by, "check" if arguments.check else "setup")
    print("The lane is held, and gives no ok until you finish.")


def _finish(steps: LaneSteps, arguments: argparse.Namespace) -> int:
    steps.finish(arguments.by, "check" if arguments.check else "setup")
    holds = " ".join(hold.detail for hold in arguments.read_again().state.holds)
    print(terminal.printable(f"The lane is still held. {holds}" if holds else "Finished."))
    return int(bool(holds))


def _signal(steps: LaneSteps, arguments: argparse.Namespace) -> None:
    if not steps.state.mode:
        raise InputError("Signals are captured during set-up. Run `catchline setup start` first.")
    while True:
        for name in steps.description.feeds:
            if not (signals := steps.signals(name)):
                print(f"{name}: no reading yet")
            for kind, (sample, signal) in signals.items():
                figures = (f"{k} {terminal.printable(v)}" for k, v in signal.figures.items())
                heading = f"{name} ({kind}, {sample.age_s:.0f} s ago): {', '.join(figures)}"
                print("\n  ".join(map(terminal.printable, [heading, *signal.advice])), flush=True)
                if arguments.pictures:
                    _draw(arguments.pictures / f"{name}-{kind}.png", signal.figures, signal.panels)
        if not arguments.watch:
            return
        time.sleep(1)
        steps = arguments.read_again()


def _camera(steps: LaneSteps, arguments: argparse.Namespace) -> Proposal:
    from catchline.devices.calibration import INNER_CORNERS

    if arguments.object_mm:
        return steps.known_object(arguments.object_mm)
    square_mm = arguments.square_mm or calibrate.SQUARE_MM
    return steps.board(square_mm, arguments.corners or INNER_CORNERS)


def _block(steps: LaneSteps, arguments: argparse.Namespace) -> Proposal:
    from catchline.line.setup.scans import Sizes

    return steps.block(Sizes(*arguments.sizes))


def _marks(steps: LaneSteps, arguments: argparse.Namespace) -> None:
    from catchline.core.marks import Mark
    from catchline.line.setup.scans import plate_marks, scan_panel

    marks_mm = plate_marks(piece := steps.scan())
    print("along_mm,across_mm,knife_x_mm,knife_y_mm")
    for along_mm, across_mm in marks_mm:
        print(f"{along_mm:.2f},{across_mm:.2f},,")
    if piece.encoder_count is not None:
        terminal.notice(f"The plate's encoder count is {piece.encoder_count}.")
    if arguments.picture:
        _draw(arguments.picture, {}, [scan_panel(piece, (Mark("points", "marks", *marks_mm.T),))])


def _knife(steps: LaneSteps, arguments: argparse.Namespace) -> Proposal:
    from catchline.line.setup.knife import read_pairs

    return steps.knife(*read_pairs(arguments.sheet), arguments.travel_mm, arguments.tolerance_mm)


def _windows(steps: LaneSteps, _: argparse.Namespace) -> Proposal:
    return steps.windows()


def _reference(steps: LaneSteps, arguments: argparse.Namespace) -> Proposal:
    return steps.new_reference(dict(arguments.true), dict(arguments.tolerance), arguments.without)


def _check(steps: LaneSteps, arguments: argparse.Namespace) -> int:
    return _print_check(steps.check(arguments.by))


def _clear(steps: LaneSteps, arguments: argparse.Namespace) -> None:
    steps.clear(arguments.by)
    print("The readings are cleared.")


def _roll_back(steps: LaneSteps, arguments: argparse.Namespace) -> None:
    change = steps.roll_back(arguments.by)
    print(terminal.printable(f"Rolled back {change['who']}'s step {change['step']}."))


def _print_check(findings: list[Finding]) -> int:
    rows = ((f["key"], f["measured"], f["expected"], f["tolerance"], f["passed"]) for f in findings)
    terminal.print_table("Daily check", ("key", "read", "expected", "within", "passed"), rows)
    passed = all(finding["passed"] for finding in findings)
    print(
        "\nThe check passed."
        if passed
        else "\nThe check failed. The lane is held until one passes."
    )
    return int(not passed)


def _draw(path: Path, figures: dict[str, float], panels: Iterable[Any]) -> None:
    from catchline.core.system.files import replacing
    from catchline.formats.pictures import render_panels

    heading = ",  ".join(f"{name}={value:.4g}" for name, value in figures.items())
    with replacing(path) as draft:
        draft.write_bytes(render_panels([heading], panels))


def _text(value: object) -> str:
    return "" if value is None else json.dumps(value)


def _time(row: dict[str, Any]) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(row["time_s"]))
