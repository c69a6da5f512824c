"""The types that a plug-in's author needs. docs/plugins.md shows their use."""

from catchline.core.columns import Column
from catchline.core.errors import InputError
from catchline.core.lazy import Lazy
from catchline.core.marks import Mark, Panel
from catchline.core.method import Example, Inspector, Method, Options, State, measure_all
from catchline.core.piece import Piece
from catchline.core.plc_mapping import Demo, PlcMapping
from catchline.core.reasons import Reason, ReasonCode
from catchline.core.station import Specimen, Station, Streaming
from catchline.core.translations import Translations
from catchline.core.verdict import Status, Verdict
from catchline.formats.images import read_image, write_image

__all__ = [
    "Column",
    "Demo",
    "Example",
    "InputError",
    "Inspector",
    "Lazy",
    "Mark",
    "Method",
    "Options",
    "Panel",
    "Piece",
    "PlcMapping",
    "Reason",
    "ReasonCode",
    "Specimen",
    "State",
    "Station",
    "Status",
    "Streaming",
    "Translations",
    "Verdict",
    "measure_all",
    "read_image",
    "write_image",
]
