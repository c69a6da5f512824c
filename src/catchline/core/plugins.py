"""Stations, methods, drivers and PLC transports are entry points, the built-in ones too."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property
from importlib.metadata import EntryPoint, EntryPoints, entry_points
from typing import TypeVar

from catchline.core.errors import InputError

T = TypeVar("T")


@cache
def installed() -> EntryPoints:
    return entry_points()


class Plugins(Mapping[str, T]):
    """One group of entry points by name. Each is imported and checked when first asked for.

    `mistakes` lists what is wrong with a loaded declaration, given its name.
    """

    def __init__(
        self, group: str, kind: type[T], mistakes: Callable[[str, T], list[str]] | None = None
    ) -> None:
        self._group, self._kind, self._mistakes = group, kind, mistakes
        self._loaded: dict[str, T] = {}

    @cached_property
    def _entries(self) -> dict[str, list[EntryPoint]]:
        entries: dict[str, list[EntryPoint]] = {}
        for entry in installed().select(group=self._group):
            entries.setdefault(entry.name, []).append(entry)
        return entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __getitem__(self, name: str) -> T:
        if name not in self._loaded:
            self._loaded[name] = self._load(*self._entries[name])
        return self._loaded[name]

    def _load(self, entry: EntryPoint, *rivals: EntryPoint) -> T:
        title = f"The plug-in {entry.name!r} ({entry.value})"
        if rivals:
            raise InputError(f"{title} has the same name as {rivals[0].value}. Uninstall one.")
        try:
            loaded = entry.load()
        except InputError:
            raise
        except Exception as error:  # Importing runs the author's code.
            raise InputError(f"{title} failed to load: {type(error).__name__}: {error}") from error
        if not isinstance(loaded, self._kind):
            raise InputError(
                f"{title} must be a {self._kind.__name__}, and is a {type(loaded).__name__}."
            )
        if self._mistakes and (mistakes := self._mistakes(entry.name, loaded)):
            raise InputError(f"{title} cannot be used. {' '.join(mistakes)}")
        return loaded
