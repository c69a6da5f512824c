"""A sensor's live signal, with figures and advice for focus, exposure, gain and missing points."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.core.declaration.plc_mapping import Feed
from catchline.core.marks import Mark, Panel
from catchline.core.piece import Piece
from catchline.core.reasons import Reason
from catchline.devices.calibration import grey_of
from catchline.line.setup import reasons
from catchline.line.setup.scans import heights_of, scan_panel

# When advice is given. These guide a person, and decide nothing about a piece.
WHITE_GREY, MAX_WHITE_SHARE, MIN_BRIGHTEST_GREY, MAX_EDGE_PX = 250, 0.02, 90, 8.0
RANGE_SHARES = (0.3, 0.95)
MAX_MISSING_SHARE, MAX_NOISE_MM = 0.05, 0.1
_MAX_CHANNELS = 16


@dataclass(frozen=True)
class Signal:
    panels: tuple[Panel, ...] = ()
    figures: dict[str, float] = field(default_factory=dict)
    advice: tuple[Reason, ...] = ()


def is_scan(rows: NDArray[Any]) -> bool:
    """Profiles, as against a waveform's few channels."""
    return rows.ndim == 2 and rows.shape[1] > _MAX_CHANNELS


def signal_of(name: str, feed: Feed, piece: Piece, *, is_stream: bool = False) -> Signal:
    """`is_stream`: the piece is the stream's last stretch, which may hold nothing but belt."""
    array = next(iter(piece.arrays.values()), None)
    if feed == "weight" and name in piece.facts:
        signal = Signal(figures={"weight_g": piece.facts[name]})
    elif array is None or len(array) < 2:
        signal = Signal()
    elif feed == "photo":
        signal = _photo(array)
    elif is_scan(array):
        signal = _scan(piece, is_stream)
    elif "points" in piece.arrays:
        seen = array[:: len(array) // 2000 + 1]
        mark = Mark("points", "", seen[:, 0], seen[:, 1])
        signal = Signal((Panel("scan", "x", "y", (mark,)),), {"point_count": len(array)})
    else:
        signal = _waveform(array, piece.facts, is_stream)
    return Signal(signal.panels, signal.figures, (*piece.faults, *signal.advice))


def edge_width_px(grey: NDArray[Any]) -> float:
    """The photo's contrast over its steepest slopes. Blur raises it, and brightness does not."""
    darkest, brightest = np.quantile(_smooth(grey)[::2, ::2], (0.001, 0.999))
    return float((brightest - darkest) / max(np.quantile(_slopes(grey)[::2, ::2], 0.999), 1e-3))


def _smooth(grey: NDArray[Any]) -> NDArray[Any]:
    return cv2.GaussianBlur(grey.astype(np.float32), (3, 3), 0)


def _slopes(grey: NDArray[Any]) -> NDArray[Any]:
    smooth = _smooth(grey)
    return cv2.magnitude(*(cv2.Sobel(smooth, -1, dx, 1 - dx, scale=1 / 8) for dx in (0, 1)))


def _photo(photo: NDArray[np.uint8]) -> Signal:
    grey = grey_of(photo)
    shares = np.bincount(grey.ravel(), minlength=256) / grey.size
    white_share = float(shares[WHITE_GREY:].sum())
    brightest = float(np.searchsorted(shares.cumsum(), 0.99))
    width_px = edge_width_px(grey)
    advice = [
        white_share > MAX_WHITE_SHARE and reasons.TOO_BRIGHT(share=white_share),
        brightest < MIN_BRIGHTEST_GREY and reasons.TOO_DARK(grey=brightest),
        width_px > MAX_EDGE_PX and reasons.BLURRED(width_px=width_px),
    ]
    row, column = np.unravel_index(_slopes(grey).argmax(), grey.shape)
    detail = photo[max(row - 30, 0) :, max(column - 40, 0) :][:60, :80]
    histogram = Mark("curve", "", np.arange(256), 100 * shares)
    return Signal(
        (
            Panel("photo", "", "", image=photo),
            Panel("detail", "", "", image=detail),
            Panel("histogram", "grey", "%", (histogram,)),
        ),
        {"edge_width_px": width_px, "brightest_grey": brightest, "white_share": white_share},
        tuple(each for each in advice if each),
    )


def _waveform(samples: NDArray[Any], facts: Mapping[str, Any], is_stream: bool) -> Signal:
    channels = samples.reshape(len(samples), -1).T.astype(float)
    names = facts.get("channel_names") or [f"#{n}" for n in range(1, len(channels) + 1)]
    rate_hz = facts.get("rate_hz")
    x = np.arange(len(samples)) / (rate_hz or 1)
    marks, figures, advice = [], {}, []
    for name, channel in zip(names, channels, strict=False):
        marks.append(Mark("curve", name, x, channel))
        if not np.ptp(channel):
            advice.append(reasons.FLAT_CHANNEL(channel=name))
        if not facts.get("full_scale"):
            figures[f"{name}.swing"] = float(np.ptp(channel))
            continue
        figures[f"{name}.range_share"] = share = _range_share(channel, *facts["full_scale"])
        if np.ptp(channel) and share > RANGE_SHARES[1]:
            advice.append(reasons.GAIN_HIGH(channel=name, share=share))
        elif np.ptp(channel) and share < RANGE_SHARES[0] and not is_stream:
            advice.append(reasons.GAIN_LOW(channel=name, share=share))
    panel = Panel("waveform", "time_s" if rate_hz else "", "", tuple(marks))
    return Signal((panel,), figures, tuple(advice))


def _range_share(channel: NDArray[Any], low: float, high: float) -> float:
    """How far it gets from its usual level towards the end of the range that it comes nearest."""
    level = float(np.median(channel))
    if not low < level < high:
        return 1.0
    up, down = (channel.max() - level) / (high - level), (level - channel.min()) / (level - low)
    return float(max(up, down))


def _scan(piece: Piece, is_stream: bool) -> Signal:
    z_mm = heights_of(piece)
    missing_share = float(np.isnan(z_mm).mean())
    bends = np.abs(np.diff(z_mm, 2, axis=1))
    bends = bends[~np.isnan(bends)]
    figures, advice = {"missing_share": missing_share}, []
    if missing_share > MAX_MISSING_SHARE:
        advice.append(reasons.POINTS_MISSING(share=missing_share))
    if bends.size:
        # A second difference has six times the noise's variance. The median ignores edges.
        figures["noise_mm"] = noise_mm = 1.4826 * float(np.median(bends)) / 6**0.5
        if noise_mm > MAX_NOISE_MM:
            advice.append(reasons.HEIGHTS_NOISY(noise_mm=noise_mm))
    if not is_stream:
        return Signal((scan_panel(piece),), figures, tuple(advice))
    pitch_mm = piece.facts.get("pitch_mm")
    mark = Mark("curve", "", np.arange(z_mm.shape[1]) * (pitch_mm or 1), z_mm[-1])
    panel = Panel("profile", "across_mm" if pitch_mm else "", "z_mm", (mark,))
    return Signal((panel,), figures, tuple(advice))
