"""The types that a plug-in's author needs. docs/how-to/plug-in.md shows their use."""

from catchline.core.columns import Column
from catchline.core.declaration.plc_mapping import Demo, PlcMapping
from catchline.core.declaration.station import Specimen, Station, Streaming
from catchline.core.declaration.stream import Block
from catchline.core.declaration.translations import Translations
from catchline.core.errors import InputError
from catchline.core.loading.lazy import Lazy
from catchline.core.marks import Mark, Panel
from catchline.core.method import Example, Inspector, Method, Options, State, measure_all
from catchline.core.piece import Piece
from catchline.core.reasons import Reason, ReasonCode
from catchline.core.verdict import Status, Verdict
from catchline.devices.base import Device, DeviceError, ExportedFile, Frame, Rows, Weighing
from catchline.devices.clock import now_s
from catchline.devices.config import ConfigPath, DriverConfig, Port
from catchline.formats.images import read_image, write_image
from catchline.line.plc.answers import Answer
from catchline.line.plc.handshake import Handshake, LaneValues, PlcValues
from catchline.line.plc.transport import LaneLayout, Transport

__all__ = [
    "Answer",
    "Block",
    "Column",
    "ConfigPath",
    "Demo",
    "Device",
    "DeviceError",
    "DriverConfig",
    "Example",
    "ExportedFile",
    "Frame",
    "Handshake",
    "InputError",
    "Inspector",
    "LaneLayout",
    "LaneValues",
    "Lazy",
    "Mark",
    "Method",
    "Options",
    "Panel",
    "Piece",
    "PlcMapping",
    "PlcValues",
    "Port",
    "Reason",
    "ReasonCode",
    "Rows",
    "Specimen",
    "State",
    "Station",
    "Status",
    "Streaming",
    "Translations",
    "Transport",
    "Verdict",
    "Weighing",
    "measure_all",
    "now_s",
    "read_image",
    "write_image",
]
