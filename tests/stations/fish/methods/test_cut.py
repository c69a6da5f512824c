import numpy as np
import pytest

from catchline.core.model import Model
from catchline.core.verdict import Status, Verdict
from catchline.stations.fish import FISH
from catchline.stations.fish.methods.cut import yield_scores
from catchline.stations.fish.methods.margins import Margins
from tests.stations.fish.scenes import TROUT, heights, inspect, piece_of, scanned


@pytest.mark.parametrize("yaw_rad", [0.3, np.pi - 0.2])
def test_the_path_is_in_the_scans_coordinates(yaw_rad):
    piece = piece_of(scanned(heights(yaw_rad=yaw_rad)), origin_mm=[1000, -50])
    values = Model(FISH).inspect(piece).values
    axis = np.array([np.cos(yaw_rad), np.sin(yaw_rad)])
    snout = np.array([1200, 100]) - TROUT.length_mm / 2 * axis
    path = np.array(values["cut_path_mm"])
    assert values["snout_mm"] == pytest.approx(snout, abs=1.5)
    assert (path - snout) @ axis == pytest.approx(values["cut_mm"], abs=1.5)
    assert (np.diff(path[:, 1]) > 0).all()
    assert values["head_first"] == (axis[0] > 0)
    assert values["cut_angle_deg"] == pytest.approx(-np.degrees(np.arctan(np.tan(yaw_rad))), abs=2)
    # Both ends are off the fish.
    rows, columns = np.rint((path[[0, -1]] - (1000, -50)) / 0.6).astype(int).T
    assert not heights(yaw_rad=yaw_rad)[rows, columns].any()


def test_shaped_cuts_save_meat_and_stay_behind_the_edge():
    profiles, given_away_g = scanned(heights()), []
    for cut in ("straight", "slanted", "contour"):
        verdict = inspect(profiles, cut=cut)
        marks = {mark.label: mark for mark in verdict.panels[1].marks}
        assert (marks["cut"].x[1:-1] - marks["groove"].x > 2).all()
        given_away_g.append(verdict.values["give_away_g"])
    assert given_away_g[0] >= given_away_g[1] > given_away_g[2] > 0


def test_less_risk_cuts_later():
    profiles = scanned(heights())
    bold, usual, timid = (inspect(profiles, risk=risk).values for risk in (0.5, 0.01, 1e-4))
    assert bold["cut_mm"] == bold["head_mm"]
    assert usual["head_high_mm"] < usual["cut_mm"] < timid["cut_mm"]
    assert bold["give_away_g"] < usual["give_away_g"] < timid["give_away_g"]


def test_the_panel_starts_at_the_snout():
    piece = piece_of(scanned(heights(yaw_rad=2.5)))
    _, panel = Model(FISH).inspect(piece).panels
    x_mm = np.linspace(*panel.extent[:2], panel.pixels().shape[1])
    on_fish_mm = x_mm[(panel.pixels() > 1).any(axis=0)]
    assert on_fish_mm[[0, -1]] == pytest.approx([0, TROUT.length_mm], abs=4)


def test_yield():
    verdict = Verdict(Status.OK, values={"cut_mm": 55.0, "meat_g_per_mm": 2.0})
    assert list(yield_scores({"head_mm": 52.0}, verdict).values()) == [0, 3, 6]
    assert list(yield_scores({"head_mm": 56.0}, verdict).values()) == [1, 0, 0]
    assert yield_scores({"head_mm": 56.0}, Verdict(Status.INVALID)) == {}


def test_a_small_models_margin_does_not_depend_on_odd_and_even():
    errors = np.resize([0.5, -0.5], 18)
    knives = [Margins.from_standard_errors(errors[:count], 0.01).knife for count in range(3, 19)]
    assert (np.diff(knives) < 0).all()
    assert np.diff(knives).min() > -0.15


@pytest.mark.parametrize("count", [5, 40, 200])
def test_margins_keep_their_promises(count):
    rng = np.random.default_rng(0)
    margins = [Margins.from_errors(rng.normal(size=count), 0.01) for _ in range(1500)]
    fresh = rng.normal(size=(200, len(margins)))
    assert 0.94 < (np.abs(fresh) < [margin.half_width for margin in margins]).mean() < 0.96
    assert 0.003 < (fresh > [margin.knife for margin in margins]).mean() < 0.013
