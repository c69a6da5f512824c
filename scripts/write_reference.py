"""Writes the manual's reference from the code: `python -m scripts.write_reference`."""

import argparse
import ast
import importlib
import inspect
import json
import pkgutil
import re
import textwrap
from argparse import SUPPRESS
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

import catchline
import catchline.plugin
from catchline.cli.main import build_parser
from catchline.core.declaration.station import Station
from catchline.core.loading.plugins import targets
from catchline.core.method import Options
from catchline.core.model import Model
from catchline.core.reasons import declared_codes
from catchline.devices.config import DRIVERS
from catchline.evaluation.batch import SheetVerdicts
from catchline.evaluation.compare import Comparison
from catchline.evaluation.estimators import Features
from catchline.evaluation.simulation import simulator_options
from catchline.formats import images, sheets, surfaces, waveforms
from catchline.formats.pictures import render
from catchline.line import config
from catchline.line.engine.entry import Outcome
from catchline.line.packing.config import Product
from catchline.line.plc import registers
from catchline.line.plc.tags import LaneTags
from catchline.line.plc.transport import TRANSPORTS, LaneLayout
from catchline.line.telemetry.status import ADVICE, FaultCode
from catchline.stations import STATIONS
from catchline.stations.crab.shell import Shell, measure_shell
from catchline.web.config import WebConfig

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "reference" / "generated"
SOURCE = Path(catchline.__file__).parent
NOTICE = "<!-- Generated from the code by `make docs`. Edit the code, not this file. -->"
REASON_RANGES = {
    "General": range(1, 100),
    "Files": range(100, 400),
    "Devices": range(400, 500),
    "The line": range(500, 600),
    "The page and set-up": range(600, 1000),
    "Shrimp": range(1000, 2000),
    "Crab": range(2000, 3000),
    "Fish": range(3000, 4000),
}
BOUNDS = {"gt": "above", "ge": "at least", "lt": "below", "le": "at most"}


def text(words: object) -> str:
    """Plain text that Markdown leaves as it is, in one line. Code spans are kept."""
    parts = re.split(r"(`[^`]*`)", " ".join(str("" if words is None else words).split()))
    parts[::2] = [re.sub(r"([\\*<\[])", r"\\\1", part) for part in parts[::2]]
    return "".join(parts).replace("|", r"\|")


def names(words: Iterable[str]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [" | ".join(map(text, row)) for row in rows]
    top = [" | ".join(header), " | ".join(["---"] * len(header))]
    return "\n".join(f"| {line} |" for line in [*top, *lines]) if lines else ""


def built_in(group: str, plugins: Mapping[str, Any]) -> dict[str, Any]:
    """Leaves out the plug-ins that happen to be installed."""
    names = [name for name, (at, *_) in targets(group).items() if at.startswith("catchline.")]
    return {name: plugins[name] for name in sorted(names)}


def stations() -> dict[str, Station]:
    return built_in("catchline.stations", STATIONS)


def default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    if value in (None, (), {}, "") or isinstance(value, BaseModel):
        return ""
    return f"`{json.dumps(to_jsonable_python(value), ensure_ascii=False)}`"


def allowed(field: FieldInfo) -> str:
    kinds = (field.annotation, *get_args(field.annotation))
    words = [f"`{w}`" for kind in kinds if get_origin(kind) is Literal for w in get_args(kind)]
    for rule in field.metadata:
        words += [
            f"{say} {getattr(rule, key)}" for key, say in BOUNDS.items() if hasattr(rule, key)
        ]
    return ", ".join(words)


def field_rows(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, str, str, str]]:
    for name, field in model.model_fields.items():
        kind = field.annotation
        if inspect.isclass(kind) and issubclass(kind, Options):
            yield from field_rows(kind, f"{prefix}{name}.")
        elif name != "kind":
            yield f"`{prefix}{name}`", default(field), allowed(field), field.description or ""


