"""The models that a config names."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from catchline.core.errors import InputError
from catchline.core.model import Model
from catchline.core.station import Station
from catchline.line.config import LaneConfig, LineConfig
from catchline.line.control.changes import CONFIG_AUTHOR, Control, simulated_model_refusal
from catchline.line.record.store import Record


class JobSource(NamedTuple):
    name: str
    path: Path | None
    options: Mapping[str, Any]


def job_sources(lane: LaneConfig) -> dict[int, JobSource]:
    """A job with no model of its own has the lane's, with the job's options over the lane's."""
    sources = {0: JobSource("", lane.model, lane.options)}
    for job in lane.job:
        options = job.options if job.model else lane.options | job.options
        sources[job.number] = JobSource(job.name, job.model or lane.model, options)
    return sources


def configured_model(lane: LaneConfig, station: Station, source: JobSource) -> Model | None:
    """None if the job has no model yet, and so collects."""
    if source.path is None:
        method = station.method("default")
        method.parse_options(source.options)
        return Model(station, options=source.options) if method.works_untrained else None
    model = Model.load(source.path, {station.name: station}).with_options(**source.options)
    if model.card.simulated and not lane.allow_simulated_model:
        raise simulated_model_refusal(str(source.path), lane.name)
    return model


def declare_lanes(config: LineConfig, stations: Mapping[str, Station], record: Record) -> None:
    for lane in config.lane:
        jobs = {}
        for number, source in job_sources(lane).items():
            model = configured_model(lane, stations[lane.station], source)
            model_name = source.path.name if source.path else "untrained"
            jobs[number] = source.name, _store(record, lane, number, model, model_name)
        Control(record, CONFIG_AUTHOR).declare_lane(
            lane.name, lane.station, jobs, allow_simulated_model=lane.allow_simulated_model
        )


def _store(
    record: Record, lane: LaneConfig, job: int, model: Model | None, name: str
) -> int | None:
    """A new release may pack the same model differently, which must not undo a promotion."""
    if model is None:
        return None
    model_id = record.store_model(model, name)
    earlier = "SELECT configured_id FROM jobs WHERE lane = ? AND job = ? AND configured_id != ?"
    if row := record.db.execute(earlier, (lane.name, job, model_id)).fetchone():
        with suppress(InputError):
            if record.model(row[0], {lane.station: model.station}).to_bytes() == model.to_bytes():
                return int(row[0])
    return model_id
