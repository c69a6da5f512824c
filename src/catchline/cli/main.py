"""The `catchline` command's entry point."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

from catchline.core.errors import InputError

# Each command has a module of its own name, in one of these packages.
_PACKAGES = {
    "cli": ("inspect", "train", "evaluate", "simulate", "reproduce", "show", "calibrate", "pack"),
    "cli.line": ("demo", "run", "check", "plc", "setup", "knife", "accept", "empty"),
    "cli.record": ("replay", "export", "backup", "archive"),
}
COMMANDS = {
    name: f"catchline.{package}.{name}" for package, names in _PACKAGES.items() for name in names
}
_EXAMPLES = """examples:
  catchline demo
  catchline simulate fish carp --count 200 --set species=carp
  catchline train fish carp/sheet.csv --out carp.model
  catchline inspect fish scan.npy --step-mm 0.5 --pitch-mm 0.16 --model carp.model

Each command has its own --help."""


class _Parser(argparse.ArgumentParser):
    """Lets files and options come in any order, which argparse cannot under a subcommand."""

    _mixing = False

    def parse_known_args(self, args=None, namespace=None):  # type: ignore[no-untyped-def]
        if self._subparsers or self._mixing:
            return super().parse_known_args(args, namespace)
        self._mixing = True
        try:
            return self.parse_known_intermixed_args(args, namespace)
        finally:
            self._mixing = False


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"catchline {version('catchline')}")
        parser.exit()


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="catchline",
        description="Open, in-line inspection for seafood plants.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in COMMANDS.values():
        importlib.import_module(module).add_parser(subparsers)
    return parser


def main(words: Sequence[str] | None = None) -> int:
    """0 on success, 1 if an inspected row was invalid, and 2 for a wrong call."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A console may lack a name's letters.
    arguments = build_parser().parse_args(words)
    from catchline.core.system.memory import reuse_freed_memory  # --help need not wait for it.

    reuse_freed_memory()
    try:
        status: int = arguments.run(arguments)
        sys.stdout.flush()
    except InputError as error:
        print(f"catchline: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # As Python's manual advises, or the flush at exit would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return status
