"""trimesh as it is with NumPy alone, which is all that its readers need.

It imports much of SciPy wherever that is installed, which takes longer than all the rest of a
cold inspection. The copy has its own name, so that a user's `import trimesh` stays whole.
"""

import importlib
import importlib.util
import sys
import threading
from functools import cache
from importlib.machinery import ModuleSpec
from types import ModuleType

_NAME = "_catchline_trimesh"
_UNNEEDED = ("scipy", "networkx")


class _Finder:
    """Finds the copy, and hides what it does not need, from one thread only."""

    def __init__(self) -> None:
        self._thread = threading.get_ident()

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if threading.get_ident() != self._thread:
            return None
        if name.partition(".")[0] in _UNNEEDED:
            raise ModuleNotFoundError(name=name)
        if name == _NAME and (installed := importlib.util.find_spec("trimesh")):
            return importlib.util.spec_from_file_location(name, installed.origin)
        return None


@cache
def lean_trimesh() -> ModuleType:
    finder = _Finder()
    # New lists, since another thread may be walking the old one.
    sys.meta_path = [finder, *sys.meta_path]
    try:
        return importlib.import_module(_NAME)
    finally:
        sys.meta_path = [other for other in sys.meta_path if other is not finder]
