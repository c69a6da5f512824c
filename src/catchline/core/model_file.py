"""The model file: a zip of `model.json` and `.npy` arrays, with no pickle."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from catchline.core.errors import InputError
from catchline.core.system.files import replacing

# A state that an earlier release would misread needs a new number. Earlier states open unchanged.
FORMAT_VERSION = 3
MAX_UNPACKED_BYTES = 1 << 30
_ARRAY_KEY = "__array__"


def pack(document: dict[str, Any]) -> bytes:
    """The same document always gives the same bytes."""
    members: dict[str, bytes] = {}

    def set_aside(value: object) -> object:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray):
            raise TypeError(f"A model cannot hold a {type(value).__name__}.")
        name, stream = f"{len(members)}.npy", io.BytesIO()
        np.save(stream, value, allow_pickle=False)
        members[name] = stream.getvalue()
        return {_ARRAY_KEY: name}

    text = json.dumps({"format_version": FORMAT_VERSION, **document}, default=set_aside, indent=1)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in {"model.json": text.encode(), **members}.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return packed.getvalue()


def unpack(source: Path | io.BytesIO, name: str) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(source) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{name} unpacks to more than 1 GiB, the limit for a model.")

            def fetch(node: dict[str, Any]) -> object:
                if _ARRAY_KEY not in node:
                    return node
                return np.load(io.BytesIO(archive.read(node[_ARRAY_KEY])), allow_pickle=False)

            document: dict[str, Any] = json.loads(archive.read("model.json"), object_hook=fetch)
            if (version := document.pop("format_version")) > FORMAT_VERSION:
                raise InputError(
                    f"{name} has model format {version}, and this Catchline reads up to "
                    f"{FORMAT_VERSION}. Upgrade Catchline."
                )
            return document
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot open the model {name}: {error.strerror}.") from None
    except Exception as error:  # The zip, JSON and .npy readers each fail in many ways.
        raise damaged(name, error) from None


def damaged(name: str, error: Exception) -> InputError:
    return InputError(
        f"{name} is damaged, or is not a Catchline model ({error}). Restore it, or train again."
    )


def write(path: Path, packed: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(packed)
