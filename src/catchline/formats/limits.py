"""The largest input that is read. Each is checked before the memory for it is spent."""

from dataclasses import dataclass

from catchline.formats import reasons


@dataclass(frozen=True)
class Limit:
    most: int
    reason: reasons.FileReasonCode

    def check(self, count: int) -> None:
        if count > self.most:
            raise self.reason.error(count=count, most=self.most)


FILE_BYTES = Limit(500_000_000, reasons.TOO_MANY_BYTES)
TEXT_BYTES = Limit(250_000_000, reasons.TOO_MANY_BYTES)
UNPACKED_BYTES = Limit(250_000_000, reasons.TOO_MANY_UNPACKED_BYTES)
TEXT_LINES = Limit(10_000_000, reasons.TOO_MANY_LINES)
TEXT_CELLS = Limit(40_000_000, reasons.TOO_MANY_CELLS)
LINE_CHARACTERS = Limit(2_000_000, reasons.TOO_MANY_CHARACTERS)
OTHER_LINES = Limit(100_000, reasons.TOO_MANY_OTHER_LINES)
SHEET_BYTES = Limit(100_000_000, reasons.TOO_MANY_BYTES)
SHEET_ROWS = Limit(200_000, reasons.TOO_MANY_ROWS)
# Excel may save all of its million rows, blank or not.
SHEET_LINES = Limit(1_100_000, reasons.TOO_MANY_LINES)
SHEET_CELLS = Limit(10_000_000, reasons.TOO_MANY_CELLS)
SHEET_COLUMNS = Limit(16_384, reasons.TOO_MANY_COLUMNS)
SAMPLES = Limit(10_000_000, reasons.TOO_MANY_SAMPLES)
# Also the lines that a terminal has stamped with the time.
LABELLED_SAMPLES = Limit(2_000_000, reasons.TOO_MANY_SAMPLES)
CHANNELS = Limit(256, reasons.TOO_MANY_CHANNELS)
PIXELS = Limit(80_000_000, reasons.TOO_MANY_PIXELS)
POINTS = Limit(20_000_000, reasons.TOO_MANY_POINTS)
TRIANGLES = Limit(20_000_000, reasons.TOO_MANY_TRIANGLES)
