"""The file that a cell names, also where the sheet was typed on Windows."""

import os
from pathlib import Path, PureWindowsPath
from unicodedata import normalize

from catchline.core.errors import InputError
from catchline.formats import reasons


class FileFinder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.absolute()
        self._listings: dict[Path, dict[str, list[str]]] = {}
        # Each file found away from its Windows folder, and the path that it was taken for.
        self._moved: dict[Path, PureWindowsPath] = {}

    def find(self, typed: str) -> Path:
        """The absolute path. One that does not exist is left for the file's reader to report."""
        # Windows' "Copy as path" adds quotes.
        typed = typed.strip('"')
        path = self._folder / typed
        # Path.exists raises on a name that is too long.
        if os.path.exists(path):  # noqa: PTH110
            return path
        windows = PureWindowsPath(typed)
        if not windows.drive:
            path = self._folder / typed.replace("\\", "/")
            start = Path(path.anchor) if windows.root else self._folder
            return self._walk(start, windows.parts[bool(windows.root) :]) or path
        # The folder was copied from another machine: take the longest ending that is here.
        for start_index in range(max(1, len(windows.parts) - 20), len(windows.parts)):
            if found := self._walk(self._folder, windows.parts[start_index:]):
                if self._moved.setdefault(found, windows) != windows:
                    raise InputError(
                        reasons.PATHS_COLLIDE(typed=typed, other=self._moved[found], found=found)
                    )
                return found
        return path

    def _walk(self, path: Path, parts: tuple[str, ...]) -> Path | None:
        """Follows names as Windows does, in any case."""
        for part in parts:
            names = [part] if part == ".." else self._listing(path).get(_any_case(part), [])
            if part not in names and len(names) != 1:
                return None
            path /= part if part in names else names[0]
        return path

    def _listing(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._listings:
            listing = self._listings.setdefault(folder, {})
            try:
                for entry in folder.iterdir():
                    listing.setdefault(_any_case(entry.name), []).append(entry.name)
            except OSError:
                pass
        return self._listings[folder]


def _any_case(name: str) -> str:
    return normalize("NFC", name).casefold()
