"""The keys of GenICam devices. Reading them imports no driver."""

from typing import Annotated

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
)

from catchline.devices.base import Frame, Rows
from catchline.devices.config import ConfigPath, DriverConfig, Text


class GenicamConfig(DriverConfig):
    identified_by = ("serial_number",)

    producer: ConfigPath = Field(
        description="The .cti file of the vendor's SDK. No other is loaded."
    )
    serial_number: Text = Field(description="The device to open. No other is opened.")
    features: Annotated[
        tuple[dict[str, bool | int | float | str], ...],
        BeforeValidator(lambda given: [given] if isinstance(given, dict) else given),
    ] = Field(
        default=(),
        description="GenICam features, set in this order. true runs a command. A list of tables "
        "lets a selector repeat. AcquisitionMode is set to Continuous.",
    )
    stream: NonNegativeInt = Field(
        default=0, description="The data stream to read, if the device has several."
    )
    silence_s: PositiveFloat | None = Field(
        default=None,
        description="For a free-running device: this long without data is a fault. A quiet "
        "device is also probed each second.",
    )


class GenicamCameraConfig(GenicamConfig):
    """A GigE Vision or USB3 Vision camera. Needs the extra `genicam`.

    Tested against the simulated camera viky.cti. Use `TriggerMode` for one frame a piece.
    `PixelFormat` must be Mono8, RGB8, BGR8, RGBa8, BGRa8 or 8-bit Bayer. A frame that may have
    waited over 0.15 s in a buffer is refused, because it could show another animal. A GigE
    producer finds its devices by broadcast, so give them a network of their own.
    """

    driver = "catchline.devices.genicam.camera:GenicamCamera"
    gives = Frame


class GenicamProfilerConfig(GenicamConfig):
    """A GenICam line-laser profiler. Needs the extra `genicam`.

    Tested against viky.cti, with stand-ins for the encoder, 16-bit formats and Gocator's
    images. It reads one profile a row, as Coord3D_C, Coord3D_AC, Coord3D_ABC or Mono16. Scales
    come from the `Scan3d` features. Keep `Height` small, such as 20 rows, because a fish is not
    seen until its last buffer is full. If the profiler sends each point's x, the points are put
    on an even grid, and the knife counts across the belt by that x.

    A Gocator packs heights, intensity and stamps into one Mono16 or RGB16 image, which is taken
    apart. Use Surface mode, with surfaces of a fixed length that follow without a gap, and keep
    the belt in them. The scanCONTROL 26xx has a layout that this driver does not read: export
    its scans to a `file-folder`.
    """

    driver = "catchline.devices.genicam.profiler:GenicamProfiler"
    gives = Rows

    pitch_mm: PositiveFloat | None = Field(
        default=None, description="Between a profile's points. The device's own unless given."
    )
    z_scale_mm: float | None = Field(
        default=None, description="mm = raw x scale + offset. The device's own unless given."
    )
    z_offset_mm: float | None = Field(
        default=None, description="That offset. The device's own unless given."
    )
    missing_value: float | None = Field(
        default=None,
        description="The raw value of a missing point. The device's own, or 0, unless given.",
    )
    big_endian: bool = Field(
        default=False, description="For a device that sends the high byte first."
    )
    encoder_chunk: Text | None = Field(
        default=None,
        description="The feature with each profile's encoder count, usually ChunkEncoderValue. "
        "Enable the chunk in features.",
    )
    encoder_bits: int = Field(default=32, ge=8, le=62, description="The counter's width.")
