"""One piece's raw file: a zip of NAME.png for each photo, NAME.npy for other arrays, and marks."""

import io
import os
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.core.marks import Panel
from catchline.line.record import overlays

# What reading a file that is missing or damaged raises.
UNREADABLE = (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile, zlib.error)

_MARKS = "marks.json"
# A narrower array is a set of channels. The upper limit is well inside libpng's.
_PHOTO_SIDES_PX = range(32, 30_000)


def raw_folder_of(record_file: Path) -> Path:
    """Named after the file, so that two records can share a folder."""
    return record_file.with_name(f"{record_file.stem}-raw")


def raw_path_in(raw_folder: Path, piece_id: int) -> Path:
    return raw_folder / str(piece_id // 1000) / f"{piece_id}.npz"


def draft_of(path: Path) -> Path:
    return path.with_suffix(".draft")


def write(
    path: Path, arrays: Mapping[str, NDArray[Any]], marked: Sequence[Panel], *, compress: bool
) -> int:
    """Returns the file's size. Compression loses nothing, and lets other threads run."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = draft_of(path)
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    try:
        with zipfile.ZipFile(draft, "w", method, compresslevel=1) as stored:
            for name, array in arrays.items():
                if compress and _is_photo(array):
                    stored.writestr(f"{name}.png", _to_png(array), zipfile.ZIP_STORED)
                else:
                    with stored.open(f"{name}.npy", "w") as member:
                        np.save(member, array, allow_pickle=False)
            if marked:
                stored.writestr(_MARKS, overlays.pack(marked))
        # Left to the system, half a minute's files would wait in memory, and then stall a commit.
        sync(draft)
        size = draft.stat().st_size
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return size


def sync(path: Path) -> None:
    with path.open("r+b") as written:
        os.fsync(written.fileno())


def read_arrays(path: Path) -> dict[str, NDArray[Any]]:
    arrays = {}
    with zipfile.ZipFile(path) as stored:
        for member in stored.namelist():
            name, _, suffix = member.rpartition(".")
            if suffix == "png":
                arrays[name] = _from_png(stored.read(member))
            elif suffix == "npy":
                arrays[name] = np.load(io.BytesIO(stored.read(member)))
    return arrays


def read_panels(path: Path, arrays: Mapping[str, NDArray[Any]]) -> tuple[Panel, ...]:
    with zipfile.ZipFile(path) as stored:
        # Format 1 kept the marks in the zip's comment.
        packed = stored.read(_MARKS) if _MARKS in stored.namelist() else stored.comment
    return overlays.unpack(packed, arrays) if packed else ()


def _is_photo(array: NDArray[Any]) -> bool:
    return (
        array.dtype == np.uint8
        and array.ndim >= 2
        and array.shape[2:] in ((), (3,))
        and all(side in _PHOTO_SIDES_PX for side in array.shape[:2])
    )


def _to_png(photo: NDArray[Any]) -> memoryview:
    """OpenCV's default settings are its fastest."""
    pixels = photo if photo.ndim == 2 else cv2.cvtColor(photo, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".png", pixels)[1].data


def _from_png(content: bytes) -> NDArray[Any]:
    pixels = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise ValueError("The photo is damaged.")
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)
