"""Short tables for notebooks."""

from collections.abc import Iterable
from html import escape

_LONGEST_CELL = 120


def html_table(rows: Iterable[tuple[str, object]]) -> str:
    """A row for each name and value."""
    cells = (f"<tr><th>{escape(name)}</th><td>{escape(_brief(v))}</td></tr>" for name, v in rows)
    return f"<table>{''.join(cells)}</table>"


def _brief(value: object) -> str:
    text = f"{value:.5g}" if isinstance(value, float) else str(value)
    short = isinstance(value, str) or len(text) <= _LONGEST_CELL
    return text if short else f"{text[:_LONGEST_CELL]}..."
