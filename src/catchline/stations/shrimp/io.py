"""A stroke's file, to and from a piece."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.core.units import split_unit
from catchline.formats.waveforms import read_waveform, write_waveform
from catchline.stations.shrimp import text

# LabVIEW and time columns round the sampling interval, so 1300 Hz can read back as 1298.7.
_RATE_TOLERANCE = 0.01


def decode(cells: Mapping[str, Any]) -> Piece:
    if "file" not in cells:
        raise InputError(text.NO_STROKE())
    waveform = read_waveform(cells["file"])
    stated_hz, own_hz = cells.get("rate_hz"), waveform.rate_hz
    if stated_hz and own_hz and not math.isclose(stated_hz, own_hz, rel_tol=_RATE_TOLERANCE):
        raise InputError(text.RATE_CONFLICT(stated_hz=stated_hz, file_hz=own_hz))
    facts: dict[str, Any] = {"channel_names": list(waveform.channel_names)}
    if rate_hz := stated_hz or own_hz:
        facts["rate_hz"] = float(rate_hz)
    elif waveform.rate_doubt:
        facts["rate_doubt"] = waveform.rate_doubt
    if any(waveform.channel_units):
        facts["channel_units"] = list(waveform.channel_units)
    if waveform.full_scale:
        facts["full_scale"] = list(waveform.full_scale)
    return Piece({"stroke": waveform.samples}, facts)


def encode(piece: Piece, folder: Path, stem: str) -> dict[str, Any]:
    name = f"{stem}.csv"
    headers = piece.facts.get("channel_names", ())
    if units := piece.facts.get("channel_units"):
        headers = headers or [f"ch{number + 1}" for number in range(len(units))]
        headers = [
            f"{header} ({unit})" if unit and not split_unit(header)[1] else header
            for header, unit in zip(headers, units, strict=True)
        ]
    write_waveform(folder / name, piece.arrays["stroke"], headers)
    settings = {key: piece.facts[key] for key in ("rate_hz", "belt_mm_s") if key in piece.facts}
    return {"file": name, **settings}
