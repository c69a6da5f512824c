"""The models that a config names."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from catchline.core.declaration.station import Station
from catchline.core.errors import InputError
from catchline.core.model import Model
from catchline.line.config import LaneConfig, LineConfig
from catchline.line.control.changes import CONFIG_AUTHOR, Control, simulated_model_refusal
from catchline.line.control.gates import check_gates
from catchline.line.packing.lane import check_standing_boxes
from catchline.line.record import lanes
from catchline.line.record.store import Record


class JobSource(NamedTuple):
    name: str
    path: Path | None
    options: Mapping[str, Any]

    @property
    def model_name(self) -> str:
        return self.path.name if self.path else "untrained"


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
        if not method.works_untrained:
            return None
        model = Model(station, options=source.options)
    else:
        model = Model.load(source.path, {station.name: station}).with_options(**source.options)
        if model.card.simulated and not lane.allow_simulated_model:
            raise simulated_model_refusal(str(source.path), lane.name)
    check_gates(model, source.model_name, lane.name, lane.sort_by, lane.codes)
    return model


def promoted_id(record: Record, lane: LaneConfig, job: int, configured: Model | None) -> int | None:
    """A model from the page stays in charge until the config names another, or forbids it."""
    row = lanes.find_job(record, lane.name, job)
    if row is None or row["model_id"] in (None, row["configured_id"]):
        return None
    if record.model_row(row["model_id"])["simulated"] and not lane.allow_simulated_model:
        return None
    return row["model_id"] if _is_same(record, row["configured_id"], configured) else None


def check_promoted(
    record: Record, lane: LaneConfig, station: Station, job: int, configured: Model | None
) -> None:
    """The config's codes must also fit a model that was promoted, and stays in charge."""
    if not (model_id := promoted_id(record, lane, job, configured)):
        return
    try:
        model = record.model(model_id, {station.name: station})
    except InputError:  # The running lane reports it, and the page can then roll it back.
        return
    check_gates(model, record.model_row(model_id)["name"], lane.name, lane.sort_by, lane.codes)


def declare_lanes(config: LineConfig, stations: Mapping[str, Station], record: Record) -> None:
    for lane in config.lane:
        check_standing_boxes(record, lane.name, lane.packing)
        jobs = {}
        for number, source in job_sources(lane).items():
            model = configured_model(lane, stations[lane.station], source)
            check_promoted(record, lane, stations[lane.station], number, model)
            jobs[number] = source.name, _store(record, lane, number, model, source.model_name)
        Control(record, CONFIG_AUTHOR).declare_lane(
            lane.name,
            lane.station,
            jobs,
            allow_simulated_model=lane.allow_simulated_model,
            sort_by=lane.sort_by,
            codes=lane.codes,
        )


def _store(
    record: Record, lane: LaneConfig, job: int, model: Model | None, name: str
) -> int | None:
    """A new release may pack the same model differently, which must not undo a promotion."""
    if model is None:
        return None
    model_id = record.store_model(model, name)
    row = lanes.find_job(record, lane.name, job)
    if row and row["configured_id"] != model_id and _is_same(record, row["configured_id"], model):
        return int(row["configured_id"])
    return model_id


def _is_same(record: Record, model_id: int | None, model: Model | None) -> bool:
    if model_id is None or model is None:
        return model_id is None and model is None
    with suppress(InputError):
        stored = record.model(model_id, {model.station.name: model.station})
        return stored.to_bytes() == model.to_bytes()
    return False
