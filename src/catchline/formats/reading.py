"""What every reader shares: opening a file, its text or its array, and errors that name it."""

import io
import math
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import chardet
import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.core.reasons import declared_codes
from catchline.formats import limits, reasons
from catchline.formats.limits import Limit

if TYPE_CHECKING:
    from PIL.Image import Image

# A file, or in its place the numbers that it would hold.
Source: TypeAlias = "Path | NDArray[Any] | list[Any] | Image"
_ENCODINGS = ("utf-8", "utf-16", "gb18030", "cp1252")


@contextmanager
def reading(source: object) -> Iterator[None]:
    """Names the source in each InputError, and makes one of whatever a library raises."""
    name = str(source) if isinstance(source, Path | str) else f"<{type(source).__name__}>"
    try:
        yield
    except InputError as error:
        reason = error.reasons[0]
        if "file" not in reason.values:
            raise InputError(f"{name}: {error}") from None
        raise InputError(declared_codes()[reason.code](**reason.values | {"file": name})) from None
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(reasons.FILE_MISSING(file=name)) from None
    except PermissionError:
        raise InputError(reasons.FILE_LOCKED(file=name)) from None
    except BaseException as error:
        # Parsers raise anything on files that they do not know, and a Rust panic is no Exception.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise InputError(
            reasons.FILE_NOT_READ(file=name, format=Path(name).suffix or name)
        ) from error


def check_file(path: Path, size_limit: Limit = limits.FILE_BYTES) -> int:
    """The file's size in bytes."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise reasons.FILE_IS_FOLDER.error()
    if not status.st_size:
        raise reasons.FILE_EMPTY.error()
    size_limit.check(status.st_size)
    return status.st_size


def read_text(path: Path, size_limit: Limit, line_limit: Limit) -> str:
    check_file(path, size_limit)
    data = path.read_bytes()
    line_limit.check(data.count(b"\n") or data.count(b"\r"))
    text = data.decode(_encoding(_telling(data)), "replace").removeprefix("\ufeff")
    if text.count("\0", 0, 4096) > min(len(text), 4096) / 4 or text.startswith("PK\x03\x04"):
        raise reasons.FILE_NOT_TEXT.error()
    return text


@lru_cache(maxsize=1)  # A sheet's recordings all have one header.
def _encoding(sample: bytes) -> str:
    found = chardet.detect(sample, include_encodings=_ENCODINGS, no_match_encoding="gb18030")
    return found["encoding"] or "utf-8"


def _telling(data: bytes) -> bytes:
    """One row of the distinct cells that are not ASCII, and some digits.

    chardet's statistics are for prose. Given a whole table, it takes a column of 公 for Western
    text, and does not weigh a Chinese cell that lies far down.
    """
    lines = (line for line in (() if data.isascii() else io.BytesIO(data)) if not line.isascii())
    cells = (cell for line in lines for cell in re.split(rb"[,;\t\r\n]", line))
    return b",".join(dict.fromkeys(cell for cell in cells if not cell.isascii())) + b",1,1"


def read_array(source: Source, limit: Limit, numbers_each: int = 1) -> NDArray[Any]:
    """A .npy file's array, or a copy of a given one. Nothing is unpickled."""
    if not isinstance(source, Path):
        # A DataFrame keeps the names of its columns.
        if all(isinstance(name, str) for name in getattr(source, "columns", [0])):
            source = source.to_records(index=False)  # type: ignore[union-attr]
        try:
            array = np.asarray(source)
        except ValueError:
            raise reasons.ARRAY_NOT_NUMBERS.error(dtype=type(source).__name__) from None
        _check_array(array.shape, array.dtype, limit, numbers_each)
        if isinstance(source, np.ma.MaskedArray) and source.mask.any():
            return np.where(source.mask, np.nan, array)
        return array.copy()
    size = check_file(source)
    with source.open("rb") as file:
        version = npy.read_magic(file)  # type: ignore[no-untyped-call]
        read_header = npy.read_array_header_1_0 if version[0] == 1 else npy.read_array_header_2_0
        shape, by_column, dtype = read_header(file)  # type: ignore[no-untyped-call]
        _check_array(shape, dtype, limit, numbers_each)
        if math.prod(shape) * dtype.itemsize > size - file.tell():
            raise reasons.FILE_CUT_SHORT.error()
        array = np.fromfile(file, dtype, math.prod(shape))
    return array.reshape(shape, order="F" if by_column else "C")


def _check_array(shape: tuple[int, ...], dtype: np.dtype[Any], limit: Limit, each: int) -> None:
    kinds = {dtype[name].kind for name in dtype.names} if dtype.names else {dtype.kind}
    if not kinds <= set("fiu"):
        raise reasons.ARRAY_NOT_NUMBERS.error(dtype=dtype)
    limit.check(math.prod(shape) // (each if each in shape else 1))
