"""Reasons for the page, translated by their codes."""

import importlib
import logging
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from catchline.core.loading.plugins import installed
from catchline.core.reasons import OTHER, as_reasons, declared_codes, in_chinese

_log = logging.getLogger(__name__)


def translated(reasons: Iterable[str | None]) -> list[dict[str, Any]]:
    """Each with its `code`, its English `text`, and its `chinese` if the code has one."""
    found = []
    for reason in as_reasons(*reasons):
        if reason.code not in declared_codes():
            load_every_code()
        chinese = None if reason.code == OTHER.code else in_chinese(reason.code, reason.values)
        found.append({"code": reason.code, "text": _valid(reason), "chinese": _valid(chinese)})
    return found


@cache
def load_every_code() -> None:
    """Imports each module of Catchline and its plug-ins that declares a code.

    Other processes gave the reasons, so this one may never have needed those modules.
    """
    entries = (entry for entry in installed() if entry.group.startswith("catchline."))
    for package in {"catchline", *(entry.module.partition(".")[0] for entry in entries)}:
        for name in _declaring_modules(package):
            try:
                importlib.import_module(name)
            except Exception as error:  # Importing runs a plug-in author's code.
                _log.warning("The reasons of %s stay in English: %r", name, error)


def _declaring_modules(package: str) -> list[str]:
    spec = find_spec(package)
    if not (spec and spec.submodule_search_locations):
        return [package]
    return [
        ".".join((package, *path.relative_to(root).with_suffix("").parts)).removesuffix(".__init__")
        for root in spec.submodule_search_locations
        for path in sorted(Path(root).rglob("*.py"))
        if b"ReasonCode" in path.read_bytes() and path.stem != "__main__"
    ]


def _valid(text: str | None) -> str | None:
    """A reason may quote a file's name, which need not be valid Unicode."""
    return text and text.encode(errors="backslashreplace").decode()
