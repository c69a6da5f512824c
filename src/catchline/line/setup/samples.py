"""The files in which a line hands its latest readings to the page and the commands."""

import hashlib
import json
import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from catchline.core.piece import Piece
from catchline.core.system.files import replacing
from catchline.line.record.raw.files import UNREADABLE
from catchline.line.record.store import reasons_from_json, reasons_json


@dataclass(frozen=True, eq=False)
class Sample:
    """One input's reading of one object, or the last stretch of its stream."""

    piece: Piece
    # Seconds since 1970. It also tells one sample from the next.
    time_s: float

    @property
    def age_s(self) -> float:
        return time.time() - self.time_s


class Timing(NamedTuple):
    """In belt time: when the photo-eye was tripped, and when each input was read."""

    triggers_s: list[float]
    readings_s: dict[str, list[float]]


class SampleFolder:
    """One lane's, for one round. What an earlier round left is never read."""

    def __init__(self, record_path: Path, lane: str, round_number: int) -> None:
        digest = hashlib.sha256(lane.encode()).hexdigest()[:16]
        self._lane_path = record_path.with_name(f"{record_path.stem}-setup") / digest
        self._path = self._lane_path / str(round_number)

    def empty(self) -> None:
        """Of every round."""
        shutil.rmtree(self._lane_path, ignore_errors=True)

    def write(self, name: str, sample: Sample, *, stream: bool = False) -> None:
        piece = sample.piece
        about = {
            "time_s": sample.time_s,
            "facts": dict(piece.facts),
            "encoder_count": piece.encoder_count,
            "faults": reasons_json(piece.faults),
        }
        text = json.dumps(about, default=lambda value: value.tolist())
        arrays: dict[str, Any] = {f"array.{key}": each for key, each in piece.arrays.items()}
        with replacing(self._file(name, stream)) as draft:
            np.savez(draft, about=text, **arrays)

    def read(self, name: str, *, stream: bool = False) -> Sample | None:
        try:
            with np.load(self._file(name, stream)) as stored:
                about = json.loads(stored["about"].item())
                arrays = {key[len("array.") :]: stored[key] for key in stored if key != "about"}
        except UNREADABLE:
            return None
        faults = reasons_from_json(about["faults"], None)
        piece = Piece(arrays, about["facts"], encoder_count=about["encoder_count"], faults=faults)
        return Sample(piece, about["time_s"])

    def time_s(self, name: str, *, stream: bool = False) -> float | None:
        """The sample's, without reading its arrays."""
        try:
            with np.load(self._file(name, stream)) as stored:
                return float(json.loads(stored["about"].item())["time_s"])
        except UNREADABLE:
            return None

    def write_timing(self, timing: Timing) -> None:
        with replacing(self._path / "timing.json") as draft:
            draft.write_text(json.dumps(timing), encoding="utf-8")

    def read_timing(self) -> Timing:
        try:
            return Timing(*json.loads((self._path / "timing.json").read_bytes()))
        except OSError:
            return Timing([], {})

    def _file(self, name: str, stream: bool) -> Path:
        return self._path / f"{name}.{'stream' if stream else 'piece'}.npz"
