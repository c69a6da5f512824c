"""Pictures of recorded pieces, each drawn once however many pages are open."""

import json
import threading
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from catchline.core.errors import InputError
from catchline.core.marks import Panel
from catchline.core.model import Model
from catchline.core.piece import Piece
from catchline.core.station import Station
from catchline.line.record.store import Record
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
        piece = self._record.piece(piece_id)
        if not (panels := self._record.panels(piece_id, piece)):
            row = self._record.row(piece_id)
            model = self._models(row["station"], row["model_id"])
            panels = (model and model.inspect(piece).panels) or self._inputs(row["station"], piece)
        if width_px == SMALL_PX:
            panels = tuple(map(close_up, panels))
        return json.dumps({"panels": [panel_json(panel, width_px) for panel in panels]}).encode()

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
