"""The lines of a text file, or of a workbook taken as text."""

from pathlib import Path

from catchline.formats import limits
from catchline.formats.reading import read_text
from catchline.formats.tables.workbooks import is_workbook, worksheets


def read_lines(path: Path) -> list[str]:
    """A workbook gives its fullest worksheet, with tabs between cells."""
    if is_workbook(path):
        rows = max((rows for _, rows in worksheets(path)), key=len)
        return ["\t".join(" ".join(str(cell).split()) for cell in row) for row in rows]
    text = read_text(path, limits.TEXT_BYTES, limits.TEXT_LINES)
    if len(text) > limits.TEXT_CELLS.most:
        limits.TEXT_CELLS.check(max(map(text.count, ",;\t|")))
    if "\r" in text:
        # A logger on Windows turns a device's CR LF into CR CR LF.
        text = text.replace("\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
        limits.TEXT_LINES.check(text.count("\n"))
    # DOS ends a file with 1A.
    lines = text.rstrip("\0\x1a\n").split("\n")
    if len(text) > limits.LINE_CHARACTERS.most:
        limits.LINE_CHARACTERS.check(max(map(len, lines)))
    return lines
