"""Inspecting many rows, in order, on every core once the job is long enough to gain from it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

from catchline.core.columns import Row
from catchline.core.declaration.stream import Block
from catchline.core.errors import InputError
from catchline.core.model import Model
from catchline.core.piece import Piece
from catchline.core.reasons import EMPTY_RECORDING, NOT_CONTINUOUS
from catchline.core.system.files import replacing
from catchline.core.system.workers import ordered_map
from catchline.core.verdict import Verdict

_ROWS_A_BLOCK = 4096


@dataclass(frozen=True)
class Inspection:
    """A model, and what to do with each row."""

    model: Model
    picture_folder: Path | None = None
    split: bool = False

    def __call__(self, numbered: tuple[int, Row]) -> list[tuple[str, Verdict]]:
        number, row = numbered
        whole = self.model.station.read(row)
        results = []
        for piece in self._pieces(whole) if self.split and not whole.fault else [whole]:
            verdict = self.model.inspect(piece)
            if "first_index" in piece.facts:
                span = {name: piece.facts[name] for name in ("first_index", "end_index")}
                verdict = replace(verdict, values={**verdict.values, **span})
            if self.picture_folder:
                _draw(verdict, self.picture_folder, number, piece.id)
            results.append((piece.id, replace(verdict, panels=())))
        return results

    def _pieces(self, whole: Piece) -> Iterator[Piece]:
        count = 0
        try:
            for count, piece in enumerate(self._split(whole), start=1):
                yield replace(piece, id=f"{whole.id}#{count}")
            if not count:
                raise InputError(EMPTY_RECORDING())
        except InputError as error:
            yield Piece(id=whole.id, faults=error.reasons)

    def _split(self, whole: Piece) -> Iterator[Piece]:
        streaming = self.model.station.streaming
        if streaming is None or streaming.array not in whole.arrays:
            raise InputError(NOT_CONTINUOUS())
        rows, splitter = whole.arrays[streaming.array], streaming.splitter.get()(whole.facts)
        for first in range(0, len(rows), _ROWS_A_BLOCK):
            yield from splitter.push(Block(rows[first : first + _ROWS_A_BLOCK], first))
        yield from splitter.finish()


def _draw(verdict: Verdict, folder: Path, number: int, piece_id: str) -> None:
    from catchline.formats.pictures import render

    # The row's number keeps equal ids apart, and no id can lead out of the folder.
    stem = re.sub(r"[^\w-]+", "_", piece_id)[-60:].strip("_")
    with replacing(folder / f"{number:04d}-{stem}.png") as draft:
        draft.write_bytes(render(verdict))


def inspect_rows(
    inspection: Inspection, rows: Sequence[Row]
) -> Iterator[list[tuple[str, Verdict]]]:
    """For each row, the id and verdict of each of its pieces."""
    return ordered_map(inspection, list(enumerate(rows, start=1)))


def verdict_row(piece_id: str, verdict: Verdict) -> dict[str, Any]:
    """A verdict as one row of a table."""
    return {
        "id": piece_id,
        "status": verdict.status.value,
        **verdict.values,
        "reason": verdict.reason,
        "reason_codes": " ".join(reason.code for reason in verdict.reasons),
    }


class SheetVerdicts(Iterator[tuple[str, Verdict]]):
    """Each row's id and verdict, worked out as they are asked for."""

    def __init__(self, model: Model, rows: Sequence[Row]) -> None:
        self._row_count = len(rows)
        self._coming = chain.from_iterable(inspect_rows(Inspection(model), rows))
        self._known: list[tuple[str, Verdict]] = []
        self._given_count = 0

    def __next__(self) -> tuple[str, Verdict]:
        if self._given_count == len(self._known):
            self._known.append(next(self._coming))
        self._given_count += 1
        return self._known[self._given_count - 1]

    def to_frame(self) -> Any:
        """A pandas DataFrame of every row, in the sheet's order, with a column for each value."""
        import pandas as pd

        self._known += self._coming
        return pd.DataFrame(verdict_row(*each) for each in self._known)

    def __repr__(self) -> str:
        return f"<SheetVerdicts of {self._row_count} rows: loop over it, or call to_frame()>"

    def _repr_html_(self) -> str:
        return str(self.to_frame().to_html(max_rows=10, max_cols=12))
