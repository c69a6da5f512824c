"""LINE.toml. Mistakes are reported together, each under its key."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    BeforeValidator,
    Field,
    PositiveFloat,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from catchline.core.declaration.plc_mapping import PlcMapping
from catchline.core.declaration.station import Station
from catchline.core.errors import InputError
from catchline.devices.base import ExportedFile, Frame, Rows, Weighing
from catchline.devices.config import BACKSLASH_ADVICE, ConfigPath, DeviceConfig, Table, Text
from catchline.line.engine.belt import Encoder
from catchline.line.engine.knife import Interval, Knife
from catchline.line.packing.config import PackingConfig
from catchline.line.plc.answers import SEPARATOR, AnswerCoder, sortable
from catchline.line.plc.transport import LaneLayout, PlcConfig, Transport
from catchline.line.plc.transports.modbus import ModbusTransport
from catchline.line.telemetry.metrics import MetricsConfig
from catchline.line.telemetry.mqtt import MqttConfig

MAX_CONFIG_BYTES = 1 << 20
MAX_LANES = 64
_READINGS = {"stream": (Rows, ExportedFile), "photo": (Frame,), "weight": (Weighing,)}

Number = Annotated[int, Field(ge=1, le=32767)]


class RecordConfig(Table):
    path: ConfigPath = Field(
        default=Path("record.sqlite"),
        validate_default=True,
        description="On a local disk. Its folders lie beside it.",
    )
    budget_gb: float = Field(default=10.0, ge=0, description="The disk space for raw data.")
    sample_share: float = Field(
        default=0.05,
        ge=0,
        le=1,
        description="The share of pieces that is drawn for the random sample.",
    )


class InputConfig(Table):
    after_s: Interval | None = Field(
        default=None, description="The earliest and latest that it is taken, after the trigger."
    )
    after_mm: Interval | None = Field(
        default=None, description="With an encoder: the same, as the belt's travel."
    )
    from_plc: bool = Field(
        default=False, description="A weight from the PLC's load cell, with no device or window."
    )
    # None where the program supplies the device, as the demo does.
    device: DeviceConfig | None = Field(
        default=None, description="A table with a kind, and the keys of that kind of device."
    )
    free_running: bool = Field(
        default=False,
        description="The camera is not triggered: take its first frame in the window. A USB "
        "camera always does.",
    )

    def window_s(self, encoder: Encoder | None) -> tuple[float, float] | None:
        """In belt time. None for a weight from the PLC."""
        if self.after_mm and encoder:
            first_mm, last_mm = self.after_mm
            return first_mm / encoder.top_speed_mm_s, last_mm / encoder.top_speed_mm_s
        return self.after_s

    @property
    def silence_s(self) -> float:
        """How long the driver lets its device say nothing, or 0 if silence is no fault."""
        return self.device.silence_limit_s if self.device else 0.0

    @property
    def takes_first(self) -> bool:
        """A free-running camera gives many frames in the window, and the first is the one."""
        return self.free_running or (self.device is not None and self.device.free_running)


class JobConfig(Table):
    number: Number = Field(description="The PLC picks the job for each piece by this number.")
    name: str = Field(default="", description="For the page.")
    model: ConfigPath | None = Field(
        default=None,
        description="The lane's unless given. Each model stays warm in a process of its own, so "
        "a change of job costs no time.",
    )
    options: dict[str, Any] = Field(default_factory=dict, description="As the lane's options.")


def _joined_names(given: Any) -> Any:
    is_list = isinstance(given, list | tuple) and all(isinstance(name, str) for name in given)
    return SEPARATOR.join(given) if is_list else given


def _flat_codes(given: Any) -> Any:
    """TOML reads `male.first = 1` as a table in a table."""
    if not isinstance(given, dict):
        return given
    flat: dict[str, Any] = {}
    for word, value in given.items():
        if isinstance(value, dict):
            flat |= {word + SEPARATOR + rest: code for rest, code in _flat_codes(value).items()}
        else:
            flat[word] = value
    return flat


class LaneConfig(Table):
    name: Text = Field(
        description="The record knows a lane by its name, and the PLC by its place in the config."
    )
    station: Text = Field(description="shrimp, crab, fish or a plug-in.")
    deadline_s: Annotated[PositiveFloat, Field(le=120)] = Field(
        description="From the trigger to the last moment that a result is of use."
    )
    inputs: dict[str, InputConfig] = Field(
        min_length=1, description="A table for each of the station's inputs that the lane has."
    )
    settings: dict[str, float] = Field(
        default_factory=dict,
        description="The station's settings, which override the device's. A stream also takes "
        "mm_per_count (fish), or trigger_delay_s (shrimp: from the beam to the "
        "whisker, up to 60 s).",
    )
    trigger: Literal["plc", "sensor"] = Field(
        default="plc",
        description="sensor makes each reading of the first input a piece, to collect before a "
        "PLC is connected. Such a lane gives the PLC no results.",
    )
    model: ConfigPath | None = Field(
        default=None,
        description="The model of job 0. Without one, crab and fish run untrained and shrimp "
        "collects. A model promoted on the page stays in charge until this key or "
        "options is changed.",
    )
    options: dict[str, Any] = Field(
        default_factory=dict,
        description="The method's options. With a model, only those that can change after "
        "training.",
    )
    job: tuple[JobConfig, ...] = Field(
        default=(), description="Further models or recipes, which the PLC chooses among."
    )
    allow_simulated_model: bool = Field(
        default=False,
        description="Without it, a model trained on simulated data is refused, here and on the "
        "page.",
    )
    sort_by: Annotated[str | None, BeforeValidator(_joined_names)] = Field(
        default=None, description="The value, or the list of values, that picks the gate."
    )
    codes: Annotated[
        dict[str, Annotated[int, Field(ge=0, le=32767)]] | None, BeforeValidator(_flat_codes)
    ] = Field(default=None, description="Each word's code, such as male.first = 1. 0 is recheck.")
    knife: Knife | None = Field(
        default=None,
        description="The knife's calibration and limits. A station that cuts needs it.",
    )
    encoder: Encoder | None = Field(
        default=None, description="For a belt that stops or changes speed."
    )
    packing: PackingConfig | None = Field(
        default=None, description="To fill boxes by count or by weight."
    )

    @field_validator("station")
    @classmethod
    def _is_known(cls, name: str, info: ValidationInfo) -> str:
        stations = (info.context or {}).get("stations")
        if stations and not (name in stations and stations[name].plc_mapping):
            raise ValueError(f"should be one of {', '.join(stations)}")
        return name


class LineConfig(Table):
    lane: tuple[LaneConfig, ...] = Field(
        min_length=1, max_length=MAX_LANES, description="One table for each lane, up to 64."
    )
    record: RecordConfig = Field(
        default={}, validate_default=True, description="Where the record is, and what it keeps."
    )
    plc: PlcConfig = Field(
        default_factory=ModbusTransport,
        description="A table with a kind, which is modbus unless given, and the keys of that link.",
    )
    mqtt: MqttConfig | None = Field(default=None, description="Off unless given.")
    metrics: MetricsConfig | None = Field(
        default=None, description="For Prometheus. Off unless given."
    )
    workers: int = Field(
        default=1,
        ge=1,
        le=64,
        description="Processes for each model. Raise it if inspections queue.",
    )


Config = TypeVar("Config", bound=LineConfig)


def plc_mapping_of(station: Station) -> PlcMapping:
    if station.plc_mapping is None:
        raise InputError(f"The station {station.name} declares no plc_mapping for a line.")
    return station.plc_mapping.get()


def lane_layouts(config: LineConfig, stations: Mapping[str, Station]) -> list[LaneLayout]:
    return [LaneLayout(lane.name, plc_mapping_of(stations[lane.station])) for lane in config.lane]


def load_config(path: Path, stations: Mapping[str, Station], schema: type[Config]) -> Config:
    """`schema` is LineConfig, or a subclass with further tables."""
    try:
        with path.open("rb") as stream:
            content = stream.read(MAX_CONFIG_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read the config {path}: {error.strerror}.") from None
    if len(content) > MAX_CONFIG_BYTES:
        raise InputError(f"{path} is larger than 1 MiB, the limit for a config.")
    try:
        document = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8, as TOML must be. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        escaped = re.match("Unescaped|Invalid hex value|Escaped", str(error))
        advice = f" To mend it, {BACKSLASH_ADVICE}." if escaped else ""
        raise InputError(f"{path} is not valid TOML: {error}.{advice}") from None
    context = {"folder": path.resolve().parent, "stations": stations}
    mistakes = list(_conflicts(document, context))
    try:
        config = schema.model_validate(document, context=context)
    except ValidationError as error:
        mistakes = [*_explain(error), *mistakes]
    if mistakes:
        raise InputError("\n  ".join([f"Correct these keys of {path}:", *mistakes]))
    return config


def _explain(error: ValidationError) -> Iterator[str]:
    for mistake in error.errors():
        place = mistake["loc"]
        if mistake["type"] == "too_short" and len(mistake["input"]):
            continue  # Only because its items were refused.
        key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place)
        message = {
            "missing": "is missing",
            "extra_forbidden": "is not a known key; check its spelling",
        }.get(mistake["type"])
        if message is None:
            message = mistake["msg"].removeprefix("Value error, ")
            if isinstance(mistake["input"], str | int | float) and "password" not in key:
                message += f", but is {mistake['input']!r}"
        yield f"{key.lstrip('.')}: {message}"


def _conflicts(document: dict[str, Any], context: dict[str, Any]) -> Iterator[str]:
    """The mistakes that no one key shows, in each lane whose own keys are sound."""
    stations, tables = context["stations"], document.get("lane")
    plc: Transport = ModbusTransport()
    with suppress(ValidationError):
        plc = TypeAdapter(PlcConfig).validate_python(document.get("plc"), context=context)
    names, addresses = set(), dict[object, str]()
    for index, table in enumerate(tables if isinstance(tables, list) else (), 1):
        try:
            lane = LaneConfig.model_validate(table, context=context)
        except ValidationError:
            continue
        if lane.name in names:
            yield f"lane[{index}].name: another lane is called {lane.name!r}"
        names.add(lane.name)
        for mistake in _lane_conflicts(lane, stations[lane.station], plc):
            yield f"lane[{index}].{mistake}"
        for name, given in lane.inputs.items():
            key = f"lane[{index}].inputs.{name}.device"
            if given.device:
                address = given.device.identity
                if addresses.setdefault(address, key) != key:
                    yield f"{key}: is the same device as {addresses[address]}"


def _lane_conflicts(lane: LaneConfig, station: Station, plc: Transport) -> Iterator[str]:
    plc_mapping = plc_mapping_of(station)
    for name, given in lane.inputs.items():
        if name not in plc_mapping.feeds:
            yield f"inputs.{name}: the inputs of {station.name} are {', '.join(plc_mapping.feeds)}"
        elif given.from_plc:
            if plc_mapping.feeds[name] != "weight":
                yield f"inputs.{name}.from_plc: is for weights only"
        elif given.device is None:
            yield f"inputs.{name}.device: is missing"
        elif given.device.gives not in _READINGS[plc_mapping.feeds[name]]:
            feed = plc_mapping.feeds[name]
            yield f"inputs.{name}.device.kind: {given.device.kind} gives no {feed}"
        elif given.free_running and given.device.gives is not Frame:
            yield f"inputs.{name}.free_running: is for cameras only"
        yield from _window_conflicts(lane, name, plc.trigger_tolerance_s)
    if sum(given.from_plc for given in lane.inputs.values()) > 1:
        yield "inputs: the PLC gives one weight, so only one input may have from_plc"
    needs_plc = lane.encoder or lane.packing or any(i.from_plc for i in lane.inputs.values())
    if lane.trigger == "sensor" and needs_plc:
        yield 'trigger: should be "plc" for an encoder, packing or a weight from the PLC'
    if lane.trigger == "sensor" and next(iter(lane.inputs.values())).takes_first:
        yield "trigger: a free-running camera cannot start a piece; list another input first"
    columns = {column.name: column for column in station.settings}
    known = [*columns, *plc_mapping.stream_settings]
    for name, value in lane.settings.items():
        if name not in known:
            yield f"settings.{name}: the settings of {station.name} are {', '.join(known)}"
        elif name in columns:
            try:
                columns[name].parse(value)
            except InputError as error:
                yield f"settings.{name}: {error}"
    if len({job.number for job in lane.job}) < len(lane.job):
        yield "job: two jobs have the same number"
    yield from _sorting_conflicts(lane, station, plc)
    if plc_mapping.cut and lane.trigger == "plc" and not lane.knife:
        yield "knife: is missing; fit it with `catchline knife`"
    if lane.knife and not plc_mapping.cut:
        yield f"knife: {station.name} makes no cut"


def _window_conflicts(lane: LaneConfig, name: str, tolerance_s: float) -> Iterator[str]:
    given = lane.inputs[name]
    key, other = ("after_mm", "after_s") if lane.encoder else ("after_s", "after_mm")
    if given.from_plc:
        if given.device or given.after_s or given.after_mm:
            yield f"inputs.{name}.from_plc: takes no device and no window; delete those keys"
    elif getattr(given, other):
        has = "has an" if lane.encoder else "has no"
        yield f"inputs.{name}.{other}: the lane {has} encoder table, so give {key}"
    elif not (window_s := given.window_s(lane.encoder)):
        yield f"inputs.{name}.{key}: is missing"
    elif lane.deadline_s <= (known_s := window_s[1] + 2 * tolerance_s):
        yield (
            f"deadline_s: should be above {known_s:g}, the end of inputs.{name}.{key} plus "
            "twice plc.trigger_tolerance_s"
        )


def _sorting_conflicts(lane: LaneConfig, station: Station, plc: Transport) -> Iterator[str]:
    plc_mapping = plc_mapping_of(station)
    coder = AnswerCoder(plc_mapping, plc, lane.sort_by, lane.codes)
    names, known = coder.sort_by, sortable(plc_mapping)
    if set(names) - set(known) or len(set(names)) < len(names):
        yield f"sort_by: {station.name} sorts by {', '.join(known) or 'nothing'}, each at most once"
        return
    if lane.codes is not None and not names:
        yield f"codes: {station.name} sorts by nothing unless sort_by is given"
    elif len(names) > 1:
        for words in lane.codes or ():
            if words.count(SEPARATOR) != len(names) - 1:
                yield f"codes.{words}: should have one word for each, as in {'.'.join(names)} = 1"
    if lane.packing:
        if lane.packing.travel_s < lane.deadline_s:
            yield "packing.travel_s: should be at least deadline_s, as the chutes come after it"
        for index, product in enumerate(lane.packing.product, 1):
            if lane.codes is not None and product.code not in lane.codes.values():
                yield f"packing.product[{index}].code: {product.code} is not among the lane's codes"
