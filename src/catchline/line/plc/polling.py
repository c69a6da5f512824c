"""Links on which the PLC is the server: Catchline reads and writes its tags."""

import gc
import logging
import time
from abc import abstractmethod
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import ClassVar, NamedTuple, NoReturn, Protocol

from pydantic import Field

from catchline.core.declaration.plc_mapping import PlcMapping
from catchline.core.errors import InputError
from catchline.devices.config import Port
from catchline.line.plc.answers import Answer
from catchline.line.plc.handshake import Handshake, next_number
from catchline.line.plc.messages import Result
from catchline.line.plc.reasons import VALUE_TOO_LARGE
from catchline.line.plc.tags import (
    Block,
    LaneTags,
    Tag,
    Values,
    lane_tags,
    plc_values,
    status_values,
)
from catchline.line.plc.transport import LaneLayout, TagList, Transport

TIMEOUT_S = 2.0
RECONNECT_S = 0.25
IMPORT_ADVICE = "Import the files that `catchline plc` writes, and download them to the PLC."
# A link that is lost for longer is logged, once for each cause.
_QUIET_S = 3.0
_LARGEST_REAL = 3.4e38
_MOST_NAMED = 8
_log = logging.getLogger("catchline.line")


class Change(NamedTuple):
    """`values` has the whole block, and `names` the tags that must be written."""

    block: Block
    values: Values
    names: Collection[str]


class Connection(Protocol):
    """Any exception ends the connection."""

    def read(self) -> list[Values]:
        """Each lane's block `from_plc`."""

    def write(self, changes: Sequence[Change]) -> None:
        """Returns once the PLC has confirmed them all."""


class PollingTransport(Transport):
    protocol: ClassVar[str]

    host: str = Field(
        default="127.0.0.1", pattern=r"^[A-Za-z0-9.:_-]+$", description="The PLC's address or name."
    )
    port: Port
    poll_s: float = Field(
        default=0.005, ge=0.001, le=0.1, description="How often the PLC's tags are read."
    )

    @abstractmethod
    def connect(self, lanes: Sequence[LaneTags]) -> AbstractContextManager[Connection]:
        """Writes nothing. Raises InputError if a tag is missing or has the wrong type."""

    @abstractmethod
    def address_of(self, lanes: Sequence[LaneTags], block: Block, tag: Tag) -> str:
        """As the PLC's own tools would show it."""

    def describe(self) -> str:
        return f"{self.protocol}: {self.host} port {self.port}"

    def check(self, lanes: Sequence[LaneLayout]) -> str:
        self.check_start()
        tags = lane_tags(lanes)
        with self._explained(), self.connect(tags) as connection:
            connection.read()
        names = ", ".join(f"{lane.layout.name} is {lane.name}" for lane in tags)
        return f"{self.describe()}. The PLC has every tag: {names}."

    def check_answer(self, mapping: PlcMapping, answer: Answer) -> None:
        for name, value in answer.values.items():
            if abs(value) > _LARGEST_REAL:
                raise InputError(VALUE_TOO_LARGE(name=name, value=value, limit=_LARGEST_REAL))

    def tag_list(self, lanes: Sequence[LaneLayout]) -> TagList:
        tags = lane_tags(lanes)
        return [
            {
                "lane": lane.layout.name,
                "name": tag.name,
                "address": self.address_of(tags, block, tag),
                "type": tag.type,
                "count": tag.count,
                "written_by": "PLC" if block is lane.from_plc else "Catchline",
                "start_value": tag.start_value,
                "meaning": tag.meaning,
            }
            for lane in tags
            for block in lane.blocks
            for tag in block.tags
        ]

    def serve(self, handshake: Handshake, lanes: Sequence[LaneLayout]) -> None:
        self.check_start()  # Imports the library, whose objects no collection then has to visit.
        gc.freeze()
        tags, logged, lost_s = lane_tags(lanes), set[str](), time.monotonic()
        while True:
            worked = False
            try:
                with self._explained(), self.connect(tags) as connection:
                    poller = Poller(handshake, tags, connection)
                    poller.fetch()
                    poller.send()
                    if logged:
                        _log.warning("The link to the PLC works (%s).", self.describe())
                    worked, logged = True, set()
                    poller.run(self.poll_s)
            except InputError as error:
                if worked:
                    lost_s = time.monotonic()
                if time.monotonic() - lost_s > _QUIET_S and str(error) not in logged:
                    logged.add(str(error))
                    _log.warning("%s Catchline keeps trying.", error)
            time.sleep(RECONNECT_S)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except Exception as error:  # The libraries raise many kinds, with no common base.
            cause = str(error).rstrip(".") or type(error).__name__
            raise InputError(
                f"No link to the PLC ({self.describe()}): {cause}. Check the host, the port, the "
                "cable and the PLC's access settings."
            ) from None


