import numpy as np
import pytest

from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.line.setup.scans import Sizes, block_settings, plate_marks
from catchline.stations import STATIONS
from tests.line.setup.bench import BLOCK_MM, HOLES_MM, PITCH_MM, PLATE_MM, STEP_MM, scan_of

ROUGH = {"step_mm": 0.6, "pitch_mm": 0.35}
TRUE = {"step_mm": STEP_MM, "pitch_mm": PITCH_MM}


def settings_of(profiles, true=BLOCK_MM, count=None, **facts):
    piece = Piece({"profiles": profiles}, ROUGH | facts, encoder_count=count)
    return block_settings(piece, Sizes(*true))


@pytest.mark.parametrize("turn_deg", [0, 3, -12])
@pytest.mark.parametrize("sign", [1, -1], ids=["distances", "heights"])
def test_a_block_gives_both_scales_however_it_lies(turn_deg, sign):
    found = settings_of(sign * scan_of(BLOCK_MM, turn_deg=turn_deg))
    assert found == pytest.approx(TRUE, rel=0.003)


def test_an_encoder_and_a_files_heights_are_corrected_where_they_are_set():
    scan = scan_of(BLOCK_MM) * 1.1
    found = settings_of(scan, count=7, mm_per_count=0.06, z_scale_mm=0.011, stated_by_file=[])
    true = {"mm_per_count": 0.05, "pitch_mm": PITCH_MM, "z_scale_mm": 0.01}
    assert found == pytest.approx(true, rel=0.003)


@pytest.mark.parametrize(
    ("scan", "given", "code"),
    [
        (lambda: scan_of((60, 120, 20)), {"true": (120, 60, 20)}, "setup_block_crosswise"),
        (lambda: scan_of(BLOCK_MM), {"true": (60, 60, 20)}, "setup_block_too_square"),
        (lambda: scan_of((150, 60, 22)), {}, "setup_height_off"),
        (lambda: scan_of((150, 200, 20)), {}, "setup_no_block"),
        (lambda: scan_of((150, 60, 0)), {}, "setup_no_block"),
        (lambda: scan_of(BLOCK_MM) * np.nan, {}, "setup_no_belt"),
        (lambda: scan_of(BLOCK_MM), {"stated_by_file": ["step_mm"]}, "setup_stated_by_file"),
        (lambda: scan_of(BLOCK_MM), {"step_mm": None}, "setup_not_profiles"),
    ],
)
def test_what_cannot_give_a_scale_is_refused(scan, given, code):
    with pytest.raises(InputError) as refusal:
        settings_of(scan(), **given)
    assert refusal.value.reasons[0].code == code


def test_an_animal_is_no_block():
    for seed in range(3):
        piece = STATIONS["fish"].simulator.get()(np.random.default_rng(seed)).piece
        with pytest.raises(InputError, match="flat rectangle"):
            block_settings(piece, Sizes(*BLOCK_MM))


def test_marks_are_found_in_the_frame_of_the_knifes_map():
    facts = TRUE | {"edge_mm": 120.0, "first_point_mm": -80.0}
    marks_mm = plate_marks(Piece({"profiles": scan_of(PLATE_MM, HOLES_MM)}, facts))
    # The plate's middle is 230 mm from the first profile, less the part of a step drawn for it.
    assert marks_mm - marks_mm[2] == pytest.approx(np.subtract(HOLES_MM, HOLES_MM[2]), abs=0.15)
    assert marks_mm[2] == pytest.approx((230 - 120 + 5, 0), abs=0.5)
