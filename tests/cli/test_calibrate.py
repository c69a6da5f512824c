import json

import cv2
import numpy as np
import pytest
from PIL import Image

from catchline.formats.images import write_image
from tests.stations.crab.crabs import specimens


@pytest.fixture
def calibrate(command, tmp_path):
    def run(photo, *words):
        write_image(tmp_path / "photo.png", photo)
        return command("calibrate", tmp_path / "photo.png", "--json", *words)

    return run


@pytest.fixture
def page(command, tmp_path):
    assert command("calibrate", "--write-board", tmp_path / "board.png").status == 0
    with Image.open(tmp_path / "board.png") as image:
        assert image.info["dpi"] == pytest.approx((254, 254), abs=0.1)
        return np.array(image.convert("L"))


def photograph(scene, turn_deg=17, tilt=0.0):
    """A scene of 0.1 mm pixels, at 0.25 mm a pixel."""
    small = cv2.resize(scene, None, fx=0.4, fy=0.4, interpolation=cv2.INTER_AREA)
    middle = np.array(small.shape[::-1]) / 2
    view = np.vstack([cv2.getRotationMatrix2D(middle, turn_deg, 1), (tilt, 0, 1)])
    view[:2, 2] += (800, 544) - middle
    photo = cv2.warpPerspective(small, view, (1600, 1088), borderValue=255)
    return (0.7 * photo + np.random.default_rng(0).normal(30, 3, photo.shape)).astype(np.uint8)


def scale_of(result):
    return json.loads(result.out)["mm_per_px"]


def test_the_written_board_gives_the_scale(calibrate, page):
    assert scale_of(calibrate(photograph(page))) == pytest.approx(0.25, rel=0.001)
    assert scale_of(calibrate(photograph(page), "--square-mm", 10)) == pytest.approx(
        0.125, rel=0.001
    )


def test_the_pdf_has_the_page_size(command, tmp_path):
    command("calibrate", "--write-board", tmp_path / "board.pdf")
    assert b"/MediaBox [ 0 0 790.8" in (tmp_path / "board.pdf").read_bytes()  # 279 mm, in points.


def test_a_tilted_board_is_refused(calibrate, page):
    result = calibrate(photograph(page, tilt=1e-4))
    assert result.status == 2
    assert "varies" in result.err


def scene(*boxes):
    blank = np.full((2000, 3000), 255, np.uint8)
    for left, top, width, height in boxes:
        blank[top : top + height, left : left + width] = 40
    return blank


@pytest.mark.parametrize("turn_deg", [0, 17, 45])
def test_a_card_and_a_coin(calibrate, turn_deg):
    card = photograph(scene((1000, 700, 856, 540)), turn_deg)
    coin = photograph(cv2.circle(scene(), (1500, 1000), 150, (40,), -1), turn_deg)
    assert scale_of(calibrate(card, "--object-mm", 85.6)) == pytest.approx(0.25, rel=0.004)
    assert scale_of(calibrate(coin, "--object-mm", 30)) == pytest.approx(0.25, rel=0.004)


@pytest.mark.parametrize(
    ("boxes", "words", "cause"),
    [
        ((), (), "No chessboard"),
        ((), ("--object-mm", 50), "No object"),
        (((300, 700, 500, 500), (1500, 700, 500, 500)), ("--object-mm", 50), "More than one"),
        (((1000, 700, 60, 60),), ("--object-mm", 6), "larger"),
        (((1000, 700, 900, 200), (1000, 700, 200, 900)), ("--object-mm", 90), "disc or rectangle"),
        ((), ("--object-mm", 0), "--object-mm"),
    ],
)
def test_a_bad_photo_names_its_fault(calibrate, boxes, words, cause):
    result = calibrate(photograph(scene(*boxes)), *words)
    assert result.status == 2
    assert cause in result.err


def test_a_reference_animal(calibrate):
    crab = specimens()[0]
    result = calibrate(crab.piece.arrays["back"], "--length-mm", crab.labels["carapace_length_mm"])
    assert scale_of(result) == pytest.approx(crab.piece.facts["mm_per_px"], rel=0.04)
