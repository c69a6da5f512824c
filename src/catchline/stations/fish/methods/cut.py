"""The knife's path, and the verdict that every method gives."""

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import Field, PositiveFloat, field_validator

from catchline.core.marks import Mark
from catchline.core.method import Options, State
from catchline.core.verdict import Verdict
from catchline.learn.arrays import Floats
from catchline.stations.fish.measure.fish import MeasuredFish
from catchline.stations.fish.measure.groove import Edge
from catchline.stations.fish.measure.panels import belt_panel, fish_panel
from catchline.stations.fish.measure.tail import find_tail_cut
from catchline.stations.fish.methods.margins import Margins
from catchline.stations.fish.methods.weight import MEAT_G_PER_ML, WeightLaw

# The path's points, in half widths of the body. It runs past the body on each side.
_ACROSS_SHARES = np.linspace(-1.15, 1.15, 9)
# Each point's share of an elliptical section.
_MEAT_SHARES = np.sqrt(np.maximum(1 - _ACROSS_SHARES**2, 0))
_MEAT_SHARES /= _MEAT_SHARES.sum()
# The edge is least certain far from its apex, so the knife follows only this much of its curve.
_FOLLOWED_SHARE = 0.6
# How far a usual edge has swept forward at the outline, as a share of the head.
_USUAL_SWEEP = 0.2


class CutOptions(Options):
    risk: float = Field(
        default=0.01, ge=1e-6, le=0.5, description="Accepted chance of cutting into the gill cover"
    )
    cut: Literal["straight", "slanted", "contour"] = Field(
        default="straight", description="The shape of the knife's path"
    )
    size_limits_g: tuple[PositiveFloat, ...] = Field(
        default=(100, 200, 300, 400, 600, 800, 1000, 1500, 2000, 3000, 4000, 5000),
        max_length=98,
        description="The least weight of size class 2, 3 and so on. A lighter fish is class 1",
    )

    @field_validator("size_limits_g")
    @classmethod
    def _rise(cls, limits_g: tuple[float, ...]) -> tuple[float, ...]:
        if list(limits_g) != sorted(set(limits_g)):
            raise ValueError("should rise, from the lightest to the heaviest")
        return limits_g


def size_classes(state: State, options: CutOptions) -> dict[str, list[str]]:
    return {"size_class": [str(index + 1) for index in range(len(options.size_limits_g) + 1)]}


class Estimate(NamedTuple):
    head_mm: float
    # What one unit of the margins is worth for this fish.
    unit_mm: float = 1.0
    # Without a traced edge, only a straight cut is safe.
    edge: Edge | None = None


