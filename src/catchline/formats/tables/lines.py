"""A text's lines, found by their offsets: making a string of each takes as long as parsing it."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Self, overload

import numpy as np

from catchline.formats import limits
from catchline.formats.reading import read_text
from catchline.formats.tables import workbooks

# A block of this size, and what is made of it, stays in the processor's cache.
_BLOCK_BYTES = 2**16
_PADDING = b'" '


class Lines(Sequence[str]):
    def __init__(self, utf8: bytes) -> None:
        """Lines are parted by LF alone. Blank ones at the end, and DOS's 1A, are left out."""
        self._utf8, tail = utf8, utf8[-_BLOCK_BYTES:]
        size = len(utf8) - len(tail) + len(tail.rstrip(b"\0\x1a\n"))
        text = np.frombuffer(utf8, np.uint8, size)
        ends = (
            start + (text[start : start + _BLOCK_BYTES] == ord("\n")).nonzero()[0]
            for start in range(0, size, _BLOCK_BYTES)
        )
        # The LF before each line, and the one after the last.
        self._edges = np.concatenate([[-1], *ends, [size]])

    @classmethod
    def of(cls, lines: Iterable[str]) -> Self:
        return cls("\n".join(lines).encode())

    def __len__(self) -> int:
        return len(self._edges) - 1

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> list[str]: ...
    def __getitem__(self, at: int | slice) -> str | list[str]:
        chosen = range(len(self))[at]
        if isinstance(chosen, int):
            return self.text(range(chosen, chosen + 1))
        if chosen and chosen.step == 1:
            return self.text(chosen).split("\n")
        return [self[index] for index in chosen]

    def __iter__(self) -> Iterator[str]:
        for block in self.blocks(range(len(self))):
            yield from self.text(block).split("\n")

    def text(self, span: range) -> str:
        """The lines with LFs between them."""
        return self._utf8[self._edges.item(span.start) + 1 : self._edges.item(span.stop)].decode()

    def blocks(self, span: range) -> Iterator[range]:
        """The span in parts of whole lines."""
        start = span.start
        while start < span.stop:
            stop = min(span.stop, self._edges.searchsorted(self._edges[start] + _BLOCK_BYTES))
            yield range(start, stop)
            start = stop

    def beginning_with(self, word: bytes) -> list[int]:
        """The lines that begin with the word, after any quotes and spaces."""
        # One letter is ruled out in numbers many times as fast as a word.
        if word[:1] not in self._utf8:
            return []
        text, starts = np.frombuffer(self._utf8, np.uint8), self._edges[:-1] + 1
        for_word = np.isin(text.take(starts, mode="clip"), (word[0], *_PADDING))
        lines = ((at, self[at].encode()) for at in np.flatnonzero(for_word).tolist())
        return [at for at, line in lines if line.lstrip(_PADDING).startswith(word)]

    def longest(self) -> int:
        return int(np.diff(self._edges).max()) - 1


def read_lines(path: Path) -> Lines:
    """The lines of a text file, or of a workbook's fullest worksheet with tabs between cells."""
    if path.suffix.lower() in workbooks.SUFFIXES:
        rows = max((rows for _, rows in workbooks.worksheets(path)), key=len)
        return Lines.of("\t".join(" ".join(str(cell).split()) for cell in row) for row in rows)
    utf8 = read_text(path, limits.TEXT_BYTES, limits.TEXT_LINES).encode()
    if len(utf8) > limits.TEXT_CELLS.most:
        limits.TEXT_CELLS.check(max(map(utf8.count, b",;\t|")))
    if b"\r" in utf8:
        utf8 = utf8.replace(b"\r\n", b"\n")
    if b"\r" in utf8:
        # A logger on Windows turns a device's CR LF into CR CR LF.
        utf8 = utf8.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    lines = Lines(utf8)
    if len(utf8) > limits.LINE_CHARACTERS.most:
        limits.LINE_CHARACTERS.check(lines.longest())
    return lines
