import numpy as np
import pytest

from catchline.core.errors import InputError
from catchline.core.model import Model
from catchline.core.piece import Piece
from catchline.formats.pictures import render
from catchline.stations.fish import FISH
from tests.stations.fish.scenes import TROUT, heights, inspect, piece_of, scanned


def test_features_are_the_fishs_own_sizes():
    features = FISH.features.get()(piece_of(scanned(heights(yaw_rad=2.8))))
    assert len(features) == 37
    assert features["groove_mm"] == pytest.approx(TROUT.head_mm, rel=0.06)
    assert features["width_40_mm"] == pytest.approx(TROUT.depth_mm, abs=3)
    assert features["ridge_35_mm"] == pytest.approx(TROUT.thickness_mm, abs=1)


def test_a_doubtful_fish_has_no_features():
    with pytest.raises(InputError, match="lie on another"):
        FISH.features.get()(piece_of(scanned(1.9 * heights())))


@pytest.mark.parametrize("noise_mm", [0.03, 0.12])
def test_the_sensors_noise_is_read_from_the_belt(noise_mm):
    profiles = 250 - heights() + np.random.default_rng(0).normal(0, noise_mm, heights().shape)
    assert inspect(profiles).values["height_noise_mm"] == pytest.approx(noise_mm, rel=0.1)
    assert "height_noise_mm" not in inspect(np.where(heights() > 0, profiles, np.nan)).values


@pytest.mark.parametrize(
    "piece",
    [
        piece_of(scanned(heights() + heights(across_mm=60))),
        Piece({"profiles": np.ones((3, 4000), np.uint16)}),
        piece_of(np.zeros((99, 99))),
        Piece({"points": np.random.default_rng(0).uniform(0, 300, (5000, 3))}),
        Piece({"points": np.ones((5, 3))}),
        Piece({"points": np.full((5, 3), np.nan)}),
    ],
)
def test_an_invalid_scan_is_shown_as_it_came(piece):
    verdict = Model(FISH).inspect(piece)
    assert verdict.status == "invalid"
    assert [panel.name for panel in verdict.panels] == ["profiles"]
    assert render(verdict).startswith(b"\x89PNG")
