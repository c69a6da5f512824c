import numpy as np
import pytest

from catchline.core.piece import Piece
from catchline.line.setup.signals import signal_of
from tests.line.setup.bench import BLOCK_MM, board, disc, photo_of, scan_of


def aids(feed, array, **facts):
    signal = signal_of("input", feed, Piece({"input": array}, facts))
    return signal.figures, [reason.code for reason in signal.advice]


@pytest.mark.parametrize("scene", [board, disc])
def test_edge_width_follows_blur_and_not_light(scene):
    def width_px(**look):
        return aids("photo", photo_of(scene(), **look))[0]["edge_width_px"]

    widths_px = [width_px(blur_px=blur_px) for blur_px in (0.5, 1, 2, 4)]
    assert np.diff(widths_px).min() > 0.3
    assert width_px(blur_px=1, light=0.5) == pytest.approx(widths_px[1], rel=0.05)


@pytest.mark.parametrize(
    ("look", "codes"),
    [
        ({}, []),
        ({"light": 1.3}, ["aid_too_bright"]),
        ({"light": 0.3}, ["aid_too_dark"]),
        ({"blur_px": 4}, ["aid_blurred"]),
    ],
)
def test_a_photos_advice(look, codes):
    assert aids("photo", photo_of(board(), **look))[1] == codes


@pytest.mark.parametrize(
    ("gain", "codes"),
    [(400, []), (60, ["aid_gain_low"]), (900, ["aid_gain_high"]), (0, ["aid_flat_channel"])],
)
def test_a_waveforms_gain(gain, codes):
    samples = (512 + gain * np.sin(np.arange(500) / 5)).clip(0, 1023)[:, None]
    figures, found = aids("stream", samples, full_scale=[0, 1023])
    assert found == codes
    assert figures["#1.range_share"] == pytest.approx(min(gain / 511, 1), abs=0.02)


def test_a_scans_missing_points_and_noise():
    scan = scan_of(BLOCK_MM)
    figures, codes = aids("stream", scan)
    assert (figures["noise_mm"], codes) == (pytest.approx(0.05, rel=0.1), [])
    scan += np.random.default_rng(0).normal(0, 0.3, scan.shape).astype(np.float32)
    scan[:, :80] = 0
    figures, codes = aids("stream", scan)
    assert figures["missing_share"] == pytest.approx(0.21, abs=0.01)
    assert codes == ["aid_points_missing", "aid_heights_noisy"]
