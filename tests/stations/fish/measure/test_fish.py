import subprocess
import sys

import numpy as np
import pytest

from catchline.core.model import Model
from catchline.core.piece import Piece
from catchline.stations.fish import FISH
from tests.stations.fish import scenes
from tests.stations.fish.scenes import CELL_MM, TROUT, heights, inspect, piece_of, row_at, scanned


def assert_measured(verdict, scale=1.0):
    assert verdict.status == "ok", verdict.reason
    assert verdict.values["head_mm"] / scale == pytest.approx(TROUT.head_mm, abs=2)
    assert verdict.values["length_mm"] / scale == pytest.approx(TROUT.length_mm, rel=0.045)


@pytest.mark.parametrize("yaw_rad", [0, 0.7, np.pi / 2, np.pi, 4.0])
@pytest.mark.parametrize(("bend", "left_side_up"), [(0, True), (0.08, False)])
def test_any_pose(yaw_rad, bend, left_side_up):
    assert_measured(
        inspect(scanned(heights(yaw_rad=yaw_rad, bend=bend, left_side_up=left_side_up)))
    )


def test_size_is_measured():
    values = inspect(scanned(heights(yaw_rad=0.3))).values
    assert values["width_mm"] == pytest.approx(TROUT.depth_mm, abs=3)
    assert values["thickness_mm"] == pytest.approx(TROUT.thickness_mm, abs=0.6)
    # The solid is an ellipse in section, so it fills pi/4 of its box where it rests on the belt.
    under_skin_ml = heights().sum() * CELL_MM**2 / 1000
    assert 0.7 < values["volume_ml"] / under_skin_ml < 0.9


@pytest.mark.parametrize("scale", [0.5, 3.0])
def test_any_size(scale):
    piece = piece_of(scanned(scale * heights()), scale * CELL_MM)
    assert_measured(Model(FISH).inspect(piece), scale)


@pytest.mark.parametrize("as_height", [False, True])
@pytest.mark.parametrize("belt", ["seen", np.nan, 0.0])
def test_height_or_distance_with_or_without_belt(as_height, belt):
    profiles = 250 - scanned(heights()) if as_height else scanned(heights())
    if belt != "seen":
        profiles[heights() == 0] = belt
    assert_measured(inspect(profiles))


def test_a_jolt_of_the_belt_is_no_groove():
    profiles = scanned(heights())
    profiles[row_at(1.4 * TROUT.head_mm) : row_at(1.5 * TROUT.head_mm)] += 0.8
    assert_measured(inspect(profiles))


def test_rails_a_neighbours_end_and_a_hole_in_the_flank_are_ignored():
    profiles = scanned(heights() + heights(600))
    profiles[:, :15] -= 60
    profiles[row_at(130) : row_at(150), 235:265] = np.nan
    assert_measured(inspect(profiles))


def cloud_of(profiles):
    x, y = np.meshgrid(scenes.ALONG_MM, scenes.ACROSS_MM, indexing="ij")
    return np.dstack([x, y, profiles])[50:620, 150:350]


@pytest.mark.parametrize("rows", [1, 3])
def test_a_profilers_cloud_gives_a_path_on_the_skin(rows):
    profiles = scanned(heights())
    profiles[row_at(70) : row_at(76)] += 0.8
    verdict = Model(FISH).inspect(Piece({"points": cloud_of(profiles)[::rows].reshape(-1, 3)}))
    assert_measured(verdict)
    x, y, z = verdict.values["cut_path_mm"][4]
    assert (x, y) == pytest.approx((scenes.SNOUT_MM + verdict.values["cut_mm"], 150), abs=2)
    assert z == pytest.approx(profiles[round(x / CELL_MM), round(y / CELL_MM)], abs=1)


@pytest.mark.parametrize("way_up", [1, -1])
def test_a_long_empty_belt_and_far_strays_change_nothing(way_up):
    rng = np.random.default_rng(0)
    fish = cloud_of(heights()).reshape(-1, 3)
    belt = rng.uniform((372, 90, 0), (6000, 210, 0), (250_000, 3))
    points = np.vstack([fish, belt, rng.normal(0, 1e7, (50, 3))])
    points[:, 2] = 250 + way_up * points[:, 2] + rng.normal(0, 0.05, len(points))
    assert_measured(Model(FISH).inspect(Piece({"points": points})))


@pytest.mark.parametrize("radius_mm", [1e6, 300])
def test_a_curled_fish_scanned_all_round_with_its_fins_out(radius_mm):
    rng = np.random.default_rng(0)
    along, dorsal = np.float32(rng.uniform((0, -45), (TROUT.length_mm, 45), (150_000, 2)).T)
    top_mm = TROUT.height_mm(along, dorsal)
    ridge_mm = TROUT.height_mm(along, 0 * dorsal)
    out_mm = top_mm - np.where(along < 95, TROUT.thickness_mm, ridge_mm) / 2
    side = np.column_stack([along, dorsal, np.maximum(out_mm, 0)])[top_mm > 0]
    fin = np.column_stack([np.full(800, 70), rng.uniform((-14, 12), (-4, 45), (800, 2))])
    side = np.vstack([side, fin])

    def curled(points):
        x, y, z = np.transpose(points)
        angle, reach = (x - 100) / radius_mm, radius_mm - z
        return np.column_stack([reach * np.sin(angle), y, radius_mm - reach * np.cos(angle)])

    verdict = Model(FISH).inspect(Piece({"points": curled(np.vstack([side, side * (1, 1, -1)]))}))
    assert_measured(verdict)
    on_skin = curled([(verdict.values["cut_mm"], 0, way * 13) for way in (-1, 1)])
    assert np.linalg.norm(on_skin - verdict.values["cut_path_mm"][4], axis=1).min() < 3


def test_a_cloud_in_centimetres_is_refused_until_its_unit_is_given():
    arrays = {"points": cloud_of(scanned(heights())).reshape(-1, 3) / 10}
    refused = Model(FISH).inspect(Piece(arrays))
    assert refused.status == "invalid"
    assert "mm_per_unit" in refused.reason
    assert_measured(Model(FISH).inspect(Piece(arrays, {"mm_per_unit": 10})))


def test_a_decision_imports_nothing_heavy():
    script = (
        "import sys, numpy; from catchline.core.model import Model;"
        "from catchline.stations.fish import FISH, simulator;"
        "Model(FISH).inspect(simulator.simulate(numpy.random.default_rng(0)).piece);"
        "assert not {'sklearn', 'scipy', 'pandas', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
