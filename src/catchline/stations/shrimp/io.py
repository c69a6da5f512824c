"""A shrimp's stroke and photo, to and from a piece."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.core.units import split_unit
from catchline.formats.images import SUFFIXES, read_image, write_image
from catchline.formats.waveforms import read_waveform, write_waveform
from catchline.stations.shrimp import text

# LabVIEW and time columns round the sampling interval, so 1300 Hz can read back as 1298.7.
_RATE_TOLERANCE = 0.01


def decode(cells: Mapping[str, Any]) -> Piece:
    """A photo that is named in `file`, as on the command line, is taken as the photo."""
    cells = dict(cells)
    if "photo" not in cells and getattr(cells.get("file"), "suffix", "").lower() in SUFFIXES:
        cells["photo"] = cells.pop("file")
    photo = {"photo": read_image(cells["photo"])} if "photo" in cells else {}
    if "file" in cells:
        stroke = _decode_stroke(cells)
        return Piece({**stroke.arrays, **photo}, stroke.facts)
    if not photo:
        raise InputError(text.NO_INPUT())
    return Piece(photo)


def _decode_stroke(cells: Mapping[str, Any]) -> Piece:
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
    cells = _encode_stroke(piece, folder, stem) if "stroke" in piece.arrays else {}
    if "photo" in piece.arrays:
        # A line's photos lose nothing, so that a model trains on the pixels that it will meet.
        cells["photo"] = f"{stem}.jpg" if piece.trigger_time_s is None else f"{stem}.png"
        write_image(folder / cells["photo"], piece.arrays["photo"])
        if "mm_per_px" in piece.facts:
            cells["mm_per_px"] = piece.facts["mm_per_px"]
    return cells


def _encode_stroke(piece: Piece, folder: Path, stem: str) -> dict[str, Any]:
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
