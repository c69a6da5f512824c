"""A crab's size, weight and fatness, from its back photo or from calliper data."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from catchline.core.errors import InputError
from catchline.core.marks import Mark
from catchline.core.piece import Piece
from catchline.stations.crab import limits, text
from catchline.stations.crab.measure.options import InputOptions
from catchline.stations.crab.measure.panels import mark
from catchline.stations.crab.measure.traits import Measured, fatness_range, mm_per_px
from catchline.stations.crab.shell import Shell, measure_shell
from catchline.vision.images import Image


@dataclass
class Size:
    values: dict[str, Any] = field(default_factory=dict)
    measures: dict[str, Measured] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)
    marks: tuple[Mark, ...] = ()


def measure_size(piece: Piece, options: InputOptions, length_sigmas: float = 1.0) -> Size:
    """The fatness's range spans `length_sigmas` standard errors of the length each way."""
    size = _from_photo(piece, options.grey_error) if "back" in piece.arrays else Size()
    if "back" not in piece.arrays and "carapace_length_mm" in piece.facts:
        size.values["carapace_length_mm"] = float(piece.facts["carapace_length_mm"])
    if "weight_g" in piece.facts:
        weight_g = Measured.within(float(piece.facts["weight_g"]), options.weight_error_g)
        if not weight_g.value > 0:
            raise InputError(text.WEIGHT_NOT_POSITIVE(weight_g=weight_g.value))
        size.measures["weight_g"] = weight_g
        if length_mm := size.values.get("carapace_length_mm"):
            error_mm = size.values.get("carapace_length_error_mm", limits.CALLIPER_ERROR_MM)
            size.measures["fatness"], widest = (
                fatness_range(weight_g, Measured.within(length_mm, sigmas * error_mm))
                for sigmas in (length_sigmas, limits.IMPOSSIBLE_WEIGHT_SD)
            )
            size.doubts += fatness_doubts(size.values, weight_g.value, widest, options)
        elif not options.min_possible_weight_g <= weight_g.value <= options.max_possible_weight_g:
            low_g, high_g = options.min_possible_weight_g, options.max_possible_weight_g
            size.doubts.append(
                text.WEIGHT_IMPOSSIBLE(weight_g=weight_g.value, low_g=low_g, high_g=high_g)
            )
    size.values |= {name: measured.value for name, measured in size.measures.items()}
    size.doubts += _unit_doubts(size.values)
    return size


def _unit_doubts(values: dict[str, Any]) -> Iterator[str]:
    if "carapace_length_mm" not in values:
        return
    if (weight_g := values.get("weight_g", limits.MIN_WEIGHT_G)) < limits.MIN_WEIGHT_G:
        yield text.TOO_LIGHT(weight_g=weight_g)
    shortest_mm, longest_mm = limits.MIN_LENGTH_MM, limits.MAX_LENGTH_MM
    if not shortest_mm <= (length_mm := values["carapace_length_mm"]) <= longest_mm:
        yield text.LENGTH_IMPOSSIBLE(length_mm=length_mm, low_mm=shortest_mm, high_mm=longest_mm)


def _shell(photos: Mapping[str, Image]) -> Shell:
    return measure_shell(photos["back"])


def note_shell(piece: Piece) -> None:
    """Measures the back while it is decoded anyway, so that training need not read it again."""
    if "back" in piece.arrays:
        with suppress(InputError):
            piece.finding(_shell)


def _from_photo(piece: Piece, grey_error: float) -> Size:
    scale = mm_per_px(piece)
    shell = piece.finding(_shell)
    length_mm, error_mm = float(shell.length_px * scale), float(shell.length_error_px * scale)
    values: dict[str, Any] = {
        "carapace_length_mm": length_mm,
        "carapace_length_error_mm": error_mm,
        "carapace_width_mm": float(shell.width_px * scale),
        "shell_area_mm2": float(shell.area_px * scale**2),
        "background_grey": float(shell.background_grey),
    }
    if shell.rgb is not None:
        values["shell_rgb"] = [float(channel) for channel in shell.rgb]
    marks = (
        mark("outline", "shell", shell.outline),
        mark("curve", "length", shell.length_axis),
        mark("curve", "width", shell.width_axis),
    )
    measures = {"shell_grey": Measured.within(float(shell.grey), grey_error)}
    return Size(values, measures, list(shell.doubts), marks)


def fatness_doubts(
    sizes: Mapping[str, Any], weight_g: float, fatness: Measured, options: InputOptions
) -> list[str]:
    length_mm = sizes["carapace_length_mm"]
    widening = sizes.get("carapace_width_mm", 0) / length_mm / limits.MITTEN_WIDTH_OVER_LENGTH
    low, high = options.min_possible_fatness, options.max_possible_fatness * max(1, widening)
    if fatness.high >= low and fatness.low <= high:
        return []
    return [
        text.FATNESS_IMPOSSIBLE(
            weight_g=weight_g, length_mm=length_mm, fatness=fatness.value, low=low, high=high
        )
    ]


def reference_length_px(piece: Piece) -> float:
    """The shell's length in a photo of a crab of known size."""
    shell = measure_shell(piece.arrays["back"])
    if shell.doubts:
        raise InputError(f"{' '.join(shell.doubts)} A reference needs a clear photo: take another.")
    return float(shell.length_px)
