"""Which lines of a text are rows of its table, and which of their cells are numbers."""

import math
import re
from collections.abc import Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.core.units import UNITS, plain, signal_unit
from catchline.formats import limits, reasons
from catchline.formats.tables.dialect import CLOCK, DATE, DIGIT, Dialect, usual_width

_BLOCK_LINES = 4096
_OTHER_UNIT = re.compile(r"[(\[].*[)\]]|-?|Sequence")
_SIDE_SETTING = re.compile(r"(?i)increment$|t0 ?=|[-+]?\d\.\d+([eE][-+]\d+)?$")
_STARTS_AS_NUMBER = re.compile(r'[\s"]*[-+.]?\d')
_WORD_AND_NUMBER = re.compile(r"[!-~]+ [-+]?[\d.,]+|[-+]?[\d.,]+ [!-~]+")
_NO_NUMBER = re.compile(rf"{DATE.pattern}|^[A-Za-z#]+\d*$|^[A-Za-z]{{3}}|[ :=/\\_]")


class Layout:
    """Which of a line's cells are numbers and clock times. The others are words."""

    def __init__(self, dialect: Dialect, sample: list[list[str]]) -> None:
        self.dialect = dialect
        self.width = usual_width(sample)
        rows = [row for row in sample if len(row) == self.width]
        self.columns: Sequence[int] = range(self.width)
        self.clocks: set[int] = set()
        # A wide table is a matrix, whose only words are a label at the start of each row.
        judged = range(self.width) if self.width <= limits.CHANNELS.most else (0,)
        self.words: set[int] = set()
        for at in judged:
            cells = [row[at] for row in rows if row[at].strip()]
            if 2 * sum(dialect.number(cell) is None for cell in cells) > len(cells):
                is_clock = 2 * sum(bool(CLOCK.search(cell)) for cell in cells) > len(cells)
                if not is_clock and 2 * sum(map(_is_quantity, cells)) > len(cells):
                    raise reasons.TABLE_ODD_CELL.error(column=at + 1, text=cells[0][:40])
                (self.clocks if is_clock else self.words).add(at)
        if self.words:
            self.columns = [at for at in self.columns if at not in self.words]
        # Cells after the last number may be left off, or hold a comment now and then.
        self.needed = self.width
        while self.needed > 1 and len(judged) > 1 and self._is_spare(self.needed - 1, rows):
            self.needed -= 1

    def _is_spare(self, at: int, rows: list[list[str]]) -> bool:
        return at not in self.columns or not any(row[at].strip() for row in rows)

    def row(self, line: str) -> list[float] | None:
        """The line's numbers, or None if it is not a row of the table."""
        cells = self.dialect.split(line)
        if len(cells) < self.needed:
            return None
        if any(
            self.dialect.number(cell) is not None for cell in cells[self.width :] if cell.strip()
        ):
            return None
        cells += [""] * (self.width - len(cells))
        numbers = []
        for at in self.columns:
            cell = cells[at]
            if not cell:
                number: float | None = math.nan
            else:
                number = clock_s(cell) if at in self.clocks else self.dialect.number(cell)
            if number is None and at < self.needed:
                return None
            numbers.append(math.nan if number is None else number)
        filled = any(cells[at].strip() for at in self.columns if at < self.needed)
        return numbers if filled else None

    def is_damaged(self, line: str) -> bool:
        """Whether a line that is no row was meant to be one, unlike a remark or a blank."""
        if not _STARTS_AS_NUMBER.match(line) and self.width == 1:
            return False
        numbers = [self.dialect.number(cell) for cell in self.dialect.split(line)]
        count = sum(number is not None and not math.isnan(number) for number in numbers)
        if _STARTS_AS_NUMBER.match(line):
            return bool(count) or self.width == 1 or len(numbers) == 1
        return bool(count) and len(numbers) == self.width and not line.startswith("#")

    def check_ends(self, lines: Sequence[str], span: range) -> None:
        """One line may be cut at each end. Garbled lines, or many cut ones, are lost rows."""
        # A digit completes a number that was cut, such as "e-05" or "1.5e".
        for at, completed in ((span.start - 1, "0{}"), (span.stop, "{}0")):
            line = lines[at] if 0 <= at < len(lines) else ""
            under_header = 0 < at < span.start and self._names(self.dialect.split(lines[at - 1]))
            if self._is_garbled(line, under_header) and not self.row(completed.format(line)):
                raise self._odd_line(lines, at)
        for outside in (range(span.start), range(span.stop, len(lines))):
            damaged = (
                at
                for at in outside
                if _STARTS_AS_NUMBER.match(lines[at]) and self.is_damaged(lines[at])
            )
            if (third := next(islice(damaged, 2, None), None)) is not None:
                raise self._odd_line(lines, third)

    def _is_garbled(self, line: str, under_header: bool) -> bool:
        """Whether a line that is no row is as wide as one, and all numbers or nearly."""
        cells = [cell.strip() for cell in self.dialect.split(line)]
        odd = [cell for cell in cells if self.dialect.number(cell) is None]
        if len(cells) < self.needed or not DIGIT.search(line):
            return False
        # Excel pads a title with empty cells.
        numbers = sum(map(bool, cells)) - len(odd)
        if not numbers and (self.width > 1 or _is_quantity(line)):
            return False
        # Among many numbers, or below the names, "about 5" is no title.
        in_a_row = numbers > (0 if under_header else 2)
        return all(
            _is_garbled_number(cell) or (in_a_row and _WORD_AND_NUMBER.fullmatch(cell))
            for cell in odd
        )

    def _odd_line(self, lines: Sequence[str], at: int) -> InputError:
        count = sum(column < self.needed for column in self.columns)
        return reasons.TABLE_ODD_LINE.error(line=at + 1, text=lines[at][:60], count=count)

    def parse(self, lines: Sequence[str], span: range) -> tuple[NDArray[np.float64], list[str]]:
        """The rows' numbers, and their lines if they hold words too."""
        blocks, worded, remarks = [], [], []
        bare = len(self.columns) == self.width and not self.clocks
        # In blocks, so that one remark does not slow the whole table.
        for start in span[::_BLOCK_LINES]:
            block = lines[start : min(start + _BLOCK_LINES, span.stop)]
            rows = self.dialect.numbers(block) if bare else None
            if rows is None or rows.shape[1] != self.width:
                values: list[float] = []
                for at, line in enumerate(block, start):
                    if row := self.row(line):
                        values += row
                        worded += [line] if self.words else []
                    elif self.is_damaged(line):
                        raise self._odd_line(lines, at)
                    elif DIGIT.search(line):
                        remarks.append(at)
                rows = np.reshape(values, (-1, len(self.columns)))
            blocks.append(rows)
        # So many remarks with numbers are another sensor's rows.
        if len(remarks) > 2 + sum(map(len, blocks)) / 3:
            raise self._odd_line(lines, remarks[0])
        return np.concatenate(blocks), worded

    def header(self, above: Sequence[str]) -> list[str]:
        """The name of every cell of a row, from the lines above the table."""
        rows, passed = [], 0
        for line in reversed(above):
            line = line.lstrip("#%/ ")
            if self.dialect.delimiter is None:
                line = re.sub(r" (?=[(\[])", "", line) if self.width > 1 else f'"{line}"'
            cells = [cell.strip(' "') for cell in self.dialect.split(line)]
            # An oscilloscope may put its settings to the right of the names.
            if any(map(_SIDE_SETTING.match, cells[self.needed :])):
                cells = cells[: self.needed]
                line = (self.dialect.delimiter or " ").join(cells)
            # A half line may lie between the header and the table, but a list of settings may not.
            if self.is_damaged(line):
                passed += not _STARTS_AS_NUMBER.match(line)
            elif passed < 2 and any(re.search(r"\w", cell) for cell in cells):
                rows.append(cells + [""] * (self.width - len(cells)))
        has_units = len(rows) > 1 and all(map(_is_unit, rows[0]))
        if has_units and (self.width > 1 or len(rows[0][0]) > 1) and self._names(rows[1]):
            units = [unit.strip("()[]-") for unit in rows[0]]
            pairs = zip(rows[1], units, strict=False)
            return [f"{name} ({unit})" if unit else name for name, unit in pairs]
        return rows[0] if rows and self._names(rows[0]) else [""] * self.width

    def _names(self, cells: list[str]) -> bool:
        # pandas leaves its index unnamed. "Rate: 1300" is a setting, "Starting..." a banner,
        # and "Date,2027-01-02" a title.
        named = cells[self.needed > 1 : self.needed]
        return (
            all(named)
            and not any(cells[self.width + 1 :])
            and not any(re.search(r"[:=]\s*[-\d]|\.\.\.|!", cell) for cell in cells)
            and all(self.dialect.number(cell) is None and not DATE.match(cell) for cell in named)
        )


def _is_unit(cell: str) -> bool:
    is_length_or_time = plain(cell) in UNITS["mm"] or plain(cell) in UNITS["s"]
    return bool(is_length_or_time or signal_unit(cell) or _OTHER_UNIT.fullmatch(cell))


def _is_quantity(cell: str) -> bool:
    """Whether a cell is like "12.5 mV" or "(3.2)", unlike a date or a remark."""
    return bool(re.fullmatch(r"[-+(]?\d[\d.,]*[^\d.,]{1,6}", cell.strip()))


def _is_garbled_number(cell: str) -> bool:
    """Whether a cell is like "0.4x1", unlike a name, a date or a port's start-up noise."""
    mostly_digits = 2 * len(DIGIT.findall(cell)) >= len(cell)
    return mostly_digits and cell.isascii() and cell.isprintable() and not _NO_NUMBER.search(cell)


def clock_s(text: str) -> float | None:
    """Seconds since midnight, of the first time of day in the text."""
    if clock := CLOCK.search(text):
        return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
    return None
