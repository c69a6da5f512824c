"""Scores as tables of text, for the terminal and the report alike."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from catchline.evaluation.bootstrap import Measure
from catchline.evaluation.scores import Scores

_UNITLESS = ("RMSE", "MAE", "R2", "RPD", "MAE_among_ok")


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]


def is_share(name: str) -> bool:
    """Other figures carry a unit in their name, or are one of the regression measures."""
    return name not in _UNITLESS and not name.endswith(("_mm", "_g", "_ms"))


def describe(name: str, measure: Measure | None, interval: bool = True) -> str:
    if measure is None or measure["value"] is None:
        return "-"
    scale, digits, unit = (100, ".1f", "%") if is_share(name) else (1, ".2f", "")
    text = f"{scale * measure['value']:{digits}}{unit}"
    if interval and measure["low"] is not None and measure["high"] is not None:
        text += f" ({scale * measure['low']:{digits}} to {scale * measure['high']:{digits}})"
    return text


def score_tables(methods: Mapping[str, Scores]) -> Iterator[Table]:
    """A table a label, then the station's own figures, then the statuses."""
    for label in dict.fromkeys(name for scores in methods.values() for name in scores["labels"]):
        scored = {name: s["labels"][label] for name, s in methods.items() if label in s["labels"]}
        table = _measures_table(label, {name: each["measures"] for name, each in scored.items()})
        table.header.append("no answer")
        for row, each in zip(table.rows, scored.values(), strict=True):
            row.append(f"{each['unanswered']} of {each['count']}")
        yield table
    if extras := {name: scores["extra"] for name, scores in methods.items() if scores["extra"]}:
        yield _measures_table("on the line", extras)
    yield _measures_table("status", {name: scores["status"] for name, scores in methods.items()})


def confusion_table(title: str, confusion: Mapping[str, Mapping[str, int]]) -> Table:
    answers = list(dict.fromkeys([*confusion, *(a for row in confusion.values() for a in row)]))
    rows = [[truth, *(str(row.get(a, 0)) for a in answers)] for truth, row in confusion.items()]
    return Table(title, ["label \\ answer", *answers], rows)


def _measures_table(title: str, methods: Mapping[str, Mapping[str, Measure]]) -> Table:
    names = list(dict.fromkeys(name for measures in methods.values() for name in measures))
    return Table(
        title,
        ["method", *(name.replace("_", " ") for name in names)],
        [
            [method, *(describe(name, measures.get(name)) for name in names)]
            for method, measures in methods.items()
        ],
    )
