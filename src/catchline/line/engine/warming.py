"""Paying imports and first calls before a lane is ready, so that its first piece does not."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from catchline.core.columns import Row
from catchline.core.declaration.station import Station
from catchline.core.model import Model
from catchline.core.piece import Piece
from catchline.devices.base import ExportedFile, Frame
from catchline.devices.folder.config import FolderConfig
from catchline.line.config import LaneConfig, plc_mapping_of
from catchline.line.record import monitoring
from catchline.line.record.store import Record


def warm_model(model: Model, record: Record) -> None:
    """On a recent piece if one serves, or else on a simulated one."""
    piece_ids = monitoring.recent_sound_ids(record, model.station.name, 3)
    if not any(model.inspect(record.piece(piece_id)).values for piece_id in piece_ids):
        model.inspect(simulated_piece(model.station))
        for variant in model.station.more_demos.values():
            if {*plc_mapping_of(variant.get()).demo.delays_s}.isdisjoint(model.unused()):
                model.inspect(simulated_piece(variant.get()))


def warm_input(station: Station, lane: LaneConfig, name: str) -> None:
    """Whatever turns this input's readings into pieces."""
    device = lane.inputs[name].device
    gives = device.gives if device else None
    if gives is ExportedFile:
        # A file that is already in a watched folder tells which format's reader is needed.
        found = device.folder.glob(device.pattern) if isinstance(device, FolderConfig) else ()
        earlier = next(filter(Path.is_file, found), None)
        if not earlier or station.read(Row("", {**lane.settings, name: earlier})).fault:
            with TemporaryDirectory() as folder:
                cells = station.encode.get()(simulated_piece(station), Path(folder), "warm")
                station.read(Row("", {**cells, name: Path(folder, cells[name])}))
    elif gives is Frame:
        _warm_photo_decoders()
    elif station.streaming and plc_mapping_of(station).feeds[name] == "stream":
        station.streaming.splitter.get()


def simulated_piece(station: Station) -> Piece:
    return station.simulator.get()(np.random.default_rng(0)).piece


def _warm_photo_decoders() -> None:
    import cv2

    from catchline.formats.images import decode_image

    for suffix in (".jpg", ".png", ".tif"):
        decode_image(cv2.imencode(suffix, np.zeros((8, 8, 3), np.uint8))[1].tobytes(), suffix)
