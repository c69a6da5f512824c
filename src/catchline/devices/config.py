"""Each driver's settings. Drivers and their libraries are imported only when one is made."""

import os
import re
from collections.abc import Mapping
from ipaddress import IPv4Address
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any, ClassVar, Literal, Self, cast, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    IPvAnyAddress,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    SerializeAsAny,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from catchline.core.errors import InputError
from catchline.core.loading.lazy import module_exists
from catchline.core.loading.plugins import Plugins
from catchline.devices.base import Device, ExportedFile, Frame, Reading, Rows, Weighing

BACKSLASH_ADVICE = "write a path with / for each backslash, or in 'single quotes'"


def _from_config_folder(path: Path, info: ValidationInfo) -> Path:
    folder, typed = (info.context or {}).get("folder", ""), str(path)
    if any(letter < " " for letter in typed):  # TOML reads "photos\back" as holding a backspace.
        raise ValueError(f"should hold no control character ({BACKSLASH_ADVICE})")
    if os.name != "nt" and "\\" in typed and not os.path.lexists(Path(folder, path)):
        typed = typed.replace("\\", "/")
    if os.name != "nt" and re.match(r"[A-Za-z]:/", typed):
        raise ValueError("should be a path on this computer, with no Windows drive")
    return Path(folder, os.path.expanduser(typed))  # noqa: PTH111  (Path's raises on "~nobody".)


# Relative to the validation context's "folder", where the config file lies.
ConfigPath = Annotated[Path, AfterValidator(_from_config_folder)]
Port = Annotated[int, Field(ge=1, le=65535)]
Text = Annotated[str, Field(min_length=1)]


class Table(BaseModel):
    """Any table of a line's config."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def chosen_by_kind(kinds: Mapping[str, Any], default: str | None = None) -> BeforeValidator:
    """Validates a table with the plug-in that its `kind` names, and loads no other."""

    def validate(table: Any, info: ValidationInfo) -> Any:
        if not isinstance(table, dict):
            return table
        kind = table.get("kind", default)
        try:
            if not (isinstance(kind, str) and kind in kinds):
                raise InputError(f"should be one of {', '.join(sorted(kinds))}")
            chosen = kinds[kind]
        except InputError as error:
            problem = "value_error" if kind is not None else "missing"
            raise ValidationError.from_exception_data(
                "kind",
                [{"type": problem, "loc": ("kind",), "input": kind, "ctx": {"error": error}}],
            ) from None
        return chosen.model_validate({**table, "kind": kind}, context=info.context)

    return BeforeValidator(validate)


class DriverConfig(Table):
    """A device's keys, as a subclass that an entry point of `catchline.devices` names."""

    # "package.module:Class" of a `Device` that takes this config, imported when one is made.
    driver: ClassVar[str]
    gives: ClassVar[type[Reading]]
    # The keys that tell two devices apart, so that no two inputs share one. None: all keys.
    identified_by: ClassVar[tuple[str, ...] | None] = None
    # A camera that needs no trigger: the lane takes its first frame after the PLC's.
    free_running: ClassVar[bool] = False

    kind: str

    @property
    def identity(self) -> str:
        return self.model_dump_json(include=set(self.identified_by or type(self).model_fields))

    @property
    def silence_limit_s(self) -> float:
        """The key `silence_s`: how long the device may say nothing. 0 if silence is no fault."""
        return getattr(self, "silence_s", None) or 0.0


class SerialConfig(DriverConfig):
    identified_by = ("port",)

    port: Text = Field(
        description="COM3, a name under /dev/serial/by-id/ or by-path/, or socket://HOST:PORT "
        "for TCP."
    )
    baud: PositiveInt = Field(
        default=115200, description="With 8 data bits, no parity and 1 stop bit."
    )
    # Bounded, so that no sequence number can come full circle unnoticed.
    silence_s: float = Field(
        default=3.0, gt=0, le=30, description="This long without a valid sample is a fault."
    )


class SerialFramesConfig(SerialConfig):
    """A whisker with the sketch in firmware/. Needs the extra `line`.

    Tested against the compiled firmware in simavr. A frame is 8 bytes. Byte 0 is 0xA5. Bytes 1
    to 5 are little-endian, and hold from the lowest bit: A0 (10 bits), A1 (10), the trigger (1)
    and a sequence number (19). Bytes 6 and 7 are the CRC-16/CCITT-FALSE of the others,
    big-endian. The sequence starts at 0 and wraps to 4096, so a reset cannot pass for a wrap.
    A1 is sampled about 0.1 ms after A0. 115200 baud carries at most 1440 frames a second.
    """

    driver = "catchline.devices.serial.frames:FrameReader"
    gives = Rows

    rate_hz: PositiveFloat = Field(
        default=1300.0,
        description="The sketch's RATE_HZ. A real rate that is over 5% off is a fault.",
    )


