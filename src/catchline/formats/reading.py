"""What every reader shares: opening a file, its text, and errors that name it."""

import math
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catchline.core.errors import InputError
from catchline.formats import limits
from catchline.formats.limits import Limit

if TYPE_CHECKING:
    from numpy.typing import NDArray


@contextmanager
def reading(name: Path | str, kind: str) -> Iterator[None]:
    """Names the file in each InputError, and makes one of whatever a library raises."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except FileNotFoundError:
        raise InputError(f"{name} does not exist. Check its name and folder.") from None
    except PermissionError:
        raise InputError(f"{name} is locked. Close it elsewhere, or allow reading.") from None
    except BaseException as error:
        # Parsers raise anything on damaged files, and a Rust panic is no Exception.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        detail = " ".join(str(error).split())[:160] or type(error).__name__
        raise InputError(
            f"{name} cannot be read as {kind} ({detail}). "
            "It is damaged, cut short or of another kind. Save it again."
        ) from error


def check_file(path: Path, size_limit: Limit = limits.FILE_BYTES) -> int:
    """The file's size in bytes."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise InputError("It is a folder or a device. Name a file.")
    if not status.st_size:
        raise InputError("The file is empty. Save it again.")
    size_limit.check(status.st_size)
    return status.st_size


def read_text(path: Path, size_limit: Limit, line_limit: Limit) -> str:
    from charset_normalizer import from_bytes

    check_file(path, size_limit)
    # The library's statistics misjudge tables, which are mostly digits. With them off, it takes
    # the first of these encodings in which the whole file is valid. Western "müller" and "µs" are
    # valid GBK, but not in its common characters, GB2312.
    matches = from_bytes(
        path.read_bytes(),
        cp_isolation=["utf_8", "utf_16", "gb2312", "cp1252", "latin_1"],
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        language_threshold=math.inf,
        preemptive_behaviour=False,
    )
    text = str(matches.best())
    if text.count("\0", 0, 4096) > min(len(text), 4096) / 4 or text.startswith("PK\x03\x04"):
        raise InputError(
            "It is not plain text, or is UTF-16 without a byte-order mark, and its name ends in "
            "no other format that is read here. Correct its suffix, or save it as UTF-8 CSV."
        )
    # A short text cannot pass the limit, and counting would slow every stroke.
    if len(text) > line_limit.most:
        line_limit.check(max(text.count("\n"), text.count("\r")))
    return text


def read_npy(path: Path, limit: Limit, numbers_each: int = 1) -> "NDArray[Any]":
    """The array, whose size is checked from its header. Nothing is unpickled."""
    import numpy as np
    from numpy.lib import format as npy

    size = check_file(path)
    with path.open("rb") as file:
        version = npy.read_magic(file)  # type: ignore[no-untyped-call]
        read_header = npy.read_array_header_1_0 if version[0] == 1 else npy.read_array_header_2_0
        shape, by_column, dtype = read_header(file)  # type: ignore[no-untyped-call]
        kinds = {dtype[name].kind for name in dtype.names} if dtype.names else {dtype.kind}
        if not kinds <= set("fiu"):
            raise InputError(f"It holds {dtype}, not real numbers. Save a numeric array.")
        count = math.prod(shape)
        limit.check(count // numbers_each if numbers_each in shape else count)
        held = (size - file.tell()) // dtype.itemsize
        if count > held:
            raise InputError(f"It is cut short: {held:,} of {count:,} values. Save it again.")
        array = np.fromfile(file, dtype, count)
    return array.reshape(shape, order="F" if by_column else "C")
