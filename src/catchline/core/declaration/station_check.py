"""What is wrong with a station's declaration, found when it loads and not at its first `ok`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import fields

from catchline.core.declaration.plc_mapping import PlcMapping
from catchline.core.declaration.station import Station
from catchline.core.loading.lazy import Lazy, module_exists


def station_mistakes(name: str, station: Station) -> list[str]:
    mistakes = [*_names(name, station), *_missing_modules(station)]
    if mistakes:
        return mistakes
    try:
        if station.translations:
            station.translations.get()  # This also declares the station's reason codes.
        mapping = station.plc_mapping.get() if station.plc_mapping else None
    except Exception as error:  # Importing runs the author's code.
        return [f"Its text or PLC mapping failed to load: {type(error).__name__}: {error}"]
    return [*_mapping(station, mapping)] if mapping else []


def _names(name: str, station: Station) -> Iterator[str]:
    if station.name != name:
        yield f"It is registered as {name!r}, but its name is {station.name!r}."
    if not station.inputs:
        yield "It has no input."
    if "default" not in station.methods:
        yield f"It has no default method. Add the entry point {name}.default to catchline.methods."
    for column, count in Counter(column.name for column in station.columns).items():
        if count > 1:
            yield f"It has {count} columns named {column}."
    inputs = [column.name for column in station.inputs]
    for label in station.labels:
        if label.stands_in_for not in (None, *inputs):
            yield f"{label.name} stands in for {label.stands_in_for}, which is not an input."
    if station.main_label not in (None, *(label.name for label in station.labels)):
        yield f"Its main_label, {station.main_label}, is not a label."
    if unwatched := [value for value in station.sensor_health if value not in station.watched]:
        yield f"sensor_health names {', '.join(unwatched)}, which must be in watched too."


def _missing_modules(station: Station) -> Iterator[str]:
    """The modules are only looked for, since importing them all would slow every command."""
    parts = {field.name: getattr(station, field.name) for field in fields(station)}
    for part, reference in {**parts, **station.baselines, **station.methods}.items():
        if isinstance(reference, Lazy):
            module = reference.target.partition(":")[0]
            if not module_exists(module):
                yield f"Its {part} is in the module {module}, which does not exist."


def _mapping(station: Station, mapping: PlcMapping) -> Iterator[str]:
    inputs = [column.name for column in station.inputs]
    if strangers := [name for name in mapping.feeds if name not in inputs]:
        yield f"Its PLC mapping feeds {', '.join(strangers)}, which is not an input."
    if "stream" in mapping.feeds.values() and not station.streaming:
        yield "Its PLC mapping has a stream, so it needs `streaming`."
    words = {label.name: [*label.spellings] for label in station.labels if label.kind == "choice"}
    # A flag in a register reads as 0 or 1, unless it has codes.
    flags = [label.name for label in station.labels if label.kind == "flag"]
    words |= {name: ["false", "true"] for name in flags if name in mapping.codes}
    yield from (f"In its PLC mapping: {mistake}" for mistake in mapping.mistakes(words))
