import pytest

from catchline.core.declaration.plc_mapping import Demo, PlcMapping
from catchline.line.engine.entry import Outcome
from catchline.line.plc.answers import Answer, Cut
from catchline.line.plc.handshake import LAST_NUMBER, Handshake
from catchline.line.plc.messages import (
    BoxAck,
    Delivery,
    EncoderCount,
    Heartbeat,
    Loss,
    LotRequest,
    PlcWeight,
    Result,
    Signals,
    Trigger,
)
from catchline.line.plc.reasons import RESULT_EXPIRED
from catchline.line.plc.registers import READ_END, At, Registers
from catchline.line.plc.transport import LaneLayout

MAPPING = PlcMapping({"file": "stream"}, {"offset_mm": 10}, Demo(1, {}, 1, 1))


class Bench:
    def __init__(self, last_number=0):
        self.now_s, self.told = 500.0, []
        self.handshake = Handshake([last_number, 0], lambda: self.now_s, self.told.append)
        self.registers = Registers(self.handshake, [LaneLayout("a", MAPPING)] * 2)
        self.registers.write(100 + At.TRIGGER, [last_number])

    def read(self):
        return self.registers.read(100, READ_END)

    def trigger(self, number):
        assert self.registers.write(100, [3, 1, 2, self.read()[At.CLOCK], number])
        return self.told[-1] if self.told else None

    def answer(self, trigger):
        self.handshake.take(
            Result(
                trigger, self.now_s + 1, Outcome.OK, Answer(2, {"offset_mm": -0.5}), 0, -1, 70_000
            )
        )

    def heard(self, kind):
        return [message for message in self.told if isinstance(message, kind)]

    def beat(self, **signals):
        self.handshake.take(Heartbeat((Signals(**signals),) * 2))

    def acknowledge(self, number):
        self.registers.write(100 + At.RESULT_ACK, [number])


def test_a_result_stays_until_its_own_number_is_acknowledged():
    bench = Bench()
    first = bench.trigger(1)
    assert first == Trigger(0, 1, 500.0, 500.0, 3, 50_000 % 32768, 65538)
    bench.answer(first)
    bench.answer(bench.trigger(2))
    shown = [1, 1, first.stamp, 1, 2, 3, 0xFFFF, 0xFFFF, 1, 70_000 - 65536, 65531, 0x8000]
    bench.acknowledge(2)
    assert bench.read()[At.RESULT_VALID : At.VALUES + 2] == shown
    bench.acknowledge(1)
    bench.acknowledge(1)
    assert bench.read()[At.RESULT_NUMBER] == 2
    bench.acknowledge(2)
    assert not any(bench.read()[At.RESULT_VALID : At.VALUES])
    assert not bench.registers.read(200, READ_END)[At.TRIGGER_ACK]


def test_an_ok_turns_late_at_its_deadline():
    bench = Bench()
    bench.answer(bench.trigger(1))
    bench.now_s += 1.01
    assert bench.read()[At.OUTCOME : At.CODE + 1] == [Outcome.LATE.register, 0]
    assert bench.read()[At.VALUES] == 0x8000
    assert bench.read()[At.REASON] == RESULT_EXPIRED.number
    assert bench.told.count(Loss(0, "undelivered")) == 1


def test_a_restarted_plc_inherits_no_result():
    bench = Bench()
    bench.answer(bench.trigger(1))
    on_its_way = bench.trigger(2)
    bench.now_s += 0.1
    bench.trigger(0)
    bench.trigger(1)
    bench.answer(on_its_way)
    assert not bench.read()[At.RESULT_VALID]


def test_after_a_restart_the_standing_trigger_is_not_new():
    assert Bench(last_number=41).trigger(41) is None


@pytest.mark.parametrize(
    ("last", "number", "unseen"),
    [(41, 45, 3), (0, 4, 3), (LAST_NUMBER, 1, 0), (LAST_NUMBER - 1, 2, 2)],
)
def test_skipped_numbers_are_counted(last, number, unseen):
    bench = Bench(last)
    bench.trigger(number)
    assert bench.told[:-1] == [Loss(0, "unseen", unseen)] * bool(unseen)