class SerialTextConfig(SerialConfig):
    """A whisker with your own sketch, which prints one sample a line. Needs the extra `line`.

    Tested against a pseudo-terminal. It reads `512,488`, `512 488`, `512;488` or `left:512
    right:488`. The first three lines that agree fix the layout, and any other line is a gap.
    Two channels at 1300 Hz need 500000 baud.

    Print `sequence` and `sum` if you can, because they show every loss. Without `sum`, a lost
    digit is found only where it makes the signal jump. Without `sequence`, whole lines that are
    lost for under 0.25 s leave no trace.
    """

    driver = "catchline.devices.serial.text:TextReader"
    gives = Rows

    rate_hz: PositiveFloat = Field(
        description="Samples a second. A real rate that is over 5% off is a fault."
    )
    columns: tuple[Text, ...] = Field(
        default=(),
        description="A name for each number of a line, in place of its own labels. Each is a "
        "channel, but for trigger (1 while in the beam), sequence (a counter of 16 "
        "bits or more), sum (of the line's other numbers) and skip.",
    )
    full_scale: tuple[float, float] | None = Field(
        default=None,
        description="The converter's range, such as [0, 1023], so that clipping is noticed.",
    )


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


class UsbCameraConfig(DriverConfig):
    """A USB camera, through OpenCV.

    Tested against a video file. It runs freely, and the lane takes its first frame after the
    trigger. Fix the exposure, focus and white balance with the camera's own tool.
    """

    driver = "catchline.devices.usb_camera:UsbCamera"
    gives = Frame
    identified_by = ("device",)
    free_running = True

    device: NonNegativeInt | Text = Field(
        description="A name under /dev/v4l/by-id/ or by-path/, or OpenCV's number."
    )
    width_px: PositiveInt | None = Field(
        default=None,
        description="The first frame's unless given. Another size would change the scale, and "
        "is a fault.",
    )
    height_px: PositiveInt | None = Field(default=None, description="As width_px.")
    pixel_format: Annotated[str, Field(pattern=r"^[ -~]{4}$")] | None = Field(
        default=None,
        description="A four-letter code. Most cameras reach their full rate only with MJPG.",
    )
    frame_rate_hz: PositiveFloat | None = Field(
        default=None,
        description="A camera that reports another rate or format than was asked for is a fault.",
    )


class FtpConfig(DriverConfig):
    """A camera that pushes its photos. Needs the extra `line`.

    Tested against curl and ftplib. Photos stay in memory, and may be 128 MB at most. The camera
    can make folders, and list, measure, rename and delete its last 1,000 uploads. A photo may
    come in parts, by APPE or REST, up to 0.5 s apart. Its time is the start of its upload. A
    photo that is cut short is a fault. An upload that is no image is ignored.
    """

    driver = "catchline.devices.ftp:FtpReceiver"
    gives = Frame
    identified_by = ("address", "port")

    address: IPvAnyAddress = Field(
        default=IPv4Address("127.0.0.1"),
        description="This computer's address on the camera's network.",
    )
    port: Port = Field(default=2121, description="Each camera needs a port of its own.")
    user: Text = Field(default="camera", description="The camera's login.")
    password: SecretStr = Field(
        min_length=1, description="FTP sends it unencrypted, so use it for nothing else."
    )
    passive_ports: tuple[Port, Port] | None = Field(
        default=None,
        description="[first, last] for data connections, for a firewall. Any free port unless "
        "given.",
    )

    @model_validator(mode="after")
    def _ports_rise(self) -> Self:
        if self.passive_ports and self.passive_ports[0] > self.passive_ports[1]:
            raise ValueError("passive_ports should be [first, last], with the lower one first")
        return self


class FolderConfig(DriverConfig):
    identified_by = ("folder", "pattern")

    folder: ConfigPath = Field(
        description="Its files are never changed, so clear out old ones yourself. Files that "
        "were there at the start, subfolders, hidden files and drafts such as .tmp "
        "are passed over."
    )
    pattern: Text = Field(default="*", description="Such as *_back.jpg. Case is ignored.")
    settle_s: PositiveFloat = Field(
        default=0.2, description="A file is complete once it has not changed for this long."
    )
    stale_s: PositiveFloat = Field(
        default=10.0,
        description="A file that arrives older than this, or stays unfinished for this long, is "
        "a fault.",
    )
    network_share: bool = Field(
        default=False,
        description="Set it for another computer's folder, which sends no notice of changes.",
    )


