"""References that keep a station's declaration free of heavy imports."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Generic, TypeVar, cast

T = TypeVar("T")


@dataclass(frozen=True)
class Lazy(Generic[T]):
    """`package.module:name`, imported on first use. It pickles, so workers can be handed it."""

    target: str

    def get(self) -> T:
        return cast(T, resolve_name(self.target))
