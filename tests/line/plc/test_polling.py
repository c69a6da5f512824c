"""A PLC's program runs between any two tags of a request."""

import pytest

from catchline.core.errors import InputError
from catchline.line.engine.entry import Outcome
from catchline.line.plc.answers import Answer
from catchline.line.plc.handshake import BUFFER_SIZE, PLC_CONNECT_S, PLC_TIMEOUT_S, Handshake
from catchline.line.plc.messages import Heartbeat, PlcState, Result, Signals, Trigger
from catchline.line.plc.polling import Poller
from catchline.line.plc.registers import READ_END, Registers
from catchline.line.plc.tags import lane_tags
from catchline.line.plc.transports.s7 import S7Transport
from catchline.line.simulation.links import to_registers
from tests.line.plc.bench import FISH, LANES, answer_for


class Plc:
    def __init__(self, order=list):
        self.now_s, self.told, self.seen, self.reads, self._order = 0.0, [], [], [], order
        (self.lane,) = lanes = lane_tags(LANES[1:])
        self.memory = {
            name: v for block in self.lane.blocks for name, v in block.start_values.items()
        }
        self.handshake = Handshake([0], lambda: self.now_s, self.told.append)
        self.poller = Poller(self.handshake, lanes, self)

    def read(self):
        self.memory |= self.reads.pop(0) if self.reads else {}
        return [{tag.name: self.memory[tag.name] for tag in self.lane.from_plc.tags}]

    def write(self, changes):
        for name, value in self._order(
            [(n, each.values[n]) for each in changes for n in each.names]
        ):
            self.memory[name] = value
            if self.memory["result_valid"]:
                self.seen.append({tag.name: self.memory[tag.name] for tag in self.lane.result.tags})

    def post(self, number):
        trigger = Trigger(0, number, 0, 0, stamp=number)
        self.handshake.take(Result(trigger, 1, Outcome.OK, answer_for(number), 7, -3, 70_000))


@pytest.mark.parametrize("order", [list, reversed])
def test_half_a_result_is_never_marked_valid(order):
    plc, whole = Plc(order), []
    for number in range(1, BUFFER_SIZE + 4):  # The first result stands, is dropped, or turns late.
        plc.now_s = 2 * (number > BUFFER_SIZE + 1)
        plc.post(number)
        plc.poller.send()
        whole.append(plc.lane.result_values(plc.handshake.read(0).result))
    names = plc.seen[0].keys()
    assert all(
        seen in [{name: each[name] for name in names} for each in whole] for seen in plc.seen
    )
    assert {(seen["result_number"], seen["outcome"]) for seen in plc.seen} == {
        (1, 1),
        (2, 1),
        (3, 4),
        (4, 4),
    }


def test_a_trigger_is_not_joined_to_the_last_pieces_count():
    plc = Plc()
    plc.poller.fetch()
    plc.reads = [{"trigger": 1}, {"stamp": 5, "encoder": 900}]
    plc.poller.fetch()
    assert [(each.number, each.stamp, each.encoder_count) for each in plc.told] == [(1, 5, 900)]


def test_a_stopped_plc_is_silent_though_it_answers():
    plc = Plc()
    for plc.now_s in (0, PLC_TIMEOUT_S + 1):
        plc.poller.fetch()
    plc.handshake.take(Heartbeat((Signals(),)))
    assert plc.told == [PlcState(0, silent=True)]


def test_a_plc_has_time_to_connect_after_a_start():
    plc = Plc()
    for plc.now_s, is_silent in ((PLC_CONNECT_S - 1, False), (PLC_CONNECT_S + 1, True)):
        plc.handshake.take(Heartbeat((Signals(),)))
        assert (PlcState(0, silent=True) in plc.told) == is_silent


def test_tags_and_registers_hold_the_same_values():
    plc = Plc()
    plc.handshake.take(Heartbeat((Signals(True, 6, True, -1, 9, 70_001, frozenset({32})),)))
    plc.post(5)
    plc.poller.send()
    registers = Registers(plc.handshake, LANES[1:]).read(100, READ_END)
    for block in (plc.lane.status, plc.lane.result):
        expected = to_registers(block, plc.memory)
        assert {at: registers[at] for at in expected} == expected


def test_a_value_that_no_real_holds_is_refused():
    with pytest.raises(InputError, match="head_mm"):
        S7Transport().check_answer(FISH, Answer(1, {"head_mm": 1e39}))
