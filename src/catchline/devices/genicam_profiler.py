"""Line-laser profilers that send GenICam 3D images, one profile a row."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.core.stream import Block
from catchline.devices.base import DeviceError, Rows
from catchline.devices.config import GenicamProfilerConfig
from catchline.devices.genicam import FAILURES, Delivery, GenicamDevice, pixels

_MM_PER_UNIT = {"Millimeter": 1.0, "Inch": 25.4}
_COORDINATES = re.compile(r"Coord3D_([ABC]+)\d+[fp]?(_Planar)?")
_MOST_POINTS = 16384


@dataclass(frozen=True)
class Axis:
    scale_mm: float
    offset_mm: float = 0.0
    missing: float | None = None

    def to_mm(self, raw: NDArray[Any]) -> NDArray[np.float32]:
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


def _feature(nodes: Any, name: str, default: Any = None) -> Any:
    with suppress(*FAILURES, AttributeError):
        return getattr(nodes, name).value
    return default


def _stated_axis(nodes: Any, letter: str) -> Axis | None:
    """From the Scan3d features of the GenICam naming convention, if they are in a length."""
    try:
        nodes.Scan3dCoordinateSelector.value = f"Coordinate{letter}"
    except (*FAILURES, AttributeError):
        return None
    mm_per_unit = _MM_PER_UNIT.get(_feature(nodes, "Scan3dDistanceUnit"))
    mode = _feature(nodes, "Scan3dOutputMode", "")
    if not mm_per_unit or not mode.startswith(("Calibrated", "Rectified")):
        return None
    flagged = _feature(nodes, "Scan3dInvalidDataFlag")
    return Axis(
        mm_per_unit * _feature(nodes, "Scan3dCoordinateScale", 1.0),
        mm_per_unit * _feature(nodes, "Scan3dCoordinateOffset", 0.0),
        _feature(nodes, "Scan3dInvalidDataValue", 0.0) if flagged else None,
    )


class GenicamProfiler(GenicamDevice[Rows]):
    def __init__(self, config: GenicamProfilerConfig) -> None:
        super().__init__(config)
        self._config = config
        self._next_index = 0
        self._encoder_count: int | None = None
        # Kept through reconnection, so that a column stays at its place across the belt.
        self._grid_mm: NDArray[np.float64] | None = None

    def _prepare(self, nodes: Any) -> None:
        config = self._config
        self._across = _stated_axis(nodes, "A")
        rectified = _feature(nodes, "Scan3dOutputMode", "").startswith("Rectified")
        self._pitch_mm = config.pitch_mm
        if rectified and self._across and not self._pitch_mm:
            self._pitch_mm = abs(self._across.scale_mm)
        height = Axis(config.z_scale_mm) if config.z_scale_mm else _stated_axis(nodes, "C")
        if height is None:
            raise DeviceError(
                f"{self.name} does not state its heights in millimetres. Enable its Range "
                "component with a calibrated Scan3dOutputMode, or give z_scale_mm."
            )
        given = {"offset_mm": config.z_offset_mm, "missing": config.missing_value}
        self._height = replace(height, **{k: v for k, v in given.items() if v is not None})

    def _reading(self, components: list[Any], nodes: Any, delivery: Delivery) -> Rows:
        planes = self._planes(components)
        height = self._height
        if height.missing is None and planes["C"].dtype.kind == "u":
            height = replace(height, missing=0)
        z_mm = height.to_mm(planes["C"])
        if "A" in planes and self._across:
            x_mm = self._across.to_mm(planes["A"])
            z_mm = resample(x_mm, z_mm, self._grid(np.where(np.isnan(z_mm), np.nan, x_mm)))
        first_index = self._next_index + delivery.lost * len(z_mm)
        self._next_index = first_index + len(z_mm)
        counts = self._encoder_counts(nodes, len(z_mm)) if self._config.encoder_chunk else None
        facts = {"pitch_mm": self._pitch_mm} if self._pitch_mm else {}
        return Rows(Block(z_mm, first_index, None, counts), facts, delivery.time_s)

    def _planes(self, components: list[Any]) -> dict[str, NDArray[Any]]:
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
            raise DeviceError(
                f"{self.name} sends {', '.join(formats) or 'no image'}, not heights. Enable its "
                "Range component, with a Coord3D pixel format."
            )
        swap = self._config.big_endian
        return {letter: plane.byteswap() if swap else plane for letter, plane in planes.items()}

    def _grid(self, x_mm: NDArray[Any]) -> NDArray[np.float64]:
        """Spans what the first profiles see, which is the belt, where the view is widest."""
        if self._grid_mm is None:
            steps_mm = np.abs(np.diff(x_mm, axis=1))
            steps_mm = steps_mm[steps_mm > 0]
            if not steps_mm.size:
                raise DeviceError(f"{self.name} sees no surface. Check its laser and exposure.")
            low_mm, high_mm = float(np.nanmin(x_mm)), float(np.nanmax(x_mm))
            pitch_mm = self._config.pitch_mm or float(np.median(steps_mm))
            count = round((high_mm - low_mm) / pitch_mm) + 1
            if not 2 <= count <= _MOST_POINTS:
                raise DeviceError(
                    f"{self.name} would give {count} points a profile at a pitch of "
                    f"{pitch_mm:g} mm. Give a pitch_mm that makes 2 to {_MOST_POINTS}."
                )
            self._grid_mm = low_mm + pitch_mm * np.arange(count, dtype=np.float64)
        self._pitch_mm = round(float(self._grid_mm[1] - self._grid_mm[0]), 6)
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
            raise DeviceError(
                f"{self.name} gives no {chunk} for each profile. Set ChunkModeActive and enable "
                "the encoder's chunk in features, or remove encoder_chunk."
            ) from None
        return counts
