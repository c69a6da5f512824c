"""Stations, methods, drivers and PLC transports are entry points, the built-in ones too."""

from collections.abc import Callable, Iterator, MutableMapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from importlib.metadata import EntryPoint, entry_points
from pkgutil import resolve_name
from typing import TypeVar

from catchline.core.errors import InputError

T = TypeVar("T")


@cache
def installed() -> list[EntryPoint]:
    """Read once, since each reading looks through every installed package."""
    found = entry_points()
    groups = [group for group in found.groups if group.startswith("catchline.")]
    return [entry for group in groups for entry in found.select(group=group)]


def targets(group: str) -> dict[str, list[str]]:
    """The `module:name` of each entry point in the group. Two packages may claim one name."""
    found: dict[str, list[str]] = {}
    for entry in installed():
        if entry.group == group:
            found.setdefault(entry.name, []).append(entry.value)
    return found


class Plugins(MutableMapping[str, T]):
    """One group of entry points by name. Each is imported and checked when first asked for.

    `mistakes` lists what is wrong with a declaration, given its name. The names in `first` lead
    the order. Assigning to a name adds a plug-in that is in no package.
    """

    def __init__(
        self,
        group: str,
        kind: type[T],
        mistakes: Callable[[str, T], list[str]] | None = None,
        first: Sequence[str] = (),
    ) -> None:
        self._group, self._kind, self._mistakes, self._first = group, kind, mistakes, first
        self._loaded: dict[str, T] = {}

    @cached_property
    def _targets(self) -> dict[str, list[str]]:
        found = targets(self._group)
        return {name: found[name] for name in self._first if name in found} | found

    def __iter__(self) -> Iterator[str]:
        return iter(self._targets)

    def __len__(self) -> int:
        return len(self._targets)

    def __contains__(self, name: object) -> bool:
        return name in self._targets

    def __getitem__(self, name: str) -> T:
        if name not in self._loaded:
            self[name] = self._load(name, *self._targets[name])
        return self._loaded[name]

    def __setitem__(self, name: str, plugin: T) -> None:
        if not isinstance(plugin, self._kind):
            raise InputError(
                f"The plug-in {name!r} must be a {self._kind.__name__}, and is a "
                f"{type(plugin).__name__}."
            )
        if self._mistakes and (mistakes := self._mistakes(name, plugin)):
            raise InputError(f"The plug-in {name!r} cannot be used. {' '.join(mistakes)}")
        self._targets.setdefault(name, [])
        self._loaded[name] = plugin

    def __delitem__(self, name: str) -> None:
        del self._targets[name]
        self._loaded.pop(name, None)

    def usable(self) -> dict[str, T]:
        """Those that load, so that one broken plug-in stops only the work that names it."""
        plugins = {}
        for name in self:
            with suppress(InputError):
                plugins[name] = self[name]
        return plugins

    def _load(self, name: str, target: str, *rivals: str) -> T:
        if rivals:
            raise InputError(
                f"Both {target} and {rivals[0]} are the plug-in {name!r}. Uninstall one."
            )
        try:
            plugin: T = resolve_name(target)
        except InputError:
            raise
        except Exception as error:  # Importing runs the author's code.
            raise InputError(
                f"The plug-in {name!r} ({target}) failed to load: {type(error).__name__}: {error}"
            ) from error
        return plugin
