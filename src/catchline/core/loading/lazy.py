"""References that keep a station's declaration free of heavy imports."""

from dataclasses import dataclass
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Generic, TypeVar, cast

T = TypeVar("T")


@dataclass(frozen=True)
class Lazy(Generic[T]):
    """`package.module:name`, imported on first use. It pickles, so workers can be handed it."""

    target: str

    def get(self) -> T:
        return cast(T, resolve_name(self.target))


def module_exists(module: str) -> bool:
    """Looks for the module without importing it."""
    try:
        return find_spec(module) is not None
    except (ImportError, ValueError):
        return False
