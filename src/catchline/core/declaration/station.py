"""A station is a declaration: everything outside `stations/` works from this alone."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from catchline.core.columns import Column, Row
from catchline.core.errors import InputError
from catchline.core.loading.lazy import Lazy
from catchline.core.loading.plugins import targets
from catchline.core.piece import Piece

if TYPE_CHECKING:
    from numpy.random import Generator

    from catchline.core.declaration.paper import Paper
    from catchline.core.declaration.plc_mapping import PlcMapping
    from catchline.core.declaration.stream import Passage, Splitter
    from catchline.core.declaration.translations import Translations
    from catchline.core.marks import Panel
    from catchline.core.method import Method
    from catchline.core.verdict import Verdict


@dataclass(frozen=True)
class Specimen:
    """A simulated animal and the truth about it."""

    piece: Piece
    labels: Mapping[str, Any]
    group: str | None = None


class Simulator(Protocol):
    def __call__(self, rng: Generator, *, drift: float = 0.0) -> Specimen:
        """One animal. `drift`, from 0 to 1, wears the sensor or changes the animals.

        Further keyword-only parameters, with defaults, are the options of `simulate --set`.
        """


class StreamSimulator(Protocol):
    def __call__(self, rng: Generator, *, per_minute: float) -> Iterator[Passage]:
        """An endless stream."""


@dataclass(frozen=True)
class Streaming:
    """For a station whose sensor runs continuously."""

    # The piece's array that the stream's rows fill.
    array: str
    splitter: Lazy[Callable[[Mapping[str, Any]], Splitter]]
    simulator: Lazy[StreamSimulator]


@dataclass(frozen=True)
class Station:
    name: str
    summary: str
    # The first input is the one that files on the command line fill.
    inputs: tuple[Column, ...]
    settings: tuple[Column, ...]
    labels: tuple[Column, ...]
    # Decodes a row's files, given its inputs and settings.
    decode: Lazy[Callable[[Mapping[str, Any]], Piece]]
    # Writes a piece's files into a folder, named after a stem, and returns its row's cells.
    encode: Lazy[Callable[[Piece, Path, str], Mapping[str, Any]]]
    simulator: Lazy[Simulator]
    # Besides these, a station has each entry point `STATION.NAME` of `catchline.methods`.
    methods: Mapping[str, Lazy[Method]] = field(default_factory=dict)
    # Naive methods that `evaluate` puts beside the others.
    baselines: Mapping[str, Lazy[Method]] = field(default_factory=dict)
    # The paper's random split: the share tested, and how many times it was drawn.
    paper_split: tuple[float, int] = (0.3, 1)
    # The experiments of that paper, for `reproduce`.
    paper: Lazy[Paper] | None = None
    # Further figures for one labelled verdict, such as yield; `evaluate` averages each.
    row_scores: Lazy[Callable[[Mapping[str, Any], Verdict], Mapping[str, float]]] | None = None
    # The values that tables show, and the numeric ones whose drift raises an alarm.
    shown: tuple[str, ...] = ()
    watched: tuple[str, ...] = ()
    # The watched values that describe the sensor, not the animal. Their alarm withholds `ok`.
    sensor_health: tuple[str, ...] = ()
    # The answers, by value, for which an `ok` piece is rejected. The page colours by this.
    rejects: Mapping[str, tuple[bool | str, ...]] = field(default_factory=dict)
    # A lot's summary counts pieces by the first values, and gives statistics of the second.
    lot_keys: tuple[str, ...] = ()
    lot_measures: tuple[str, ...] = ()
    # Figures of a whole lot, from those values of each piece that is `ok`.
    lot_figures: Lazy[Callable[[Iterable[Mapping[str, Any]]], Mapping[str, float]]] | None = None
    # Further values that those figures need.
    lot_figure_values: tuple[str, ...] = ()
    streaming: Streaming | None = None
    plc_mapping: Lazy[PlcMapping] | None = None
    # Further lanes of the demo, by name: this station with another simulator and other inputs.
    more_demos: Mapping[str, Lazy[Station]] = field(default_factory=dict)
    translations: Lazy[Translations] | None = None
    # Panels of a piece's inputs as they came, for a verdict that has measured nothing.
    preview: Lazy[Callable[[Piece], tuple[Panel, ...]]] | None = None
    # Named numbers for a user's own estimator, from one piece alone. A refusal is an InputError.
    features: Lazy[Callable[[Piece], Mapping[str, float]]] | None = None
    # The label that such an estimator learns, unless another is named.
    main_label: str | None = None
    # The pixel length of the reference animal in a piece, for `calibrate`.
    reference_length_px: Lazy[Callable[[Piece], float]] | None = None
    # File inputs that each decode alone, to an array of their own name. Training then reads less.
    separate_files: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        methods = dict(self.methods)
        for entry, (target, *rivals) in targets("catchline.methods").items():
            station, _, name = entry.partition(".")
            if station == self.name and rivals:
                raise InputError(f"Both {target} and {rivals[0]} are {entry}. Uninstall one.")
            if station == self.name:
                methods.setdefault(name, Lazy(target))
        default_first = sorted(methods.items(), key=lambda item: item[0] != "default")
        object.__setattr__(self, "methods", dict(default_first))

    def __repr__(self) -> str:
        return f"<Station {self.name}: {self.summary}>"

    @property
    def columns(self) -> tuple[Column, ...]:
        return (*self.inputs, *self.settings, *self.labels)

    def method(self, name: str) -> Method:
        known = {**self.methods, **self.baselines}
        if name not in known:
            raise InputError(f"{self.name} has no method {name!r}. Use one of: {', '.join(known)}.")
        from catchline.core.method import Method

        if not isinstance(method := known[name].get(), Method):
            raise InputError(f"{known[name].target} must be a Method, to be {self.name}.{name}.")
        return method

    def input_panels(self, piece: Piece) -> tuple[Panel, ...]:
        """Never raises, since a piece that was refused may hold anything."""
        if self.preview and piece.arrays:
            with suppress(Exception):
                return self.preview.get()(piece)
        return ()

    def read(self, row: Row) -> Piece:
        """The row's piece. What cannot be read becomes the piece's fault, never an exception."""
        stand_ins = (label for label in self.labels if label.stands_in_for)
        names = [column.name for column in (*self.inputs, *self.settings, *stand_ins)]
        faults = [row.faults[name] for name in names if name in row.faults]
        if faults:
            return Piece(id=row.id, faults=tuple(faults))
        cells = {name: row.cells[name] for name in names if name in row.cells}
        try:
            piece = self.decode.get()(cells)
        except InputError as error:
            return Piece(id=row.id, faults=error.reasons)
        files = {column.name for column in self.inputs if column.kind == "file"}
        facts = {name: cell for name, cell in cells.items() if name not in files}
        return replace(piece, id=row.id, facts={**facts, **piece.facts})