def refuse_tags(mistakes: Sequence[str]) -> None:
    if mistakes:
        more = [f"{len(mistakes) - _MOST_NAMED} more are wrong."] * (len(mistakes) > _MOST_NAMED)
        raise InputError(" ".join([*mistakes[:_MOST_NAMED], *more, IMPORT_ADVICE]))


def checked_layout(lane: LaneTags, told: Values, address: str) -> Values:
    """Where tags go by position, a write to any other data would damage the PLC's program."""
    if (found := told["layout_id"]) != lane.layout_id:
        refuse_tags(
            [
                f"{lane.name}.from_plc.layout_id ({address}) should be {lane.layout_id}, but is "
                f"{found}. So a tag is missing or has another type, or this is other data."
            ]
        )
    return told


class Poller:
    """One connection's traffic. A PLC's program runs on while its tags are read and written."""

    def __init__(
        self, handshake: Handshake, lanes: Sequence[LaneTags], connection: Connection
    ) -> None:
        self._handshake, self._lanes, self._connection = handshake, lanes, connection
        self._told: list[Values] = [{} for _ in lanes]
        self._shown: list[Result | None] = [None] * len(lanes)
        # Empty until it has been written: the PLC may hold a result from the last connection.
        self._status: list[Values] = [{} for _ in lanes]
        self._serial = 0

    def run(self, poll_s: float) -> NoReturn:
        fetch_s = time.monotonic()
        while True:
            self._handshake.wait(max(fetch_s - time.monotonic(), 0))
            if (now_s := time.monotonic()) >= fetch_s:
                fetch_s = now_s + poll_s
                self.fetch()
            self.send()

    def fetch(self) -> None:
        # The PLC writes a number after its values. So a read that follows the one which first
        # showed the number has all of them.
        earlier, told = self._told, self._connection.read()
        while _numbers(told) != _numbers(earlier):
            earlier, told = told, self._connection.read()
        for lane, values in zip(self._lanes, told, strict=True):
            # A stopped PLC still answers, but its `heartbeat_ack` stands still.
            if values != self._told[lane.index]:
                self._handshake.write(lane.index, plc_values(values))
        self._told = told

    def send(self) -> None:
        """`result_valid` is 0 for as long as the result's tags are being changed."""
        heartbeat = self._handshake.read_line().heartbeat
        cleared, results, statuses = list[Change](), list[Change](), list[Change]()
        for lane in self._lanes:
            view, valid = (
                self._handshake.read(lane.index),
                self._status[lane.index].get("result_valid"),
            )
            if view.result and view.result is not self._shown[lane.index]:
                if valid != 0:
                    cleared += self._change_status(lane, status_values(view, heartbeat, 0))
                values = lane.result_values(view.result)
                results.append(Change(lane.result, values, values.keys()))
                valid = self._serial = next_number(self._serial)
            self._shown[lane.index] = view.result
            status = status_values(view, heartbeat, valid if view.result and valid else 0)
            statuses += self._change_status(lane, status)
        for changes in filter(None, (cleared, results, statuses)):
            self._connection.write(changes)

    def _change_status(self, lane: LaneTags, values: Values) -> list[Change]:
        """Each tag costs the PLC time. In case it has restarted, all go with each heartbeat."""
        last, self._status[lane.index] = self._status[lane.index], values
        whole = last.get("heartbeat") != values["heartbeat"]
        names = [name for name in values if whole or values[name] != last[name]]
        return [Change(lane.status, values, names)] if names else []


def _numbers(told: Sequence[Values]) -> list[object]:
    return [values.get(name) for values in told for name in ("trigger", "weight_number")]
