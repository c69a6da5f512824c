"""Each driver's settings. Drivers and their libraries are imported only when one is made."""

import os
import re
from collections.abc import Mapping
from importlib.util import find_spec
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
from catchline.core.plugins import Plugins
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

    # A serial port, or socket://HOST:PORT for TCP.
    port: Text
    baud: PositiveInt = 115200
    # Bounded, so that no sequence number can come full circle unnoticed.
    silence_s: float = Field(3.0, gt=0, le=30)


class SerialFramesConfig(SerialConfig):
    """The sketch in firmware/."""

    driver = "catchline.devices.serial.frames:FrameReader"
    gives = Rows

    rate_hz: PositiveFloat = 1300.0


class SerialTextConfig(SerialConfig):
    """A user's own sketch, which prints one line of numbers for each sample."""

    driver = "catchline.devices.serial.text:TextReader"
    gives = Rows

    rate_hz: PositiveFloat
    # Each number's name. "trigger", "sequence", "sum" and "skip" are not channels.
    columns: tuple[Text, ...] = ()
    full_scale: tuple[float, float] | None = None


class GenicamConfig(DriverConfig):
    identified_by = ("serial_number",)

    producer: ConfigPath
    serial_number: Text
    # Set in this order before acquisition starts. A list of tables lets a selector repeat.
    features: Annotated[
        tuple[dict[str, bool | int | float | str], ...],
        BeforeValidator(lambda given: [given] if isinstance(given, dict) else given),
    ] = ()
    # Which of the device's data streams to read, if it has several.
    stream: NonNegativeInt = 0
    # None for a triggered device, which is silent while the belt stands.
    silence_s: PositiveFloat | None = None


class GenicamCameraConfig(GenicamConfig):
    driver = "catchline.devices.genicam.camera:GenicamCamera"
    gives = Frame


class GenicamProfilerConfig(GenicamConfig):
    driver = "catchline.devices.genicam.profiler:GenicamProfiler"
    gives = Rows

    # Each of these is asked of the device unless given.
    pitch_mm: PositiveFloat | None = None
    z_scale_mm: float | None = None
    z_offset_mm: float | None = None
    missing_value: float | None = None
    big_endian: bool = False
    # The chunk feature that holds each profile's encoder count, and the counter's width.
    encoder_chunk: Text | None = None
    encoder_bits: int = Field(32, ge=8, le=62)


class UsbCameraConfig(DriverConfig):
    """Runs freely: the lane takes the first frame after its trigger."""

    driver = "catchline.devices.usb_camera:UsbCamera"
    gives = Frame
    identified_by = ("device",)
    free_running = True

    device: NonNegativeInt | Text
    width_px: PositiveInt | None = None
    height_px: PositiveInt | None = None
    # A four-letter code. Most cameras reach their full rate only with "MJPG".
    pixel_format: Annotated[str, Field(pattern=r"^[ -~]{4}$")] | None = None
    frame_rate_hz: PositiveFloat | None = None


class FtpConfig(DriverConfig):
    driver = "catchline.devices.ftp:FtpReceiver"
    gives = Frame
    identified_by = ("address", "port")

    address: IPvAnyAddress = IPv4Address("127.0.0.1")
    port: Port = 2121
    user: Text = "camera"
    password: SecretStr = Field(min_length=1)
    # The first and last port for data connections. None: any free port.
    passive_ports: tuple[Port, Port] | None = None

    @model_validator(mode="after")
    def _ports_rise(self) -> Self:
        if self.passive_ports and self.passive_ports[0] > self.passive_ports[1]:
            raise ValueError("passive_ports should be [first, last], with the lower one first")
        return self


class FolderConfig(DriverConfig):
    identified_by = ("folder", "pattern")

    folder: ConfigPath
    pattern: Text = "*"
    # A file is complete once it has not changed for this long.
    settle_s: PositiveFloat = 0.2
    # A file that arrives older than this, or stays unfinished for this long, is a fault.
    stale_s: PositiveFloat = 10.0
    # Another computer's folder sends no notice of changes, so it is listed again and again.
    network_share: bool = False


class PhotoFolderConfig(FolderConfig):
    driver = "catchline.devices.folder.watcher:PhotoFolder"
    gives = Frame


class FileFolderConfig(FolderConfig):
    """Exported scans or recordings, one animal a file."""

    driver = "catchline.devices.folder.watcher:FileFolder"
    gives = ExportedFile


class ScaleConfig(SerialConfig):
    driver = "catchline.devices.serial.mt_sics:Scale"
    gives = Weighing

    baud: PositiveInt = 9600
    # The platform is empty below this weight.
    empty_g: PositiveFloat = 20.0
    # An animal that stays on the platform is weighed after this long.
    longest_s: PositiveFloat = 2.0
    # A weight that is less certain than this share of it is refused.
    tolerance: float = Field(0.03, gt=0, lt=1)


class IndicatorConfig(ScaleConfig):
    """Any weight indicator that prints a number a line."""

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
    if not (name and _exists(module)):
        mistakes.append('Set its `driver` to "package.module:Class" of an installed module.')
    if unknown := set(config.identified_by or ()) - config.model_fields.keys():
        mistakes.append(f"Its `identified_by` names {', '.join(sorted(unknown))}, not a key.")
    return mistakes


def _exists(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except (ImportError, ValueError):
        return False


DRIVERS = Plugins("catchline.devices", type, _driver_mistakes)
DeviceConfig = Annotated[SerializeAsAny[DriverConfig], chosen_by_kind(DRIVERS)]


def make_device(config: DriverConfig) -> Device:
    """The device, not yet open. Raises InputError if the driver's extra is not installed."""
    return cast(Device, resolve_name(config.driver)(config))
