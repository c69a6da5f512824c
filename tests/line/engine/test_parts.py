import numpy as np
import pytest

from catchline.core.declaration.stream import Block
from catchline.devices.base import ExportedFile, Rows
from catchline.line.engine.parts import PartMaker
from tests.line.tags import TAG


def start_time(facts, arrival_s):
    """A piece in rows 205 to 214 of a stream that began at 10 s, at 100 rows a second."""
    rows, maker = np.zeros((400, 1)), PartMaker(0, "trace", TAG, {})
    rows[205:215] = 1
    readings = [
        Rows(Block(rows[first : first + 10], first), facts, arrival_s(10 + (first + 9) / 100))
        for first in range(0, 400, 10)
    ]
    (part,) = (part for reading in readings for part in maker.take(reading))
    return part.time_s


def test_a_piece_is_timed_by_its_first_row():
    assert start_time({}, lambda taken_s: taken_s) == pytest.approx(12.05)


def test_a_stall_in_reading_does_not_move_it():
    stalled = start_time({"rate_hz": 100}, lambda taken_s: 13 if 11.5 < taken_s < 13 else taken_s)
    assert stalled == pytest.approx(12.05)


def test_an_exported_file_is_read_by_the_station(tmp_path):
    (tmp_path / "scan.txt").write_text("4\n5\n")
    maker = PartMaker(0, "trace", TAG, {"rate_hz": 9.0})
    (part,) = maker.take(ExportedFile(tmp_path / "scan.txt", 3.0))
    assert (part.content.arrays["trace"].tolist(), part.content.facts) == ([4, 5], {"rate_hz": 9})
    (part,) = maker.take(ExportedFile(tmp_path / "gone.txt", 3.0, "It vanished."))
    assert part.content.fault == "It vanished."
