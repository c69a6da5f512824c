"""A crab's size, weight and fatness, from its back photo or from calliper data."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from catchline.core.errors import InputError
from catchline.core.marks import Mark
from catchline.core.piece import Piece
from catchline.stations.crab.options import DefaultOptions
from catchline.stations.crab.panels import mark
from catchline.stations.crab.traits import Measured, fatness_range, mm_per_px

_CALLIPER_ERROR_MM = 0.05
# A weight is impossible only if this many standard errors of length cannot explain it.
_EXCUSE_SIGMAS = 2.5
_MITTEN_WIDTH_OVER_LENGTH = 1.1
# No crab in the trade lies outside these, but kilograms, centimetres and an inverted scale do.
_LEAST_WEIGHT_G = 3
_LENGTHS_MM = (15, 300)


@dataclass
class Body:
    values: dict[str, Any] = field(default_factory=dict)
    measures: dict[str, Measured] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)
    marks: tuple[Mark, ...] = ()


def measure_body(piece: Piece, options: DefaultOptions, length_sigmas: float = 1.0) -> Body:
    """The fatness's range spans `length_sigmas` standard errors of the length each way."""
    body = _from_photo(piece, options.grey_error) if "back" in piece.arrays else Body()
    if "back" not in piece.arrays and "carapace_length_mm" in piece.facts:
        body.values["carapace_length_mm"] = float(piece.facts["carapace_length_mm"])
    if "weight_g" in piece.facts:
        weight_g = Measured.within(float(piece.facts["weight_g"]), options.weight_error_g)
        if not weight_g.value > 0:
            raise InputError(
                f"weight_g should be above 0, but is {weight_g.value}. Check the scale."
            )
        body.measures["weight_g"] = weight_g
        if length_mm := body.values.get("carapace_length_mm"):
            error_mm = body.values.get("carapace_length_error_mm", _CALLIPER_ERROR_MM)
            body.measures["fatness"], widest = (
                fatness_range(weight_g, Measured.within(length_mm, sigmas * error_mm))
                for sigmas in (length_sigmas, _EXCUSE_SIGMAS)
            )
            body.doubts += _weight_doubts(body, widest, options)
    body.values |= {name: measured.value for name, measured in body.measures.items()}
    body.doubts += _unit_doubts(body.values)
    return body


def _unit_doubts(values: dict[str, Any]) -> Iterator[str]:
    if (weight_g := values.get("weight_g", _LEAST_WEIGHT_G)) < _LEAST_WEIGHT_G:
        yield f"A weight of {weight_g:g} g is too light for a crab. Give it in grams."
    shortest_mm, longest_mm = _LENGTHS_MM
    if not shortest_mm <= (length_mm := values.get("carapace_length_mm", longest_mm)) <= longest_mm:
        yield (
            f"A shell {length_mm:.1f} mm long is outside the {shortest_mm} to {longest_mm} mm of "
            "any crab in the trade. Check mm_per_px, or the length's unit."
        )


def _from_photo(piece: Piece, grey_error: float) -> Body:
    from catchline.stations.crab.shell import measure_shell

    scale = mm_per_px(piece)
    shell = measure_shell(piece.arrays["back"])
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
    return Body(values, measures, list(shell.doubts), marks)


def _weight_doubts(body: Body, fatness: Measured, options: DefaultOptions) -> list[str]:
    length_mm = body.values["carapace_length_mm"]
    # A shell that is wide for its length holds that much more crab.
    widening = body.values.get("carapace_width_mm", 0) / length_mm / _MITTEN_WIDTH_OVER_LENGTH
    low, high = options.min_possible_fatness, options.max_possible_fatness * max(1, widening)
    if fatness.high >= low and fatness.low <= high:
        return []
    return [
        f"A weight of {body.measures['weight_g'].value:g} g is impossible for a shell "
        f"{length_mm:.1f} mm long: its fatness would be {fatness.value:.1f}, outside {low:.0f} to "
        f"{high:.0f}. Check the weight, its unit and the length."
    ]


def reference_length_px(piece: Piece) -> float:
    """The shell's length in a photo of a crab of known size."""
    from catchline.stations.crab.shell import measure_shell

    shell = measure_shell(piece.arrays["back"])
    if shell.doubts:
        raise InputError(f"{' '.join(shell.doubts)} A reference needs a clear photo: take another.")
    return float(shell.length_px)
