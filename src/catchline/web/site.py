"""What every request shares, and the shapes of what it may send."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from catchline.core.errors import InputError
from catchline.core.station import Station
from catchline.line.record.database import Row
from catchline.line.record.store import Record, reasons_of
from catchline.line.telemetry.status import StatusBoard
from catchline.web.background import Trainer
from catchline.web.downloads import Downloads
from catchline.web.pictures.gallery import Gallery
from catchline.web.reasons import translated

Json = dict[str, Any]
Id = Annotated[int, Field(ge=0, lt=2**53)]
# One line of text: a spreadsheet's cell cannot hold control characters.
Name = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, min_length=1, max_length=100, pattern=r"^[^\x00-\x1f\x7f]*$"
    ),
]


class Query(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Change(Query):
    who: Name


class Job(Query):
    lane: str
    job: Id = 0

    def row(self, record: Record) -> Row:
        return record.job_row(self.lane, self.job)


@dataclass(frozen=True)
class Site:
    stations: Mapping[str, Station]
    board: StatusBoard
    gallery: Gallery
    trainer: Trainer
    downloads: Downloads

    def station_of(self, record: Record, lane: str) -> Station:
        if (name := record.lane_row(lane)["station"]) not in self.stations:
            raise InputError(f"The station {name} of {lane} is not installed. Install its plug-in.")
        return self.stations[name]


def decoded(row: Row, *json_columns: str) -> Json:
    plain = dict(row)
    return plain | {name: json.loads(plain[name] or "null") for name in json_columns}


def piece_json(row: Row) -> Json:
    piece = decoded(row, "results", "labels", "facts")
    del piece["faults"]
    return piece | {"reasons": translated(reasons_of(row))}
