"""Line-laser profilers that send GenICam 3D images, one profile a row."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.core.declaration.stream import Block
from catchline.devices import reasons
from catchline.devices.base import DeviceError, Rows
from catchline.devices.genicam import gocator
from catchline.devices.genicam.acquisition import FAILURES, Delivery, GenicamDevice, feature, pixels
from catchline.devices.genicam.config import GenicamProfilerConfig

_MM_PER_UNIT = {"Millimeter": 1.0, "Meter": 1000.0, "Inch": 25.4}
_COORDINATES = re.compile(r"Coord3D_([ABC]+)\d+[fp]?(_Planar)?")
_MOST_POINTS = 16384
_PACKED_FORMATS = ("Mono16", "RGB16")


@dataclass(frozen=True)
class Axis:
    """`scale_mm` is None if the values are not known to be lengths."""

    scale_mm: float | None = None
    offset_mm: float = 0.0
    missing: float | None = None

    def to_mm(self, raw: NDArray[Any]) -> NDArray[np.float32]:
        assert self.scale_mm
        values_mm = raw.astype(np.float32) * np.float32(self.scale_mm) + np.float32(self.offset_mm)
        if self.missing is not None:
            values_mm[raw == self.missing] = np.nan
        return values_mm


def resample(
    x_mm: NDArray[np.float32], z_mm: NDArray[np.float32], grid_mm: NDArray[np.float64]
) -> NDArray[np.float32]:
    """Puts each profile's uneven points onto one even grid. Holes stay holes."""
    even_mm = np.full((len(z_mm), len(grid_mm)), np.nan, np.float32)
    for x, z, even in zip(x_mm, z_mm, even_mm, strict=True):
        seen = np.flatnonzero(np.isfinite(x) & np.isfinite(z))
        if len(seen) > 1:
            seen = seen[np.argsort(x[seen], kind="stable")]
            even[:] = np.interp(grid_mm, x[seen], z[seen], np.nan, np.nan)
            after = np.searchsorted(x[seen], grid_mm).clip(1, len(seen) - 1)
            even[np.diff(x[seen])[after - 1] > 2.5 * (grid_mm[1] - grid_mm[0])] = np.nan
    return even_mm


def _stated_axis(nodes: Any, letter: str) -> Axis:
    """From the Scan3d features of the GenICam naming convention, nearly all of them optional."""
    try:
        nodes.Scan3dCoordinateSelector.value = f"Coordinate{letter}"
    except (*FAILURES, AttributeError):
        # What a device with no choice of coordinate states is of the heights.
        if feature(nodes, "Scan3dCoordinateSelector", "CoordinateC") != f"Coordinate{letter}":
            return Axis()
    invalid = feature(nodes, "Scan3dInvalidDataValue")
    flagged = feature(nodes, "Scan3dInvalidDataFlag", invalid is not None)
    missing = (invalid or 0.0) if flagged else None
    mm_per_unit = _MM_PER_UNIT.get(feature(nodes, "Scan3dDistanceUnit", "Millimeter"))
    mode, scale = feature(nodes, "Scan3dOutputMode"), feature(nodes, "Scan3dCoordinateScale")
    calibrated = mode.startswith(("Calibrated", "Rectified")) if mode else scale is not None
    cartesian = feature(nodes, "Scan3dCoordinateSystem", "Cartesian") == "Cartesian"
    if not (mm_per_unit and calibrated and cartesian):
        return Axis(missing=missing)
    offset = feature(nodes, "Scan3dCoordinateOffset", 0.0)
    return Axis(mm_per_unit * (scale or 1.0), mm_per_unit * offset, missing)


