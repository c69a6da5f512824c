"""How long work tells its caller where it is."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

T = TypeVar("T")


class Progress(Protocol):
    def __call__(self, items: Iterable[T], title: str, total: int, /) -> Iterable[T]: ...


def silent(items: Iterable[T], title: str, total: int, /) -> Iterable[T]:
    return items
