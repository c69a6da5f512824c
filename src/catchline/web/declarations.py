"""What a recorded model says of itself, read once: loading a model can take a second."""

import threading
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from catchline.core.declaration.station import Station
from catchline.core.errors import InputError
from catchline.core.model import Model
from catchline.core.reasons import Reason
from catchline.line.record.store import Record


class Declared(NamedTuple):
    answers: Mapping[str, Sequence[str]]
    notes: Sequence[Reason]


class Declarations:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._known: dict[tuple[str, int | None], Declared] = {}

    def of(self, record: Record, station: Station, model_id: int | None) -> Declared:
        """With no model, those of the station's untrained one, if it has such."""
        with self._lock:
            if (key := (station.name, model_id)) not in self._known:
                try:
                    stations = {station.name: station}
                    model = record.model(model_id, stations) if model_id else Model(station)
                except InputError as error:
                    return Declared({}, error.reasons if model_id else ())
                self._known[key] = Declared(model.answers(), model.notes())
            return self._known[key]
