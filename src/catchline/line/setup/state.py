"""What set-up has stored for a lane, and how that changes the lane's config.

Stored values go by the config's own keys: `settings.NAME`, `inputs.NAME.after_s` (or `after_mm`),
`knife.x` and `knife.y`. The daily check's object is `reference`.
"""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel

from catchline.core.declaration.plc_mapping import Feed
from catchline.core.declaration.station import Station
from catchline.line.config import LaneConfig, LineConfig, plc_mapping_of
from catchline.line.record import setups
from catchline.line.record.database import Row
from catchline.line.record.store import Record
from catchline.line.setup import reasons
from catchline.line.telemetry.status import Fault, FaultCode

Mode = Literal["setup", "check"]
REFERENCE = "reference"
# The author, and the step, of a change that gives keys back to the config.
CONFIG = "config"
CHECK_EVERY_S = 24 * 3600


class LaneDescription(BaseModel):
    """What the page and the commands need of a lane's config, which they cannot read."""

    feeds: dict[str, Feed]
    # The inputs that have a window which can be measured.
    timed: list[str]
    # The camera that `mm_per_px` describes, and the profiler that `pitch_mm` does.
    camera: str | None
    profiler: str | None
    has_knife: bool
    # The input whose readings start pieces, on a lane with no PLC.
    trigger_input: str | None
    deadline_s: float
    trigger_tolerance_s: float
    # With an encoder, windows are in mm.
    top_speed_mm_s: float | None
    # The config's own value for each key that it has and set-up may change.
    configured: dict[str, Any]


@dataclass(frozen=True)
class SetupState:
    mode: Mode | None = None
    round: int = 0
    values: Mapping[str, Any] = field(default_factory=dict)
    # While there are any, the lane gives no `ok`.
    holds: tuple[Fault, ...] = ()


def read_states(record: Record) -> dict[str, SetupState]:
    return {row["lane"]: _state(row) for row in setups.lane_states(record)}


def _state(row: Row) -> SetupState:
    values: dict[str, Any] = {}
    for _, change in sorted(json.loads(row["changes"]).items(), key=lambda item: int(item[0])):
        values |= change
    holds = []
    if row["mode"]:
        reason = reasons.IN_SETUP if row["mode"] == "setup" else reasons.IN_CHECK
        holds.append(Fault(FaultCode.SETUP, reason(who=row["who"])))
    if row["failed_findings"]:
        failed = [each for each in json.loads(row["failed_findings"]) if not each["passed"]]
        holds.append(Fault(FaultCode.CHECK, *map(_failure, failed)))
    in_force = {key: value for key, value in values.items() if value is not None}
    return SetupState(row["mode"], row["round"], in_force, tuple(holds))


def _failure(finding: Mapping[str, Any]) -> str:
    if finding["measured"] is None:
        return reasons.CHECK_UNMEASURED(key=finding["key"])
    names = ("key", "measured", "expected", "tolerance")
    return reasons.CHECK_OFF(**{name: finding[name] for name in names})


def check_is_due(record: Record, lane: str) -> bool:
    """With a reference object: after a day, or after a change to what the sensors read."""
    since_s, has_reference = time.time() - CHECK_EVERY_S, False
    for change in setups.changes(record, lane):
        keys = json.loads(change["new_values"])
        has_reference |= REFERENCE in keys and not change["undone_s"]
        if any(key.startswith(("settings.", REFERENCE)) for key in keys):
            since_s = max(since_s, change["undone_s"] or change["time_s"])
    return has_reference and all(row["time_s"] < since_s for row in setups.checks(record, lane, 1))


def calibrated(lane: LaneConfig, values: Mapping[str, Any]) -> LaneConfig:
    """The lane with the stored values in place of the config's."""

    def under(prefix: str) -> dict[str, Any]:
        return {
            key.removeprefix(prefix): tuple(value) if isinstance(value, list) else value
            for key, value in values.items()
            if key.startswith(prefix)
        }

    return lane.model_copy(
        update={
            "settings": lane.settings | under("settings."),
            "inputs": {
                name: given.model_copy(update=under(f"inputs.{name}."))
                for name, given in lane.inputs.items()
            },
            "knife": lane.knife and lane.knife.model_copy(update=under("knife.")),
        }
    )


def as_it_will_run(config: LineConfig, stations: Mapping[str, Station]) -> list[LaneConfig]:
    """Each lane with what its record has stored, if there is a record. Nothing is written."""
    if not config.record.path.is_file():
        return list(config.lane)
    lanes = []
    with Record(config.record.path) as record:
        states = read_states(record)
        for lane in config.lane:
            description = _describe(config, lane, stations[lane.station])
            values = states.get(lane.name, SetupState()).values
            outdated = _outdated(record, lane.name, description, values)
            lanes.append(calibrated(lane, {key: values[key] for key in values.keys() - outdated}))
    return lanes


def declare_setups(config: LineConfig, stations: Mapping[str, Station], record: Record) -> None:
    """A stored value stays in force until the config gives its key another value than before."""
    with record.transaction():
        states = read_states(record)
        for lane in config.lane:
            description = _describe(config, lane, stations[lane.station])
            values = states.get(lane.name, SetupState()).values
            if keys := _outdated(record, lane.name, description, values):
                setups.add_change(record, lane.name, CONFIG, CONFIG, dict.fromkeys(keys))
                record.audit(CONFIG, lane.name, "setup_outdated", keys=", ".join(keys))
            setups.describe_lane(record, lane.name, description.model_dump_json())
            setups.next_round(record, lane.name)


def _outdated(
    record: Record, lane: str, now: LaneDescription, values: Mapping[str, Any]
) -> list[str]:
    if not (row := setups.lane_row(record, lane)):
        return []
    before = LaneDescription.model_validate_json(row["description"])
    keys = [key for key in values if before.configured.get(key) != now.configured.get(key)]
    knife_keys = [key for key in values if key.startswith("knife.")]
    # The two rows of the knife's map hold only together.
    return sorted({*keys, *knife_keys} if set(keys) & set(knife_keys) else keys)


def _describe(config: LineConfig, lane: LaneConfig, station: Station) -> LaneDescription:
    feeds = plc_mapping_of(station).feeds
    settings = {column.name for column in station.settings}

    def first_fed_by(feed: Feed, setting: str) -> str | None:
        name = next((name for name in feeds if feeds[name] == feed), None)
        return name if setting in settings and name in lane.inputs else None

    configured: dict[str, Any] = {f"settings.{key}": each for key, each in lane.settings.items()}
    for name, given in lane.inputs.items():
        for key, window in (("after_s", given.after_s), ("after_mm", given.after_mm)):
            if window:
                configured[f"inputs.{name}.{key}"] = list(window)
    if lane.knife:
        configured |= {"knife.x": list(lane.knife.x), "knife.y": list(lane.knife.y)}
    trigger_input = next(iter(lane.inputs)) if lane.trigger == "sensor" else None
    return LaneDescription(
        feeds={name: feeds[name] for name in lane.inputs},
        timed=[
            name
            for name, given in lane.inputs.items()
            if not (given.from_plc or given.takes_first or name == trigger_input)
        ],
        camera=first_fed_by("photo", "mm_per_px"),
        profiler=first_fed_by("stream", "pitch_mm"),
        has_knife=lane.knife is not None,
        trigger_input=trigger_input,
        deadline_s=lane.deadline_s,
        trigger_tolerance_s=config.plc.trigger_tolerance_s,
        top_speed_mm_s=lane.encoder.top_speed_mm_s if lane.encoder else None,
        configured=configured,
    )