class PhotoFolderConfig(FolderConfig):
    """Photos that another program saves. Needs the extra `line`.

    Tested against real folders. A photo is taken once it decodes whole, and its time is when
    its file appeared. The last number in its name, such as 417 in `cam2_00417.jpg`, helps the
    lane to stay in step. That also holds for FTP.

    A network share stamps files by its own clock, and Catchline learns the difference. A file
    whose time is uncertain by over 0.25 s is a fault. So use one time server, and turn off the
    share's directory cache. Give each file a new name, because an overwritten file may be
    noticed late.
    """

    driver = "catchline.devices.folder.watcher:PhotoFolder"
    gives = Frame


class FileFolderConfig(FolderConfig):
    """Exported scans or recordings, one animal a file. Needs the extra `line`.

    It works as `photo-folder` does, but a file's time is when it was last written or moved in.
    On Windows, and in a local folder on Linux, a file waits until its writer has closed it.
    Elsewhere, let the exporter write a `.tmp` file and rename it. A scan that grows after it
    was taken is a fault. Leave one earlier file in the folder, so that its decoder is loaded
    before the first piece.
    """

    driver = "catchline.devices.folder.watcher:FileFolder"
    gives = ExportedFile


class ScaleConfig(SerialConfig):
    """A scale, over a serial port or TCP. Needs the extra `line`.

    Tested against a pseudo-terminal and a TCP stand-in. Set the scale to MT-SICS, in g, kg, mg,
    lb or oz, at 20 readings a second or more. Catchline asks for a stream with SIR, and never
    zeroes or tares. It subtracts the last stable reading of the empty platform, which removes
    water.

    A live crab may never read stable, so its weight is the 20% trimmed mean of its stay,
    without the ramps. There is no weight if the load changed level, went out of range, or gave
    too few steady readings. The platform must read empty twice between animals.
    """

    driver = "catchline.devices.serial.mt_sics:Scale"
    gives = Weighing

    baud: PositiveInt = Field(
        default=9600, description="With 8 data bits, no parity and 1 stop bit."
    )
    empty_g: PositiveFloat = Field(
        default=20.0, description="The platform is empty below this weight."
    )
    longest_s: PositiveFloat = Field(
        default=2.0, description="An animal that stays on the platform is weighed after this long."
    )
    tolerance: float = Field(
        default=0.03,
        gt=0,
        lt=1,
        description="The largest 95% margin of error that is accepted, as a share of the weight.",
    )


class IndicatorConfig(ScaleConfig):
    """Any weight indicator that prints a number a line. Needs the extra `line`.

    Tested against a simulated port. It reads `245.0` or `ST,GS,+ 0.245kg`. `US` or `?` means
    unsteady, and `OL`, `over`, `under` or `err` means out of range. With `once`, either makes
    the piece `invalid`, and `after_s` is the time of printing. One line has no check against a
    lost digit, so prefer `continuously`, which is averaged as for `mt-sics`.
    """

    driver = "catchline.devices.serial.indicator:indicator"

    prints: Literal["continuously", "once"] = Field(
        default="continuously", description="All the time, or one line for each animal."
    )
    unit: Literal["g", "kg", "mg", "lb", "oz"] | None = Field(
        default=None, description="For lines that name no unit. Without it, they are refused."
    )
    pattern: re.Pattern[str] | None = Field(
        default=None, description="For lines with several numbers: its one group is the weight."
    )

    @property
    def silence_limit_s(self) -> float:
        return self.silence_s if self.prints == "continuously" else 0.0

    @model_validator(mode="after")
    def _has_one_group(self) -> Self:
        if self.pattern and self.pattern.groups != 1:
            raise ValueError("pattern should have exactly one (group), round the weight")
        return self


def _driver_mistakes(_: str, config: type) -> list[str]:
    if not issubclass(config, DriverConfig):
        return ["It must be a subclass of DriverConfig."]
    mistakes = []
    if getattr(config, "gives", None) not in get_args(Reading):
        readings = ", ".join(reading.__name__ for reading in get_args(Reading))
        mistakes.append(f"Set its `gives` to one of {readings}.")
    module, _, name = str(getattr(config, "driver", "")).partition(":")
    if not (name and module_exists(module)):
        mistakes.append('Set its `driver` to "package.module:Class" of an installed module.')
    if unknown := set(config.identified_by or ()) - config.model_fields.keys():
        mistakes.append(f"Its `identified_by` names {', '.join(sorted(unknown))}, not a key.")
    return mistakes


DRIVERS = Plugins("catchline.devices", type, _driver_mistakes)
DeviceConfig = Annotated[SerializeAsAny[DriverConfig], chosen_by_kind(DRIVERS)]


def make_device(config: DriverConfig) -> Device:
    """The device, not yet open. Raises InputError if the driver's extra is not installed."""
    return cast(Device, resolve_name(config.driver)(config))
