"""One battery for every link. The PLC runs the sample program that `catchline plc` writes."""

from contextlib import closing

import pytest

from catchline.devices import clock
from catchline.line.engine.entry import Outcome
from catchline.line.plc.handshake import BUFFER_SIZE, LAST_NUMBER
from catchline.line.plc.messages import (
    BoxAck,
    Delivery,
    EncoderCount,
    LotRequest,
    PlcWeight,
    Signals,
    Trigger,
)
from tests.devices.peers import wait_until
from tests.line.plc.bench import PATIENCE_S, Bench, Loop


@pytest.fixture(scope="module", params=["modbus", "opcua", "s7", "logix"])
def link(request, tmp_path_factory):
    with closing(Bench(request.param, tmp_path_factory.mktemp("plc"))) as bench:
        yield bench


@pytest.fixture
def bench(link):
    link.loop.holding, link.loop.deadline_s = False, PATIENCE_S
    link.acknowledging, link.cable.cut = True, False
    link.settle()
    link.loop.heard.clear()
    return link


def deliveries(bench, numbers):
    """Whether each was taken, once all are known."""

    def known():
        return [each.taken for each in bench.loop.of(Delivery) if each.number in numbers]

    bench.until(lambda: len(known()) == len(numbers))
    return known()


def held_trigger(bench):
    bench.loop.holding = True
    number = bench.feed()
    wait_until(lambda: [number] == [each.number for each in bench.loop.of(Trigger)[-1:]])
    bench.loop.holding = False
    return bench.loop.of(Trigger)[-1]


def test_numbers_and_counts_wrap_around(bench):
    bench.plc.Piece, bench.plc.Encoder = LAST_NUMBER - 1, 2**31 - 4
    assert [bench.pass_one() for _ in range(2)] == [LAST_NUMBER, 1]
    bench.scan(Encoder=-(2**31) + 6)
    assert (bench.plc.KnifeXMm, bench.plc.TailXMm) == (1 + 5, 301 + 5)
    bench.pass_one()
    assert bench.loop.of(Trigger)[-1].encoder_count == 2**31 + 6
    assert all(deliveries(bench, [LAST_NUMBER, 1, 2]))


def test_a_late_result_is_no_pass(bench):
    trigger = held_trigger(bench)
    assert not bench.passes(trigger.number)
    bench.loop.answer(trigger, due_s=clock.now_s() - 0.01)
    bench.until(lambda: bench.kept(trigger.number).outcome)
    assert bench.kept(trigger.number).outcome == Outcome.LATE.register
    assert not bench.passes(trigger.number)
    bench.pass_one()


def test_with_no_acknowledgement_passes_expire_and_the_buffer_overruns(bench):
    bench.acknowledging, bench.loop.deadline_s = False, 0.5
    first, *later = (bench.feed() for _ in range(BUFFER_SIZE + 1))
    assert not any(deliveries(bench, [first, *later]))
    bench.until(lambda: bench.plc.Link.status.overrun)
    bench.acknowledging = True
    bench.settle()
    assert [bench.kept(number).outcome for number in later[1:]] == [Outcome.LATE.register] * 7
    assert not bench.plc.Link.status.overrun


def test_a_cut_link_passes_nothing_and_mends(bench):
    trigger = held_trigger(bench)
    bench.cable.cut = True
    bench.loop.answer(trigger, due_s=clock.now_s() + 0.1)
    assert deliveries(bench, [trigger.number]) == [False]
    bench.until(lambda: not bench.plc.MayFeed)
    bench.loop.holding, cut_s = True, clock.now_s()
    unheard = bench.feed(wait=False)
    bench.cable.cut = False
    bench.settle()
    assert not bench.passes(trigger.number)
    # Its stamp shows that it is stale, which the loop answers with a fault.
    wait_until(lambda: bench.loop.of(Trigger)[-1].number == unheard)
    assert bench.loop.of(Trigger)[-1].earliest_s < cut_s - 0.05
    bench.loop.holding = False
    bench.pass_one()


def test_a_restarted_plc_inherits_no_pass(bench):
    bench.plc.Piece = 0
    bench.pass_one()
    before = held_trigger(bench)
    bench.stop_plc()
    bench.start_plc()
    bench.settle()
    bench.pass_one()
    after = held_trigger(bench)
    assert after.number == before.number
    bench.loop.answer(before, due_s=clock.now_s() + PATIENCE_S)
    bench.pass_one()
    assert not bench.passes(after.number)


def test_a_restarted_catchline_repeats_nothing(bench):
    bench.acknowledging = False
    standing = bench.pass_one()
    bench.loop.close()
    bench.until(lambda: not bench.plc.MayFeed)
    bench.loop = Loop(bench.transport, last_number=standing)
    bench.settle()
    assert not bench.plc.Link.status.result_valid
    bench.acknowledging = True
    number = bench.pass_one()
    assert [each.number for each in bench.loop.of(Trigger)] == [number]


def test_lots_weights_the_encoder_and_boxes_cross(bench):
    told, status = bench.plc.Link.from_plc, bench.plc.Link.status
    told.lot, told.weight_g, told.weight_number = 20_270_102, 7012.3, 77
    bench.plc.Encoder = -5
    bench.loop.signals = Signals(ready=True, lot=20_270_102, full_chutes=frozenset({2, 32}))
    bench.until(lambda: (status.lot_ack, status.box_full) == (20_270_102, -(2**31) + 2))
    told.box_ack = -(2**31)
    bench.until(lambda: status.box_full == 2 and bench.loop.of(BoxAck))
    assert bench.loop.of(BoxAck) == [BoxAck(1, 32)]
    assert bench.loop.of(LotRequest) == [LotRequest(1, 20_270_102)]
    assert [(each.number, each.weight_g) for each in bench.loop.of(PlcWeight)] == [(77, 7012.3)]
    bench.until(lambda: 2**32 - 5 in [each.count for each in bench.loop.of(EncoderCount)])