def plan_cut(
    fish: MeasuredFish,
    estimate: Estimate,
    margins: Margins,
    options: CutOptions,
    doubts: Sequence[str] = (),
    further_values: Mapping[str, float] | None = None,
    weight_law: WeightLaw | None = None,
) -> Verdict:
    sections, head_mm, edge = fish.sections, estimate.head_mm, estimate.edge
    low_mm, high_mm = (head_mm + side * margins.half_width * estimate.unit_mm for side in (-1, 1))
    cut_mm = head_mm + margins.knife * estimate.unit_mm
    centre_mm, width_mm, cut_area_mm2 = (
        float(np.interp(cut_mm, sections.along_mm, values))
        for values in (sections.centre_mm, sections.width_mm, sections.area_mm2)
    )
    half_mm = max(width_mm / 2, 1.0)
    across_sign = 1 if fish.axes[1] @ fish.scan.to_scan[1, :2] >= 0 else -1
    across_mm = centre_mm + across_sign * half_mm * _ACROSS_SHARES
    lead_mm = edge.lead_mm(across_mm) if edge else _USUAL_SWEEP * head_mm * _ACROSS_SHARES**2
    along_mm = np.full(len(_ACROSS_SHARES), cut_mm)
    if edge and options.cut != "straight":
        along_mm -= _knife_lead_mm(edge, across_mm, half_mm, options.cut)
    *path, snout_mm = (
        fish.scan_points_mm([*along_mm.tolist(), 0], [*across_mm.tolist(), 0]).round(2).tolist()
    )
    meat_g_per_mm = MEAT_G_PER_ML / 1000 * cut_area_mm2
    tail = find_tail_cut(sections)
    tail_mm = tail.from_snout_mm if tail else math.inf
    head_ml, to_tail_ml, volume_ml = sections.volumes_ml(cut_mm, tail_mm)
    weight_g = (weight_law or WeightLaw()).weight_g(volume_ml)
    g_per_ml = weight_g / volume_ml if volume_ml else 0.0
    measures = {
        "head_mm": head_mm,
        "head_low_mm": low_mm,
        "head_high_mm": high_mm,
        "length_mm": fish.length_mm,
        "width_mm": sections.max_width_mm,
        "thickness_mm": sections.top_mm,
        "volume_ml": volume_ml,
        "weight_g": weight_g,
        "headed_g": g_per_ml * (volume_ml - head_ml),
        "cut_mm": cut_mm,
        "cut_angle_deg": math.degrees(
            math.atan2(path[-1][0] - path[0][0], path[-1][1] - path[0][1])
        ),
        "give_away_g": meat_g_per_mm * max(_MEAT_SHARES @ (along_mm - head_mm + lead_mm), 0),
        "meat_g_per_mm": meat_g_per_mm,
        "missing_share": fish.missing_share,
        **(further_values or {}),
    }
    if tail:
        measures |= {"tail_mm": tail_mm, "trunk_g": g_per_ml * (to_tail_ml - head_ml)}
    values: dict[str, Any] = {name: round(float(value), 2) for name, value in measures.items()}
    values["size_class"] = bisect_right(options.size_limits_g, values["weight_g"]) + 1
    if (noise_mm := fish.height_noise_mm) is not None:
        values["height_noise_mm"] = round(noise_mm, 3)
    values["cut_path_mm"], values["snout_mm"] = path, snout_mm
    values["head_first"] = bool(fish.axes[0] @ fish.scan.to_scan[0, :2] > 0)

    cuts = [Mark("curve", "cut", along_mm, across_mm)]
    if tail:
        points_mm = fish.scan_points_mm(
            tail.along_mm[::across_sign].tolist(), tail.across_mm[::across_sign].tolist()
        )
        values["tail_path_mm"] = points_mm.round(2).tolist()
        cuts.append(Mark("curve", "tail cut", *tail))

    trunk = sections.along_mm < 0.8 * fish.length_mm
    marks = [
        Mark("span", "95% interval", (low_mm, high_mm)),
        Mark("rule", "head", (head_mm,)),
        *cuts,
        Mark("curve", "ridge", sections.along_mm[trunk], sections.ridge_across_mm[trunk]),
    ]
    if edge:
        marks.append(Mark("curve", "groove", edge.apex_mm - lead_mm[1:-1], across_mm[1:-1]))
    panels = belt_panel(fish, cuts), fish_panel(fish, tuple(marks))
    return Verdict.judged(values, [*dict.fromkeys([*fish.doubts, *doubts])], panels)


def _knife_lead_mm(edge: Edge, across_mm: Floats, half_mm: float, cut: str) -> Floats:
    """How far ahead of a straight cut the knife may run, and stay as clear of the edge."""
    # The edge bulges towards the tail, so each of its tangents lies wholly behind it.
    middle_mm = across_mm[len(across_mm) // 2]
    followed_mm = 0.7 * half_mm if cut == "contour" else 0.0
    tangent_at_mm = np.clip(across_mm, middle_mm - followed_mm, middle_mm + followed_mm)
    slope = 2 * edge.bend * (tangent_at_mm - edge.apex_across_mm)
    return _FOLLOWED_SHARE * (edge.lead_mm(tangent_at_mm) + slope * (across_mm - tangent_at_mm))


def yield_scores(labels: Mapping[str, Any], verdict: Verdict) -> dict[str, float]:
    """Judged at the gill cover's rearmost point, which is all that a label says of its edge."""
    if "head_mm" not in labels or "cut_mm" not in verdict.values:
        return {}
    late_mm = verdict.values["cut_mm"] - labels["head_mm"]
    return {
        "gill_cut_share": float(late_mm < 0),
        "given_away_mm": max(late_mm, 0.0),
        "given_away_g": max(late_mm, 0.0) * verdict.values["meat_g_per_mm"],
    }
