"""The PLC's side of the link: its data types and a sample program, in three makers' languages."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined

from catchline.line.plc.registers import NO_VALUE, READ_END, SECOND_WRITE
from catchline.line.plc.tags import TAG_BYTES, LaneTags, lane_tags
from catchline.line.plc.transport import LaneLayout, Transport
from catchline.line.plc.transports.logix import array_name

# The beam must be clear this long before a new piece. A crab's leg leads its body by 120 ms.
DEBOUNCE_MS = 150
# Pieces that can be between the photo-eye and the gate.
SLOTS = 64
_MAX_COMMENT = 120


@dataclass(frozen=True)
class Variable:
    """One of the sample program's own."""

    section: str
    name: str
    type: str
    meaning: str = ""
    count: int = 1
    start_value: float | None = None


def program_files(plc: Transport, layouts: Sequence[LaneLayout]) -> dict[str, bytes]:
    """By file name."""
    templates = Environment(
        loader=PackageLoader(__name__, "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["comment"] = _comment
    on_modbus, lanes = plc.kind == "modbus", lane_tags(layouts)
    templates.globals.update(
        on_modbus=on_modbus,
        on_arrays=plc.kind == "logix",
        db=getattr(plc, "db", None),
        variables_of=lambda lane: _variables(lane, on_modbus),
        array_name=array_name,
        NO_VALUE=NO_VALUE,
        SLOTS=SLOTS,
        TAG_BYTES=TAG_BYTES,
    )

    def render(template: str, encoding: str, **values: object) -> bytes:
        text = templates.get_template(f"{template}.jinja").render(values)
        return text.replace("\n", "\r\n").encode(encoding)

    return {
        "catchline.st": render("iec", "utf-8", lanes=lanes),
        # TIA Portal reads a source as UTF-8 only if it has the mark.
        "catchline.scl": render("scl", "utf-8-sig", lanes=lanes),
        # Studio 5000 imports one program at a time.
        **{f"catchline-{lane.name}.L5X": render("l5x", "utf-8", lane=lane) for lane in lanes},
    }


def _comment(text: str) -> str:
    """Leaves no character that could end a comment, begin a pragma, or be XML."""
    return re.sub(r"[^\w .,:+-]", "_", text)[:_MAX_COMMENT]


def _variables(lane: LaneTags, on_modbus: bool) -> list[Variable]:
    result, mapping = f"Catchline_{lane.name}_result", lane.layout.mapping
    variables = [
        Variable("input", "PhotoEye", "BOOL", "True while a piece blocks the beam"),
        Variable("input", "Encoder", "DINT", "The count of the belt, or 0"),
        Variable("input", "Job", "DINT", "The model and recipe, or 0"),
        Variable("input", "AtGate", "DINT", "The piece at the gate or knife, from your tracking"),
        Variable("input", "ScanMs", "DINT", "The period of this task", start_value=10),
        Variable(
            "input", "DebounceMs", "DINT", "A shorter gap is part of the piece", 1, DEBOUNCE_MS
        ),
        Variable("output", "MayFeed", "BOOL", "Stop feeding while it is false"),
        Variable("output", "Piece", "DINT", "The number of the last piece, for your tracking"),
        Variable("output", "Gate", "DINT", "The code of the piece at the gate. 0 is recheck"),
        *(Variable("own", name, "BOOL") for name in ("Started", "Armed")),
        *(Variable("own", name, "DINT") for name in ("Beat", "StillMs", "ClearMs", "Seen", "Slot")),
        Variable("own", "Taken", result),
        Variable("own", "Kept", result, "The pieces on the belt", SLOTS),
    ]
    if mapping.cut:
        variables += [
            Variable(
                "input", "MmPerCount", "REAL", "Travel along the knife x. Negative if x falls"
            ),
            Variable("output", "MayCut", "BOOL", "Never cut while it is false"),
            Variable("output", "KnifeXMm", "REAL", "Where the cut is now"),
            Variable("output", "KnifeSlantDeg", "REAL", "The slant of the cut"),
            Variable("own", "TravelMm", "REAL"),
        ]
    if mapping.cut and mapping.tail_cut:
        variables += [
            Variable("output", "MayCutTail", "BOOL", "Never cut the tail while it is false"),
            Variable("output", "TailXMm", "REAL", "Where the tail cut is now"),
        ]
    if on_modbus:
        variables += [
            Variable("input", "Reads", "INT", "By offset. Read 10 and up in one request", READ_END),
            Variable(
                "output",
                "Writes",
                "INT",
                "By offset. Write 0 to 5, and 90 and up",
                SECOND_WRITE.stop,
            ),
            *(Variable("own", name, "DINT") for name in ("Whole", "LowWord")),
        ]
    return variables
