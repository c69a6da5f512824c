import numpy as np
import pytest

from catchline.stations.fish.measure.fish import measure_sides
from catchline.stations.fish.paper.ridge import (
    RidgeOptions,
    kalman,
    measure_ridge,
    median_filter,
    remove_belt,
    ridge_at,
    ridge_line,
)
from tests.stations.fish.scenes import TROUT, heights, piece_of, scanned


def test_belt_removal_keeps_a_dip_inside_the_fish():
    sections = np.array([[0, 0.5, 9, 1, 8, 0], [0, 1, 0, 1, 0, 0]])
    assert remove_belt(sections, 2).astype(int).tolist() == [[0, 0, 1, 1, 1, 0], [0] * 6]


def test_kalman_by_hand():
    # With Q = R = P = 1 the gains are 2/3 and 5/8.
    assert kalman(np.array([[0.0, 3, 10]]), 1, 1, 1)[0] == pytest.approx([0, 2, 7])


def test_kalman_settles_to_the_riccati_gain():
    step = np.append(np.zeros(500), 1.0)[None]
    predicted = (1e-4 + np.sqrt(1e-8 + 4e-5)) / 2
    assert kalman(step, 1e-4, 0.1, 1)[0, -1] == pytest.approx(predicted / (predicted + 0.1))


def test_median_by_hand():
    assert median_filter(np.array([[1.0, 9, 2, 3, 8, 4]]), 2).tolist() == [[1, 2, 3, 4, 4, 4]]


def test_the_belt_never_drags_a_ridge_down():
    sections = np.zeros((2, 60))
    sections[0, 30:40] = 20
    assert ridge_line(sections, RidgeOptions()).tolist() == [20, 0]


@pytest.mark.parametrize("yaw_rad", [0.0, 2.8])
def test_the_ridge_is_at_millimetres_from_the_snout_and_0_past_the_tail(yaw_rad):
    fish = measure_sides(piece_of(scanned(heights(yaw_rad=yaw_rad))))[0]
    along_mm = np.arange(35, 400, 5, dtype=np.float32)
    heights_mm = ridge_at(measure_ridge(fish, RidgeOptions()), along_mm)
    body = along_mm < 0.8 * TROUT.length_mm
    assert heights_mm[body] == pytest.approx(TROUT.height_mm(along_mm, 0 * along_mm)[body], abs=1.5)
    assert not heights_mm[along_mm > TROUT.length_mm + 5].any()
