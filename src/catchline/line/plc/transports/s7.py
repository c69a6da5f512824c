"""A Siemens data block, read and written with PUT/GET."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar

from pydantic import Field

from catchline.core.errors import InputError
from catchline.core.loading.extras import needs_extra
from catchline.devices.config import Port
from catchline.line.plc.polling import (
    IMPORT_ADVICE,
    Change,
    Connection,
    PollingTransport,
    checked_layout,
)
from catchline.line.plc.tags import Block, LaneTags, Tag, Values

BYTE_ORDER = ">"


class S7Transport(PollingTransport):
    protocol: ClassVar[str] = "S7"

    kind: str = "s7"
    port: Port = Field(default=102, description="The PLC's port.")
    rack: int = Field(default=0, ge=0, le=7, description="The CPU's rack.")
    slot: int = Field(default=1, ge=0, le=31, description="1 on an S7-1200 or 1500, 2 on a 300.")
    db: int = Field(default=100, ge=1, le=65535, description="The data block's number.")

    def describe(self) -> str:
        return f"{super().describe()}, DB{self.db}"

    def check_start(self) -> None:
        with needs_extra("s7", "The S7 link"):
            import snap7  # noqa: F401

    def address_of(self, lanes: Sequence[LaneTags], block: Block, tag: Tag) -> str:
        return f"DB{self.db}.DBD{block_offsets(lanes)[block] + block.offset_of(tag)}"

    @contextmanager
    def connect(self, lanes: Sequence[LaneTags]) -> Iterator[Connection]:
        import snap7

        logging.getLogger("snap7").setLevel(logging.CRITICAL)
        client = snap7.Client()
        try:
            client.connect(self.host, self.rack, self.slot, self.port)
            yield _DataBlock(self, client, lanes)
        finally:
            client.disconnect()


def block_offsets(lanes: Sequence[LaneTags]) -> dict[Block, int]:
    """Where each block begins in the data block, in bytes."""
    offsets, offset = {}, 0
    for lane in lanes:
        for block in lane.blocks:
            offsets[block] = offset
            offset += block.size
    return offsets


class _DataBlock:
    def __init__(self, config: S7Transport, client: Any, lanes: Sequence[LaneTags]) -> None:
        self._db, self._client, self._lanes = config.db, client, lanes
        self._offsets = block_offsets(lanes)
        self._guards = [
            config.address_of(lanes, lane.from_plc, lane.from_plc.tags[-1]) for lane in lanes
        ]

    def read(self) -> list[Values]:
        return [self._read(lane) for lane in self._lanes]

    def write(self, changes: Sequence[Change]) -> None:
        for block, values, names in changes:
            offset, span = block.span_of(names)
            data = bytearray(span.pack(values, BYTE_ORDER))
            self._client.db_write(self._db, self._offsets[block] + offset, data)

    def _read(self, lane: LaneTags) -> Values:
        from snap7.error import S7ProtocolError

        block, start = lane.from_plc, self._offsets[lane.from_plc]
        try:
            data = self._client.db_read(self._db, start, block.size)
        except S7ProtocolError as error:
            raise InputError(
                f"{lane.name}.from_plc is missing: the PLC does not give bytes {start} to "
                f"{start + block.size - 1} of DB{self._db} ({error}). {IMPORT_ADVICE} Give the "
                "block this number, turn its optimized access off, and permit PUT/GET."
            ) from None
        return checked_layout(lane, block.unpack(data, BYTE_ORDER), self._guards[lane.index])