class GenicamProfiler(GenicamDevice[Rows]):
    def __init__(self, config: GenicamProfilerConfig) -> None:
        super().__init__(config)
        self._config = config
        self._next_index = 0
        self._encoder_count: int | None = None
        # Kept through reconnection, so that a column stays at its place across the belt.
        self._grid_mm: NDArray[np.float64] | None = None

    def _prepare(self, nodes: Any) -> None:
        self._across, self._height = _stated_axis(nodes, "A"), _stated_axis(nodes, "C")
        names = (feature(nodes, name, "") for name in ("DeviceVendorName", "DeviceModelName"))
        self._is_gocator = bool(re.search(r"\bLMI\b|Gocator", " ".join(names), re.IGNORECASE))
        # A Gocator states its scale only in each image.
        may_be_packed = feature(nodes, "PixelFormat", "Mono16") in _PACKED_FORMATS
        if not (self._config.z_scale_mm or self._height.scale_mm or may_be_packed):
            raise DeviceError(reasons.NO_HEIGHT_SCALE(device=self.name))
        rectified = feature(nodes, "Scan3dOutputMode", "").startswith("Rectified")
        stated_mm = abs(self._across.scale_mm or 0) if rectified else None
        pitch_mm = self._config.pitch_mm or stated_mm
        self._facts = {"pitch_mm": pitch_mm} if pitch_mm else {}

    def _reading(self, components: list[Any], nodes: Any, delivery: Delivery) -> Rows:
        if surface := self._gocator_surface(components):
            raw = surface.raw_heights
            z_mm = self._heights_mm(raw, Axis(surface.z_scale_mm, surface.z_offset_mm))
            x_mm = surface.first_point_mm + surface.pitch_mm * np.arange(raw.shape[1])
            z_mm = self._on_grid(np.broadcast_to(x_mm, raw.shape), z_mm)
            self._facts["step_mm"] = surface.step_mm
        else:
            planes = self._planes(components)
            z_mm = self._heights_mm(planes["C"], self._height)
            if "A" in planes:
                if not self._across.scale_mm:
                    raise DeviceError(reasons.NO_X_SCALE(device=self.name))
                z_mm = self._on_grid(self._across.to_mm(planes["A"]), z_mm)
        first_index = self._next_index + delivery.lost * len(z_mm)
        self._next_index = first_index + len(z_mm)
        counts = self._encoder_counts(nodes, len(z_mm)) if self._config.encoder_chunk else None
        return Rows(Block(z_mm, first_index, None, counts), dict(self._facts), delivery.time_s)

    def _heights_mm(self, raw: NDArray[Any], stated: Axis) -> NDArray[np.float32]:
        """Each key of the config replaces its own part of what the device states, and no other."""
        config = self._config
        given = {
            "scale_mm": config.z_scale_mm or None,
            "offset_mm": config.z_offset_mm,
            "missing": config.missing_value,
        }
        axis = replace(stated, **{key: value for key, value in given.items() if value is not None})
        if not axis.scale_mm:
            raise DeviceError(reasons.NO_HEIGHT_SCALE(device=self.name))
        if axis.missing is None and raw.dtype.kind == "u":
            axis = replace(axis, missing=0)
        return axis.to_mm(raw)

    def _gocator_surface(self, components: list[Any]) -> gocator.Surface | None:
        if len(components) != 1 or components[0].data_format not in _PACKED_FORMATS:
            return None
        surface = gocator.unpack(pixels(components[0]))
        if self._is_gocator and not surface:
            raise DeviceError(reasons.NO_GOCATOR_STAMPS(device=self.name))
        self._is_gocator = bool(surface)
        return surface

    def _planes(self, components: list[Any]) -> dict[str, NDArray[Any]]:
        """Raw values by GenICam's coordinate: A is across the belt, B along it, and C height."""
        planes: dict[str, NDArray[Any]] = {}
        for component in components:
            if match := _COORDINATES.fullmatch(component.data_format):
                values = pixels(component)
                if match[2]:
                    values = np.moveaxis(values.reshape(-1, *values.shape[:2]), 0, 2)
                planes |= {letter: values[..., at] for at, letter in enumerate(match[1])}
        formats = [component.data_format for component in components]
        if formats == ["Mono16"]:  # Profilers older than the 3D formats.
            planes["C"] = pixels(components[0])[..., 0]
        if "C" not in planes:
            raise DeviceError(reasons.NO_HEIGHTS(device=self.name, sent=", ".join(formats) or "-"))
        swap = self._config.big_endian
        return {letter: plane.byteswap() if swap else plane for letter, plane in planes.items()}

    def _on_grid(self, x_mm: NDArray[Any], z_mm: NDArray[np.float32]) -> NDArray[np.float32]:
        grid_mm = self._grid(np.where(np.isnan(z_mm), np.nan, x_mm))
        # Another start may find another first point, so the knife is told where it lies.
        self._facts["first_point_mm"] = round(float(grid_mm[0]), 6)
        self._facts["pitch_mm"] = round(float(grid_mm[1] - grid_mm[0]), 6)
        return resample(x_mm, z_mm, grid_mm)

    def _grid(self, x_mm: NDArray[Any]) -> NDArray[np.float64]:
        """Spans what the first profiles see, which is the belt, where the view is widest."""
        if self._grid_mm is None:
            steps_mm = np.abs(np.diff(x_mm, axis=1))
            steps_mm = steps_mm[steps_mm > 0]
            if not steps_mm.size:
                raise DeviceError(reasons.NO_SURFACE(device=self.name))
            low_mm, high_mm = float(np.nanmin(x_mm)), float(np.nanmax(x_mm))
            pitch_mm = self._config.pitch_mm or float(np.median(steps_mm))
            count = round((high_mm - low_mm) / pitch_mm) + 1
            if not 2 <= count <= _MOST_POINTS:
                raise DeviceError(
                    reasons.WRONG_POINT_COUNT(
                        device=self.name, count=count, pitch_mm=pitch_mm, most=_MOST_POINTS
                    )
                )
            self._grid_mm = low_mm + pitch_mm * np.arange(count, dtype=np.float64)
        return self._grid_mm

    def _encoder_counts(self, nodes: Any, profile_count: int) -> NDArray[np.int64]:
        chunk, half = str(self._config.encoder_chunk), 1 << self._config.encoder_bits - 1
        counts = np.empty(profile_count, np.int64)
        try:
            selector, encoder = nodes.ChunkScanLineSelector, getattr(nodes, chunk)
            for row in range(profile_count):
                selector.value = row
                raw = encoder.value
                last = raw if self._encoder_count is None else self._encoder_count
                counts[row] = self._encoder_count = last + (raw - last + half) % (2 * half) - half
        except (*FAILURES, AttributeError):
            raise DeviceError(reasons.NO_ENCODER_CHUNK(device=self.name, chunk=chunk)) from None
        return counts
