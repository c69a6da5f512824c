import numpy as np
import pytest

from catchline.core.errors import InputError
from catchline.line.engine.knife import Knife

SHIFTED = {"x": (1, 0, 500), "y": (0, 1, -100)}
MIRRORED = {"x": (-1, 0, 500), "y": (0, 1, -100)}
PATH_MM = [[70, 60], [80, 100], [84, 140]]


def test_a_files_origin_moves_nothing():
    knife, moved_mm = Knife(**SHIFTED), np.add(PATH_MM, (-150, -51.2))
    cut = knife.plan(PATH_MM, True, {})
    assert cut.points_mm == ((570, -40), (580, 0), (584, 40))
    assert knife.plan(moved_mm, True, {"origin_mm": [-150, -51.2]}) == cut
    assert knife.plan(np.add(PATH_MM, (0, 9)), True, {"first_point_mm": -9}) == cut
    knife = Knife(**SHIFTED, cloud_origin_mm=(-150, -51.2))
    assert knife.plan(np.column_stack([moved_mm, [0, 30, 0]]), True, {}) == cut


@pytest.mark.parametrize(
    ("keys", "path_mm", "head_first", "code"),
    [
        ({}, [[20, 95], [180, 105]], True, "cut_too_slanted"),
        ({"blade": "guillotine"}, [[20, 95], [180, 105]], True, "cut_too_slanted"),
        ({"max_slant_deg": 5}, PATH_MM, True, "cut_too_slanted"),
        ({}, PATH_MM, False, "lies_tail_first"),
        ({"feed": "tail-first"}, PATH_MM, True, "lies_head_first"),
        ({}, [[-80, 60], [-80, 140]], True, "cut_out_of_reach"),
        ({"reach_x_mm": (500, 582)}, PATH_MM, True, "cut_out_of_reach"),
        ({"reach_y_mm": (-30, 90)}, PATH_MM, True, "cut_out_of_reach"),
        ({}, [[70, 60, 0], [80, 140, 0]], True, "cloud_has_no_origin"),
        ({}, (), True, "cut_missing"),
    ],
)
def test_what_the_knife_must_not_cut_is_refused(keys, path_mm, head_first, code):
    with pytest.raises(InputError) as raised:
        Knife(**SHIFTED, **keys).plan(path_mm, head_first, {})
    assert [reason.code for reason in raised.value.reasons] == [code]


@pytest.mark.parametrize(
    ("frame", "head_first", "position_mm"),
    [(SHIFTED, True, 584), (SHIFTED, False, 570), (MIRRORED, True, 416), (MIRRORED, False, 430)],
)
def test_a_guillotine_cuts_square_and_nowhere_nearer_the_head(frame, head_first, position_mm):
    cut = Knife(**frame, blade="guillotine", feed="either").plan(PATH_MM, head_first, {})
    assert (cut.position_mm, cut.slant_deg) == (position_mm, 0)
