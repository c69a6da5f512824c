"""The daily check: what each sensor reads of a reference object, against what it should."""

from collections.abc import Mapping
from typing import TypedDict

import numpy as np

from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.devices.calibration import grey_of, object_length_px
from catchline.line.setup.scans import block_sizes
from catchline.line.setup.signals import edge_width_px, is_scan
from catchline.line.setup.state import LaneDescription

# How far each measure may be off: a share of its value, or the amount if that is more.
TOLERANCES = {
    "weight_g": (0.01, 0.2),
    "length_mm": (0.01, 0.3),
    "width_mm": (0.01, 0.3),
    "height_mm": (0.02, 0.3),
    "length_px": (0.01, 1.0),
    "mean_grey": (0.08, 3.0),
    "edge_width_px": (0.3, 0.5),
    "swing": (0.2, 0.0),
}


class Expected(TypedDict):
    expected: float
    tolerance: float


class Finding(Expected):
    """`key` is INPUT.MEASURE or INPUT.CHANNEL.MEASURE. The input `weight_g` is its own key."""

    key: str
    measured: float | None
    passed: bool


def needs_true_value(key: str) -> bool:
    """Grams and millimetres are never learned from the sensor, which may be off already."""
    return key.endswith(("_g", "_mm"))


def expectation(key: str, value: float, tolerance: float | None = None) -> Expected:
    share, least = TOLERANCES[key.rpartition(".")[2]]
    usual = float(f"{max(share * value, least):.2g}")
    return {"expected": value, "tolerance": tolerance or usual}


def own_tolerances(reference: Mapping[str, Expected]) -> dict[str, float]:
    """Those that someone has set. The others follow their values."""
    return {
        key: each["tolerance"]
        for key, each in reference.items()
        if each != expectation(key, each["expected"])
    }


def measure(name: str, piece: Piece, lane: LaneDescription) -> dict[str, float]:
    """What one input reads of the object. Raises InputError if it does not show one."""
    if piece.faults:
        raise InputError(*piece.faults)
    if lane.feeds[name] == "weight":
        return {name if name == "weight_g" else f"{name}.weight_g": float(piece.facts[name])}
    array = next(iter(piece.arrays.values()))
    if lane.feeds[name] == "photo":
        grey, length_px = grey_of(array), object_length_px(array)
        scale = name == lane.camera and piece.facts.get("mm_per_px")
        values = {"length_mm": length_px * scale} if scale else {"length_px": length_px}
        values |= {"mean_grey": float(grey.mean()), "edge_width_px": edge_width_px(grey)}
    elif is_scan(array) or "points" in piece.arrays:
        length_mm, width_mm, height_mm = block_sizes(piece)
        values = {"length_mm": length_mm, "width_mm": width_mm, "height_mm": height_mm}
    else:
        low, high = np.quantile(array.reshape(len(array), -1), (0.01, 0.99), axis=0)
        values = {f"#{number}.swing": float(each) for number, each in enumerate(high - low, 1)}
    return {f"{name}.{key}": float(f"{value:.5g}") for key, value in values.items()}


def judge(reference: Mapping[str, Expected], measured: Mapping[str, float]) -> list[Finding]:
    """What could not be measured fails."""
    return [
        {
            "key": key,
            "expected": each["expected"],
            "tolerance": each["tolerance"],
            "measured": measured.get(key),
            "passed": key in measured
            and abs(measured[key] - each["expected"]) <= each["tolerance"],
        }
        for key, each in reference.items()
    ]
