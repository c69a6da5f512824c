"""Tables on standard output; notices and progress on standard error."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from catchline.core.model import Card

T = TypeVar("T")

SIMULATED_NOTICE = "This model was trained on simulated data: it says nothing of real animals."
_MOST_REFUSALS_SHOWN = 10


def notice(text: str) -> None:
    print(printable(text), file=sys.stderr)


def progress(items: Iterable[T], title: str, total: int, /) -> Iterable[T]:
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, title, total, leave=False)


def printable(value: object) -> str:
    """Control characters in a user's text would steer the terminal."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1000 else f"{value:.0f}"
    return "".join(letter if letter.isprintable() else " " for letter in str(value))


def print_table(title: str, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    from tabulate import tabulate

    cells = [[printable(cell) for cell in row] for row in rows]
    names = [printable(name) for name in header]
    print(f"\n{printable(title)}\n{tabulate(cells, names, disable_numparse=True)}")


def print_scores(methods: Mapping[str, dict[str, Any]]) -> None:
    from catchline.evaluation.tables import score_tables

    for table in score_tables(methods):
        header, rows = table.header, table.rows
        # Figures with intervals are wide, so a long table continues below.
        for first in range(1, len(header), 4):
            columns = [0, *range(first, min(first + 4, len(header)))]
            print_table(
                table.title + (", continued" if first > 1 else ""),
                [header[column] for column in columns],
                [[row[column] for column in columns] for row in rows],
            )


def print_card(method_name: str, card: Card) -> None:
    kind = "simulated" if card.simulated else "real"
    groups = f" in {card.group_count} groups" if card.group_count else ""
    print(printable(f"Trained on {card.animal_count} {kind} animals{groups}, from {card.source}."))
    if card.simulated:
        print(SIMULATED_NOTICE)
    if card.refused:
        shown = card.refused[:_MOST_REFUSALS_SHOWN]
        print_table(f"Rows left out ({len(shown)} of {len(card.refused)})", ("id", "reason"), shown)
    if "skipped" in card.validation:
        print(printable(f"Not validated. {card.validation['skipped']}"))
    elif card.validation:
        print(
            f"Validation on {card.validation['rows']} held-out animals "
            f"({card.validation['split']}), with 95% intervals:"
        )
        print_scores({method_name: card.validation})
