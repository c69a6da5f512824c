"""Pictures of recorded pieces, each drawn once however many pages are open."""

import json
import threading
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from catchline.core.declaration.station import Station
from catchline.core.errors import InputError
from catchline.core.marks import Panel
from catchline.core.model import Model
from catchline.core.piece import Piece
from catchline.line.record.database import Row
from catchline.line.record.replay import changes_between
from catchline.line.record.store import Record, verdict_of
from catchline.web.pictures.drawing import close_up, panel_json, raw_panels

SMALL_PX, LARGE_PX = 480, 1400


class Gallery:
    def __init__(self, record_path: Path, stations: Mapping[str, Station]) -> None:
        self._record = Record(record_path)
        self._stations = stations
        # One at a time, so that pictures never take more than a core.
        self._lock = threading.Lock()
        self._drawn = lru_cache(maxsize=128)(self._draw)
        self._models = lru_cache(maxsize=12)(self._load)

    def picture(self, piece_id: int, width_px: int) -> bytes:
        with self._lock:
            # Not remembered: the raw data lands a moment after its row.
            if not self._record.raw_path(piece_id).is_file():
                return b'{"panels": []}'
            return self._drawn(piece_id, width_px)

    def close(self) -> None:
        with self._lock:
            self._record.close()

    def _draw(self, piece_id: int, width_px: int) -> bytes:
        piece, differs = self._record.piece(piece_id), False
        if not (panels := self._record.panels(piece_id, piece)):
            panels, differs = self._inspect_again(self._record.row(piece_id), piece)
        if width_px == SMALL_PX:
            panels = tuple(map(close_up, panels))
        drawn = [panel_json(panel, width_px) for panel in panels]
        return json.dumps({"panels": drawn, "differs": differs}).encode()

    def _inspect_again(self, row: Row, piece: Piece) -> tuple[tuple[Panel, ...], bool]:
        """The panels, and whether their answer differs from the line's, as after an upgrade."""
        model = self._models(row["station"], row["model_id"])
        if not (model and (verdict := model.inspect(piece)).panels):
            return self._inputs(row["station"], piece), False
        recorded = verdict_of(row)
        return verdict.panels, bool(
            recorded.values
            and changes_between(recorded, verdict, model.station).keys() - {"status"}
        )

    def _inputs(self, station: str, piece: Piece) -> tuple[Panel, ...]:
        known = self._stations.get(station)
        return (known and known.input_panels(piece)) or raw_panels(piece)

    def _load(self, station: str, model_id: int | None) -> Model | None:
        try:
            if model_id is None:
                return Model(self._stations[station])
            return self._record.model(model_id, self._stations)
        except (InputError, KeyError):  # The raw data can be shown all the same.
            return None