def test_a_stamp_that_the_clock_has_come_round_to_is_stale():
    bench = Bench()
    bench.now_s += 327.68
    trigger = bench.trigger(1)
    assert trigger.latest_s - trigger.earliest_s > 100


def test_ready_needs_a_living_loop():
    bench = Bench()
    assert bench.registers.read(0, 2) == [0, 0]
    bench.handshake.take(Heartbeat((Signals(ready=True),) * 2))
    assert bench.registers.read(0, 3) == [1, 1, 0]
    assert bench.registers.read(90, 125)[10 + At.READY :: 100] == [1, 1]
    bench.now_s += 1.5
    assert bench.registers.read(0, 3) == [1, 0, 2]


def test_each_ok_is_reported_once_as_taken_or_not():
    bench = Bench()
    for number in (1, 2, 3):
        bench.answer(bench.trigger(number))
    bench.acknowledge(1)
    bench.now_s += 1.01
    bench.acknowledge(2)
    bench.trigger(0)
    assert bench.heard(Delivery) == [
        Delivery(0, number, 70_000, number == 1) for number in (1, 2, 3)
    ]


def test_a_lot_is_asked_for_once_and_acknowledged():
    bench = Bench()
    for lot in ([0, 0], [1, 2], [1, 2], [0, 0]):
        assert bench.registers.write(100 + At.LOT_HIGH, lot)
    assert bench.heard(LotRequest) == [LotRequest(0, 65538)]
    bench.beat(lot=65538)
    assert bench.read()[At.LOT_ACK_HIGH :] == [1, 2]
    assert not bench.registers.write(100 + At.LOT_HIGH - 1, [0, 0])
    assert not bench.registers.write(100 + At.WEIGHT_NUMBER, [0, 0])


def test_a_weight_is_new_when_its_number_changes():
    bench = Bench()
    for weight in ([0, 999, 6], [1, 4, 7], [1, 4, 7], [0xFFFF, 0xFFFB, 8], [0, 0, 0]):
        bench.registers.write(100 + At.WEIGHT_HIGH, weight)
    assert bench.heard(PlcWeight) == [PlcWeight(0, 7, 6554.0, 500), PlcWeight(0, 8, -0.5, 500)]


def test_the_belt_is_reported_moving_or_standing_but_not_without_an_encoder():
    bench = Bench()
    for count in (0, 0, 5, 5, 5, 5, 0):
        bench.now_s += 0.04
        bench.registers.write(100 + At.LIVE_ENCODER_HIGH, [0, count])
    assert [each.count for each in bench.heard(EncoderCount)] == [5, 5, 0]


def test_one_acknowledgement_changes_one_box():
    bench = Bench()

    def full_after(ack, chutes=None):
        bench.registers.write(100 + At.BOX_ACK_HIGH, divmod(ack, 65536))
        if chutes:
            bench.beat(full_chutes=frozenset(chutes))
        high, low = bench.read()[At.BOX_FULL_HIGH : At.LOT_ACK_HIGH]
        return high << 16 | low

    bench.beat(full_chutes=frozenset({1, 32}))
    assert full_after(1) == 1 << 31  # It stood from before the start.
    assert full_after(0) == 1 << 31 | 1
    assert not bench.heard(BoxAck)
    assert full_after(0b11) == 1 << 31
    assert full_after(0, {1, 32}) == 1 << 31  # That heartbeat had crossed the ack.
    assert full_after(1 << 31, {32}) == 0
    assert [full_after(1 << 31, {32}) for _ in range(3)] == [0] * 3
    assert full_after(0) == 1 << 31
    assert bench.heard(BoxAck) == [BoxAck(0, 1), BoxAck(0, 32)]


def test_a_tail_cut_has_its_own_registers():
    bench = Bench()
    assert bench.read()[At.TAIL_CUT_POSITION] == 0x8000
    answer = Answer(1, tail_cut=Cut.through([[200, 0], [210, 10]]))
    bench.handshake.take(Result(bench.trigger(1), 501, Outcome.OK, answer))
    assert bench.read()[At.TAIL_CUT_POSITION : At.BOX_FULL_HIGH] == [2050, 4500]
