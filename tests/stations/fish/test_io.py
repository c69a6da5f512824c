import cv2
import numpy as np
import pytest

from catchline.core.columns import Row
from catchline.core.model import Model
from catchline.core.piece import Piece
from catchline.stations.fish import FISH
from catchline.stations.fish.io import encode
from catchline.stations.fish.simulator import simulate


@pytest.fixture(scope="module")
def piece():
    return simulate(np.random.default_rng(0)).piece


def read_back(piece, folder):
    cells = encode(piece, folder, "one")
    return FISH.read(Row("1", {**cells, "file": folder / cells["file"]}))


def test_profiles_come_back_the_same(piece, tmp_path):
    assert Model(FISH).inspect(read_back(piece, tmp_path)) == Model(FISH).inspect(piece)


def test_a_cloud_comes_back_the_same(tmp_path):
    points = np.random.default_rng(0).uniform(0, 300, (500, 3))
    back = read_back(Piece({"points": points}), tmp_path)
    assert back.arrays["points"] == pytest.approx(points, abs=1e-3)


def test_a_16_bit_image_needs_its_height_scale(piece, tmp_path):
    levels = np.nan_to_num(piece.arrays["profiles"] / 0.005).round().astype(np.uint16)
    cv2.imwrite(str(tmp_path / "scan.png"), levels)
    cells = {"file": tmp_path / "scan.png", **piece.facts}
    assert "z_scale_mm" in FISH.read(Row("1", cells)).fault
    verdict = Model(FISH).inspect(FISH.read(Row("1", {**cells, "z_scale_mm": 0.005})))
    expected_mm = Model(FISH).inspect(piece).values["head_mm"]
    assert verdict.values["head_mm"] == pytest.approx(expected_mm, abs=0.2)
