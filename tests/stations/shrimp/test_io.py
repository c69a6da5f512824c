import numpy as np
import pytest
import soundfile

import catchline
from catchline.stations.shrimp.io import decode, encode
from tests.stations.shrimp.strokes import specimens


def test_a_stroke_survives_its_file(tmp_path):
    piece = specimens(60, 0)[0].piece
    cells = encode(piece, tmp_path, "one")
    read = decode({**cells, "file": tmp_path / cells["file"]})
    assert np.array_equal(read.arrays["stroke"], piece.arrays["stroke"])
    assert {**read.facts, "belt_mm_s": cells["belt_mm_s"]} == piece.facts


@pytest.fixture
def wav(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.random.default_rng(0).uniform(-0.5, 0.5, 500), 2000)
    return tmp_path / "a.wav"


def test_a_files_own_rate_is_used_unless_the_row_gives_the_unrounded_one(wav):
    assert catchline.read("shrimp", file=wav).facts["rate_hz"] == 2000
    assert catchline.read("shrimp", file=wav, rate_hz=2000.6).facts["rate_hz"] == 2000.6


def test_a_conflict_of_rates_names_both(wav):
    fault = catchline.read("shrimp", file=wav, rate_hz=1300).fault
    assert "1300" in fault
    assert "2000" in fault
