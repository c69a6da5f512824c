"""The largest input that is read. Each is checked before the memory for it is spent."""

from dataclasses import dataclass

from catchline.core.errors import InputError


@dataclass(frozen=True)
class Limit:
    most: int
    what: str
    remedy: str

    def check(self, count: int) -> None:
        if count > self.most:
            raise InputError(
                f"It has {count:,} {self.what}, and the limit is {self.most:,}. {self.remedy}"
            )


FILE_BYTES = Limit(500_000_000, "bytes", "Save one animal a file.")
TEXT_BYTES = Limit(250_000_000, "bytes", "Save one animal a file, or use a binary format.")
UNPACKED_BYTES = Limit(250_000_000, "bytes once unpacked", "Save only what is needed.")
TEXT_LINES = Limit(10_000_000, "lines", "Save one animal a file, or use a binary format.")
TEXT_CELLS = Limit(40_000_000, "cells", "Save one animal a file, or use a binary format.")
LINE_CHARACTERS = Limit(2_000_000, "characters in one line", "Save one sample a line.")
OTHER_LINES = Limit(100_000, "lines or more above or below its table", "Save only the table.")
SHEET_BYTES = Limit(100_000_000, "bytes", "Split the sheet.")
SHEET_ROWS = Limit(200_000, "rows", "Split the sheet.")
# Excel may save all of its million rows, blank or not.
SHEET_LINES = Limit(1_100_000, "lines", f"Split it into sheets of {SHEET_ROWS.most:,} rows.")
SHEET_CELLS = Limit(10_000_000, "cells", "Delete stray cells and unused columns, or split it.")
SHEET_COLUMNS = Limit(16_384, "columns", "Save one animal a row.")
SAMPLES = Limit(10_000_000, "samples over all channels", "Save one stroke a file.")
LABELLED_SAMPLES = Limit(2_000_000, "labelled samples or stamped lines", "Save one stroke a file.")
CHANNELS = Limit(256, "channels", "Keep only the sensor's channels.")
PIXELS = Limit(80_000_000, "pixels", "Save it at a lower resolution.")
POINTS = Limit(20_000_000, "points", "Crop the scan to one animal, or thin it.")
TRIANGLES = Limit(20_000_000, "triangles", "Crop the mesh to one animal, or thin it.")
