"""What a PLC transport offers. It only moves the handshake's values, whole or not at all."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from inspect import isabstract
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import Field, SerializeAsAny

from catchline.core.declaration.plc_mapping import PlcMapping
from catchline.core.loading.plugins import Plugins
from catchline.devices.config import Table, chosen_by_kind

if TYPE_CHECKING:
    from catchline.line.plc.answers import Answer
    from catchline.line.plc.handshake import Handshake


# Rows of a table, all with the same columns.
TagList = Sequence[Mapping[str, object]]


@dataclass(frozen=True)
class LaneLayout:
    """What a transport needs to lay out a lane's registers or tags."""

    name: str
    mapping: PlcMapping


class Transport(Table):
    """The `[plc]` table, as a subclass that an entry point of `catchline.transports` names.

    Import the protocol's library inside the methods: every process of a line loads this class.
    """

    kind: str
    trigger_tolerance_s: float = Field(
        default=0.1, ge=0.02, le=5, description="How long a trigger may take to arrive."
    )

    @abstractmethod
    def describe(self) -> str:
        """One line that says where the link is."""

    @abstractmethod
    def serve(self, handshake: Handshake, lanes: Sequence[LaneLayout]) -> None:
        """Runs for ever, in a process of its own, and reconnects by itself.

        A server calls `handshake.write` and `read` as the PLC's requests come. A client polls: it
        fetches the PLC's values for `write`, sends what `read` gives, and then calls `wait`.
        """

    def check_start(self) -> None:
        """Raises InputError if `serve` could never work. A PLC that is away is no such error."""

    def check(self, lanes: Sequence[LaneLayout]) -> str:
        """For `catchline check`: says what it found, or raises InputError."""
        self.check_start()
        return self.describe()

    def check_answer(self, mapping: PlcMapping, answer: Answer) -> None:
        """Raises InputError if it cannot carry this answer. The piece is then `unsure`."""

    def tag_list(self, lanes: Sequence[LaneLayout]) -> TagList:
        """For `catchline plc`: each tag or register, with its address."""
        return []

    def make_credentials(self) -> list[Path]:
        """For `catchline plc`: makes the keys that the link lacks, and returns their files."""
        return []


def _mistakes(_: str, transport: type) -> list[str]:
    if not issubclass(transport, Transport):
        return ["It must be a subclass of Transport."]
    if isabstract(transport):
        return [f"It must define {' and '.join(sorted(transport.__abstractmethods__))}."]
    return []


TRANSPORTS = Plugins("catchline.transports", type, _mistakes)
PlcConfig = Annotated[SerializeAsAny[Transport], chosen_by_kind(TRANSPORTS, "modbus")]
