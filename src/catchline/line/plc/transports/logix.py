"""Controller tags of an Allen-Bradley Logix PLC, over EtherNet/IP.

Each block is one DINT array, which takes one short request. The PLC's program copies it to or
from a data type with named members.
"""

import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar

from pydantic import Field

from catchline.core.loading.extras import needs_extra
from catchline.devices.config import Port
from catchline.line.plc.polling import (
    TIMEOUT_S,
    Change,
    Connection,
    PollingTransport,
    checked_layout,
    refuse_tags,
)
from catchline.line.plc.tags import TAG_BYTES, Block, LaneTags, Tag, Values

_BYTE_ORDER = "<"
# How pylogix words the replies to a name that the controller does not have.
_NO_SUCH_TAG = ("Path segment error", "Path destination unknown")


class LogixTransport(PollingTransport):
    protocol: ClassVar[str] = "Logix"

    kind: str = "logix"
    port: Port = Field(default=44818, description="The PLC's port.")
    slot: int = Field(default=0, ge=0, le=255, description="The controller's slot in its chassis.")

    def check_start(self) -> None:
        with needs_extra("logix", "The Logix link"):
            import pylogix  # noqa: F401

    def address_of(self, lanes: Sequence[LaneTags], block: Block, tag: Tag) -> str:
        return _element(block, tag)

    @contextmanager
    def connect(self, lanes: Sequence[LaneTags]) -> Iterator[Connection]:
        from pylogix import PLC

        with PLC(self.host, self.slot, TIMEOUT_S, port=self.port) as plc:
            blocks = [block for lane in lanes for block in lane.blocks]
            refuse_tags([mistake for block in blocks if (mistake := _mistake(plc, block))])
            yield _Arrays(plc, lanes)


def array_name(block: Block) -> str:
    return f"Catchline_{block.lane}_{block.name}"


def _element(block: Block, tag: Tag) -> str:
    return f"{array_name(block)}[{block.offset_of(tag) // TAG_BYTES}]"


def _mistake(plc: Any, block: Block) -> str | None:
    name, length = array_name(block), block.size // TAG_BYTES
    first = plc.Read(name)
    if first.Status in _NO_SUCH_TAG:
        return f"The tag {name} is missing."
    _value_of(first)
    _, type_name, _ = plc.CIPTypes[plc.KnownTags[name][0]]
    if type_name != "DINT":
        return f"The tag {name} should be DINT[{length}], but is {type_name}."
    if plc.Read(name, length).Status != "Success":
        return f"The tag {name} should be DINT[{length}], but is shorter."
    return None


def _value_of(response: Any) -> Any:
    if response.Status != "Success":
        raise ConnectionError(f"{response.Status}, at the tag {response.TagName}")
    return response.Value


class _Arrays:
    def __init__(self, plc: Any, lanes: Sequence[LaneTags]) -> None:
        self._plc, self._lanes = plc, lanes

    def read(self) -> list[Values]:
        return [self._read(lane) for lane in self._lanes]

    def write(self, changes: Sequence[Change]) -> None:
        for block, values, names in changes:
            _, span = block.span_of(names)
            words = struct.iter_unpack(f"{_BYTE_ORDER}i", span.pack(values, _BYTE_ORDER))
            _value_of(self._plc.Write(_element(block, span.tags[0]), [word for (word,) in words]))

    def _read(self, lane: LaneTags) -> Values:
        block = lane.from_plc
        words = _value_of(self._plc.Read(array_name(block), block.size // TAG_BYTES))
        told = block.unpack(struct.pack(f"{_BYTE_ORDER}{len(words)}i", *words), _BYTE_ORDER)
        return checked_layout(lane, told, _element(block, block.tags[-1]))