def keys(model: type[BaseModel]) -> str:
    return table(("Name", "Default", "Allowed", "Meaning"), field_rows(model))


def commands_page() -> Iterator[str]:
    yield "# Commands"
    yield (
        "The exit status is 0 when done, 1 if a row was `invalid` or a check failed, and 2 for a "
        "wrong call. Notices and progress go to standard error."
    )
    yield from subcommands(build_parser(), "##")


def subcommands(parent: argparse.ArgumentParser, level: str) -> Iterator[str]:
    # argparse has no public way to list a parser's arguments.
    for group in parent._actions:
        for parser in group.choices.values() if group.nargs == argparse.PARSER else ():
            yield f"{level} {parser.prog}"
            yield text(parser.description)
            shown = [a for a in parser._actions if a.dest != "help" and a.nargs != argparse.PARSER]
            rows = [(usage(a), (a.help or "") % vars(a)) for a in shown if a.help != SUPPRESS]
            yield table(("Argument", "Meaning"), rows)
            if parser.epilog:
                examples = textwrap.dedent(parser.epilog.removeprefix("examples:\n"))
                yield f"```text\n{examples}\n```"
            yield from subcommands(parser, level + "#")


def usage(action: argparse.Action) -> str:
    choices = "|".join(map(str, action.choices or ()))
    value = "" if action.nargs == 0 else action.metavar or choices or action.dest.upper()
    words = " ".join([*action.option_strings[-1:], str(value)]).strip()
    return f"`{words}{'...' * (action.nargs in ('*', '+'))}`"


def config_page() -> Iterator[str]:
    yield "# The line's config"
    yield (
        "The config is TOML in UTF-8, up to 1 MiB. Paths are relative to it. Put a path with "
        "backslashes in `'single quotes'`. A listener is on loopback unless it has an `address`."
    )
    yield keys(config.LineConfig)
    tables = {
        "[record]": config.RecordConfig,
        "[web]": WebConfig,
        "[mqtt]": config.MqttConfig,
        "[metrics]": config.MetricsConfig,
        "[[lane]]": config.LaneConfig,
        "[lane.inputs.NAME]": config.InputConfig,
        "[[lane.job]]": config.JobConfig,
        "[lane.knife]": config.Knife,
        "[lane.encoder]": config.Encoder,
        "[lane.packing]": config.PackingConfig,
        "[[lane.packing.product]]": Product,
    }
    for name, model in tables.items():
        yield from (f"## `{name}`", keys(model))
    for title, kinds in {
        "[plc]": built_in("catchline.transports", TRANSPORTS),
        "[lane.inputs.NAME.device]": built_in("catchline.devices", DRIVERS),
    }.items():
        yield from (f"## `{title}`", "The table's `kind` is one of these.")
        for kind, model in kinds.items():
            yield from (f"### `{kind}`", inspect.cleandoc(model.__doc__ or ""), keys(model))


def options_page() -> Iterator[str]:
    yield "# Columns, methods and options"
    yield (
        "A **setting** describes a recording. Give it as a column, or as `--rate-hz` and the like "
        "for rows that leave it blank. An **option** tunes a method. Set it as `--set NAME=VALUE`, "
        "with JSON for a list. `catchline show STATION` prints the same lists."
    )
    for name, station in stations().items():
        yield from (f"## {name.title()}", text(station.summary))
        roles = {"input": station.inputs, "setting": station.settings, "label": station.labels}
        rows = [
            (f"`{column.name}`", role, column.help, ", ".join(column.aliases))
            for role, columns in roles.items()
            for column in columns
        ]
        yield table(("Column", "Role", "Meaning", "Other names"), rows)
        of_animals = [value for value in station.watched if value not in station.sensor_health]
        yield (
            f"On a line, drift in {names(station.sensor_health)} raises a sensor alarm. "
            f"Drift in {names(of_animals)} only warns."
        )
        share, draws = station.paper_split
        yield f"`--paper-split` tests on a random {share:.1%} of the rows. Draws: {draws}."
        for method_name in [*station.methods, *station.baselines]:
            method = station.method(method_name)
            yield from (f"### {name} `{method_name}`", text(method.summary), keys(method.options))
            if later := names(sorted(method.adjustable)):
                yield f"These can change after training: {later}."
        yield f"### {name} simulator"
        yield text(inspect.getdoc(station.simulator.get()))
        yield keys(simulator_options(station))


