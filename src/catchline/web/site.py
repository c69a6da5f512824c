"""What every request shares, and the shapes of what it may send."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from catchline.core.declaration.station import Station
from catchline.core.errors import InputError
from catchline.line.record.database import Row
from catchline.line.record.store import Record, reasons_of
from catchline.line.setup.steps import Proposal
from catchline.line.telemetry.status import StatusBoard
from catchline.web.background import Trainer
from catchline.web.declarations import Declarations
from catchline.web.downloads import Downloads
from catchline.web.pictures.gallery import Gallery
from catchline.web.reasons import translated
from catchline.web.recent import RecentPieces, fate_of, outcome_of
from catchline.web.refusals import STATION_NOT_INSTALLED, ConfirmationError
from catchline.web.reservations import Reservations

Json = dict[str, Any]
Id = Annotated[int, Field(ge=0, lt=2**53)]
# One line of text: a spreadsheet's cell cannot hold control characters.
_LINE: Json = {"strip_whitespace": True, "max_length": 100, "pattern": r"^[^\x00-\x1f\x7f]*$"}
Name = Annotated[str, StringConstraints(min_length=1, **_LINE)]
NameOrBlank = Annotated[str, StringConstraints(**_LINE)]
Lanes = Annotated[list[str], Field(min_length=1)]


class Query(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Change(Query):
    who: Name
    # The questions that have been answered with yes.
    confirmed: frozenset[str] = frozenset()

    def confirm(self, question: str, **details: Any) -> None:
        if question not in self.confirmed:
            raise ConfirmationError(question, **details)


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
    trainer: Trainer = field(default_factory=Trainer)
    downloads: Downloads = field(default_factory=Downloads)
    recent: RecentPieces = field(default_factory=RecentPieces)
    reservations: Reservations = field(default_factory=Reservations)
    declarations: Declarations = field(default_factory=Declarations)
    # By lane: the latest result of a set-up step, with its id and its round, until it is saved.
    proposals: dict[str, tuple[str, int, Proposal]] = field(default_factory=dict)
    # By view, lane and input: what set-up last measured, after what identifies the readings.
    measured: dict[tuple[str, str, str], tuple[object, Json]] = field(default_factory=dict)

    def station_of(self, record: Record, lane: str) -> Station:
        if (name := record.lane_row(lane)["station"]) not in self.stations:
            raise InputError(STATION_NOT_INSTALLED(station=name, lane=lane))
        return self.stations[name]

    def piece_json(self, row: Row) -> Json:
        piece = decoded(row, "results", "labels", "facts")
        del piece["faults"]
        fate = fate_of(self.stations.get(row["station"]), outcome_of(row), piece["results"])
        return piece | {"reasons": translated(reasons_of(row)), "fate": fate}


def decoded(row: Row, *json_columns: str) -> Json:
    plain = dict(row)
    return plain | {name: json.loads(plain[name] or "null") for name in json_columns}
