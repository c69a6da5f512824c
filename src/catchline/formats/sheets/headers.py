"""Which of a sheet's headers stands for which column, and in what unit."""

from collections.abc import Sequence
from dataclasses import dataclass

from catchline.core.columns import Column
from catchline.core.errors import InputError
from catchline.core.units import UNITS, plain, split_brackets

ANY_UNIT = {"px", "pixels", *(unit for units in UNITS.values() for unit in units)}
# The lower a header's rank, the surer it is the column.
_EXACT, _WITH_UNIT, _LOOSE, _WITH_FILE_WORD, _UNKNOWN_UNIT = range(5)
_FILE_WORDS = ("photo", "image", "picture", "file", "path", "照片", "图片", "图像", "文件", "路径")


@dataclass(frozen=True)
class Header:
    column: Column
    position: int
    typed: str
    factor: float
    rank: int


class HeaderMatcher:
    def __init__(self, columns: Sequence[Column]) -> None:
        self._spellings: dict[str, tuple[Column, float, int]] = {}
        self._stems: dict[str, Column] = {}
        for column in columns:
            self._add(column)
        self._spellings |= {plain(column.name): (column, 1.0, _EXACT) for column in columns}

    def _add(self, column: Column) -> None:
        units = UNITS.get(column.unit or "", {})
        name, noun = plain(column.name), plain(column.name.removesuffix(f"_{column.unit}"))
        stems = [name, *map(plain, column.aliases)]
        # A speed or share is not named by its noun alone: "belt" may say which belt.
        if column.unit == "mm_s":
            self._spellings |= {
                f"{noun}speed{unit}": (column, factor, _WITH_UNIT) for unit, factor in units.items()
            }
        elif column.unit != "share":
            stems += [noun, plain(column.name.replace("_per_", "/"))]
        if column.unit == "mm":
            stems.append(f"{noun}length")
        for stem in stems:
            self._stems[stem] = column
            self._spellings[stem] = (column, 1.0, _LOOSE)
            for word in _FILE_WORDS if column.kind == "file" else ():
                self._spellings.setdefault(stem + word, (column, 1.0, _WITH_FILE_WORD))
            for unit, factor in units.items():
                # "weight_g (kg)" contradicts itself.
                clash = factor != 1 and stem == name and column.unit in units
                rank = _UNKNOWN_UNIT if clash else _WITH_UNIT
                self._spellings[stem + unit] = (column, factor, rank)

    def matches(self, cells: Sequence[object]) -> list[Header]:
        found = []
        for position, cell in enumerate(cells):
            if isinstance(cell, str) and 0 < len(cell) < 200 and (match := self._match(cell)):
                column, factor, rank = match
                found.append(Header(column, position, cell.strip(), factor, rank))
        return found

    def _match(self, typed: str) -> tuple[Column, float, int] | None:
        match = self._spellings.get(plain(typed))
        stem, remark = split_brackets(typed)
        if match or not remark or stem not in self._stems:
            return match
        column = self._stems[stem]
        if column.kind == "number" and remark in ANY_UNIT:
            if stem == plain(column.name):
                return column, 1.0, _LOOSE if column.name.endswith(f"_{remark}") else _UNKNOWN_UNIT
            return None  # "Head (g)" is another quantity than head_mm.
        # "Sex (M/F)" is a remark, but "Weight (stone)" is a unit unless the name has its own.
        in_doubt = column.kind == "number" and stem != plain(column.name)
        return column, 1.0, _UNKNOWN_UNIT if in_doubt else _LOOSE


def choose(matches: Sequence[Header]) -> list[Header]:
    """The surest header for each column, in the order of the matches."""
    chosen: dict[str, Header] = {}
    for header in sorted(matches, key=lambda header: header.rank):
        name = header.column.name
        best = chosen.setdefault(name, header)
        if best.rank == _UNKNOWN_UNIT:
            raise InputError(
                f"The unit of the column {best.typed!r} is unknown. "
                f"Convert it and name it {name}, or rename it if it is something else."
            )
        if best is not header and best.rank == header.rank:
            raise InputError(
                f"The columns {best.typed!r} and {header.typed!r} both stand for {name}. "
                "Rename or delete one."
            )
    return list(chosen.values())