def reasons_page() -> Iterator[str]:
    for module in pkgutil.walk_packages(catchline.__path__, "catchline."):
        if module.name != "catchline.__main__":
            importlib.import_module(module.name)
    yield "# Reason codes"
    yield (
        "Programs read the code, and a PLC reads the number. Neither ever changes its meaning, but "
        "the text may improve. Plug-ins use the numbers 10000 to 32767."
    )
    codes = sorted(declared_codes().values(), key=lambda code: code.number)
    for title, numbers in REASON_RANGES.items():
        rows = [
            (code.number, f"`{code.code}`", re.sub(r"[:!][^{}]*}", "}", code.english))
            for code in codes
            if code.number in numbers
        ]
        yield from (f"## {title}", table(("Number", "Code", "Text"), rows))


def registers_page() -> Iterator[str]:
    yield "# PLC registers and tags"
    yield "[The handshake](../../explanation/handshake.md) says how to use them."
    yield "## The whole line"
    yield (
        "`ready` is 1 if every lane is ready, and `fault` is the lowest code of any lane. "
        f"`map_version` is {registers.MAP_VERSION}."
    )
    yield table(("Address", "Name"), ((int(at), f"`{at.name.lower()}`") for at in registers.Shared))
    lanes = {
        name: LaneTags(0, LaneLayout(name, config.plc_mapping_of(station)))
        for name, station in stations().items()
    }
    values = range(registers.At.VALUES, registers.At.CUT_POSITION)
    with_cuts = replace(lanes["fish"].layout.mapping, cut="cut", tail_cut="tail_cut")
    yield "## Each lane"
    yield (
        f"The first lane has the base address {registers.base_address(0)}, the second "
        f"{registers.base_address(1)}, and so on. The PLC writes `from_plc`, and reads the rest. "
        "A 32-bit value takes two registers, high word first. Only Modbus uses the multiplier. "
        f"{registers.NO_VALUE} means no value. Values and cuts have it unless the outcome is 1."
    )
    rows = []
    for at, block, tag in LaneTags(0, LaneLayout("", with_cuts)).by_register():
        last = at + tag.count * (1 + tag.wide) - 1
        span = f"+{at}" + f" to +{last}" * (last > at)
        if at not in values:
            rows.append((span, block.name, f"`{tag.name}`", tag.multiplier, tag.meaning))
    yield table(("Offset", "Block", "Tag", "Multiplier", "Meaning"), rows)
    for name, lane in lanes.items():
        yield f"## {name.title()} values"
        own = [(at, tag) for at, _, tag in lane.by_register() if at in values]
        rows = [(f"+{at}", f"`{tag.name}`", tag.multiplier, tag.meaning) for at, tag in own]
        yield table(("Offset", "Tag", "Multiplier", "Meaning"), rows)
        by, codes = next(iter(lane.layout.mapping.codes.items()), ("", {}))
        words = ", ".join(f"{code} for `{word}`" for word, code in codes.items())
        yield f"By default, `code` follows `{by}`: {words}." if by else "By default, `code` is 1."
    yield "## Outcomes"
    yield table(("Outcome", "Name"), ((each.register, f"`{each.value}`") for each in Outcome))
    yield "## Faults"
    yield "`ready` stays 1 under `plc_silent` (no write for 2 s), `overrun` and `sensor`."
    rows = [(int(fault), f"`{fault.name.lower()}`", ADVICE[fault]) for fault in FaultCode]
    yield table(("Fault", "Name", "What to do"), rows)


