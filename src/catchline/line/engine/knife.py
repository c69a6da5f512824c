"""From a verdict's cut to the knife's: its calibration, an affine map in mm, and its limits."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import AfterValidator, Field, model_validator

from catchline.core.errors import InputError
from catchline.devices.config import Table
from catchline.line import reasons
from catchline.line.plc.answers import Cut

# Both frames are in mm, so a scale far from 1 means a wrong unit or mixed-up points.
SCALE_RANGE = (0.8, 1.25)
# With no reach given: the part of the scan, along and across, in which a cut may lie.
DEFAULT_REACH_MM = {"along": (-50.0, 1000.0), "across": (-50.0, 600.0)}


def _rising(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] >= ends[1]:
        raise ValueError("should be [lowest, highest], with the lower one first")
    return ends


Interval = Annotated[tuple[float, float], AfterValidator(_rising)]


class Knife(Table):
    """The map from a scan's frame to the knife's, and its limits. See docs/explanation/fish.md."""

    x: tuple[float, float, float] = Field(
        description="The calibration: knife x = x[0] * along + x[1] * across + x[2]."
    )
    y: tuple[float, float, float] = Field(description="The same for the knife's y.")
    blade: Literal["steered", "guillotine"] = Field(
        default="steered",
        description="steered follows the cut's slant or points. guillotine cuts square to the "
        "belt.",
    )
    feed: Literal["head-first", "tail-first", "either"] = Field(
        default="head-first",
        description="The way a fish must lie. With no encoder in the profiler, keep head-first: "
        "the laser can miss a thin tail that the photo-eye sees.",
    )
    max_slant_deg: float = Field(
        default=30.0,
        gt=0,
        le=60,
        description="The most that the fish's own cut may slant against the knife's y axis.",
    )
    reach_x_mm: Interval | None = Field(
        default=None,
        description="[lowest, highest] x of any point of the cut. Set your machine's own. "
        "Unless given, it is -50 to 1000 along the scan.",
    )
    reach_y_mm: Interval | None = Field(
        default=None,
        description="The same for y. A cut runs a little past the fish on each side. Unless "
        "given, it is -50 to 600 across the scan.",
    )
    tail_cut: Literal["optional", "required"] = Field(
        default="optional", description="If required, a piece with no tail cut is unsure."
    )
    cloud_origin_mm: tuple[float, float] | None = Field(
        default=None,
        description="[x, y] of the first profile's first point, in a point cloud's own "
        "coordinates. A cloud is not cut without it.",
    )

    @property
    def is_placeholder(self) -> bool:
        """No measured calibration maps every point exactly onto itself."""
        return (self.x, self.y) == ((1, 0, 0), (0, 1, 0))

    @model_validator(mode="after")
    def _keeps_lengths(self) -> Self:
        if problem := _distortion(np.array([self.x, self.y])):
            raise ValueError(problem)
        return self

    def to_knife_frame(self, scan_mm: ArrayLike) -> NDArray[np.float64]:
        """(n, 2) points in the knife's frame."""
        matrix = np.array([self.x, self.y])
        return np.asarray(np.asarray(scan_mm)[:, :2] @ matrix[:, :2].T + matrix[:, 2])

    def plan(
        self, path_mm: Sequence[Sequence[float]], head_first: bool | None, facts: Mapping[str, Any]
    ) -> Cut:
        """The cut to make, given a verdict's. Raises InputError if this knife must not make it."""
        scan_mm = self._in_scan_frame(path_mm, facts)
        cut = Cut.through(self.to_knife_frame(scan_mm).round(2))
        if abs(cut.slant_deg) > self.max_slant_deg:
            limit_deg = self.max_slant_deg
            raise InputError(reasons.CUT_TOO_SLANTED(slant_deg=cut.slant_deg, limit_deg=limit_deg))
        if head_first is not None and self.feed == ("tail-first" if head_first else "head-first"):
            raise InputError(reasons.LIES_HEAD_FIRST() if head_first else reasons.LIES_TAIL_FIRST())
        if self.blade == "guillotine":
            cut = self._squared(cut, head_first is not False)
        self._check_reach(scan_mm, np.array(cut.points_mm))
        return cut

    def plan_tail(
        self, path_mm: Sequence[Sequence[float]] | None, facts: Mapping[str, Any]
    ) -> Cut | None:
        """The tail's cut, if one was found and it slants no more than the knife allows."""
        if path_mm:
            cut = Cut.through(self.to_knife_frame(self._in_scan_frame(path_mm, facts)).round(2))
            if abs(cut.slant_deg) <= self.max_slant_deg:
                if self.blade == "guillotine":
                    return Cut.through([(cut.position_mm, y) for _, y in cut.points_mm])
                return cut
        if self.tail_cut == "required":
            raise InputError(reasons.TAIL_CUT_MISSING())
        return None

    def _in_scan_frame(
        self, path_mm: Sequence[Sequence[float]], facts: Mapping[str, Any]
    ) -> NDArray[np.float64]:
        """Along from where the piece's encoder count applies, and across from the first point."""
        path = np.asarray(path_mm, dtype=np.float64)
        if path.ndim != 2 or min(path.shape) < 2:
            raise InputError(reasons.CUT_MISSING())
        is_cloud = path.shape[1] > 2
        origin_mm = self.cloud_origin_mm if is_cloud else facts.get("origin_mm", (0.0, 0.0))
        if origin_mm is None:
            raise InputError(reasons.CLOUD_HAS_NO_ORIGIN())
        return np.asarray(path[:, :2] - origin_mm + scan_shift_mm(facts))

    def _squared(self, cut: Cut, head_first: bool) -> Cut:
        """Through the path's point nearest the tail, so nowhere nearer the head than the path."""
        x_mm, y_mm = zip(*cut.points_mm, strict=True)
        square_mm = max(x_mm) if head_first == (self.x[0] > 0) else min(x_mm)
        return Cut.through([(square_mm, y) for y in y_mm])

    def _check_reach(self, scan_mm: NDArray[np.float64], knife_mm: NDArray[np.float64]) -> None:
        """A reach that is given is in the knife's frame. The default is in the scan's."""
        reaches = (("x", "along", self.reach_x_mm), ("y", "across", self.reach_y_mm))
        for column, (knife_axis, scan_axis, given) in enumerate(reaches):
            axis, points_mm = (knife_axis, knife_mm) if given else (scan_axis, scan_mm)
            low_mm, high_mm = given or DEFAULT_REACH_MM[scan_axis]
            for mm in points_mm[:, column].tolist():
                if not low_mm <= mm <= high_mm:
                    raise InputError(
                        reasons.CUT_OUT_OF_REACH(
                            axis=axis, position_mm=mm, low_mm=low_mm, high_mm=high_mm
                        )
                    )


def scan_shift_mm(facts: Mapping[str, Any]) -> tuple[float, float]:
    """Where a scan's first point lies, along and across, in the frame that the map starts from.

    `edge_mm` is how far along the scan the animal begins. It is not the gill cover's edge.
    """
    return -facts.get("edge_mm", 0.0), facts.get("first_point_mm", 0.0)


def _distortion(matrix: NDArray[np.float64]) -> str | None:
    largest, smallest = np.linalg.svd(matrix[:, :2], compute_uv=False)
    if SCALE_RANGE[0] <= smallest and largest <= SCALE_RANGE[1]:
        return None
    return (
        f"the map scales lengths by {smallest:.3g} to {largest:.3g}, and should by about 1; "
        "check that both frames are in mm"
    )