def declaration(thing: Any) -> str:
    """Its source with its comments and docstrings, but no function bodies or private members."""
    source = textwrap.dedent(inspect.getsource(thing))
    lines: list[str | None] = [*source.splitlines()]
    top = ast.parse(source).body[0]
    for node in top.body if isinstance(top, ast.ClassDef) else [top]:
        if isinstance(node, ast.FunctionDef):
            if node.name.startswith("_"):
                first = min(each.lineno for each in (node, *node.decorator_list)) - 1
            elif ast.get_docstring(node):
                first = node.body[0].end_lineno
            else:
                first = max(node.body[0].lineno - 1, node.lineno)
            lines[first : node.end_lineno] = [None] * (node.end_lineno - first)
    kept = "\n".join(line for line in lines if line is not None)
    return re.sub(r"\n{3,}", "\n\n", kept).strip()


def api_page(title: str, module: ModuleType, *others: Any) -> Iterator[str]:
    yield from (f"# {title}", f"Import these from `{module.__name__}`.")
    things = {name: getattr(module, name) for name in sorted(module.__all__, key=str.swapcase)}
    for name, thing in (things | {other.__name__: other for other in others}).items():
        if inspect.isfunction(thing) or (inspect.isclass(thing) and not get_origin(thing)):
            yield f"## `{name}`"
            if thing in others:
                package = thing.__module__.removesuffix(".measuring")
                is_class = inspect.isclass(thing)
                yield (
                    "A function above returns this." if is_class else f"Import it from `{package}`."
                )
            yield f"```py\n{declaration(thing)}\n```"


def formats_page() -> Iterator[str]:
    yield "# File formats"
    yield "What cannot be read, or could be read in two ways, makes that row `invalid`."
    readers = {"Sheets": sheets, "Strokes": waveforms, "Photos": images, "Scans": surfaces}
    for title, module in readers.items():
        yield from (f"## {title}", inspect.getdoc(module) or "")


def features_page() -> Iterator[str]:
    yield "# Features"
    yield "`catchline.features` returns these. A piece that fails a check of its input has none."
    for name, station in stations().items():
        yield from (f"## {name.title()}", inspect.getdoc(inspect.getmodule(station.features.get())))


def limits_page() -> Iterator[str]:
    yield "# Limits"
    yield "The largest inputs, and each limit that decides a status, as the code declares them."
    for path in sorted(SOURCE.rglob("limits.py")):
        source = path.read_text("utf-8")
        tree = ast.parse(source)
        preamble = [node for node in tree.body if not isinstance(node, ast.Assign | ast.AnnAssign)]
        first = next(node for node in tree.body if node not in preamble)
        start = max(node.end_lineno for node in preamble if node.lineno < first.lineno)
        yield f"## `{path.relative_to(SOURCE).as_posix()}`"
        yield ast.get_docstring(tree) or ""
        yield "```py\n" + "\n".join(source.splitlines()[start:]).strip() + "\n```"


def pages() -> dict[str, str]:
    blocks = {
        "commands.md": commands_page(),
        "options.md": options_page(),
        "config.md": config_page(),
        "registers.md": registers_page(),
        "reasons.md": reasons_page(),
        "formats.md": formats_page(),
        "features.md": features_page(),
        "limits.md": limits_page(),
        "api.md": api_page(
            "Python API",
            catchline,
            Model,
            SheetVerdicts,
            Comparison,
            Features,
            render,
            measure_shell,
            Shell,
        ),
        "plugin-api.md": api_page("Plug-in API", catchline.plugin),
    }
    return {name: "\n\n".join(filter(None, [NOTICE, *b])) + "\n" for name, b in blocks.items()}


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True, parents=True)
    for name, page in pages().items():
        (FOLDER / name).write_text(page, "utf-8")
