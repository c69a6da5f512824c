import tracemalloc
from functools import cache
from itertools import islice, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catchline.core.declaration.stream import Block
from catchline.core.errors import InputError
from catchline.evaluation.examples import from_sheet
from catchline.stations.shrimp import SHRIMP, simulator
from catchline.stations.shrimp.measure.stream.splitter import ContactSplitter
from tests.stations.shrimp.strokes import trained

FACTS = {"rate_hz": 1300.0, "belt_mm_s": 200.0}


@cache
def recording(count):
    passages = list(islice(simulator.stream(np.random.default_rng(0), per_minute=60), count))
    rows = np.concatenate([passage.block.rows for passage in passages])
    return passages, rows, np.concatenate([passage.block.trigger for passage in passages])


def split(*blocks, **facts):
    splitter = ContactSplitter(FACTS | facts)
    return [piece for block in blocks for piece in splitter.push(block)] + splitter.finish()


def summary(pieces):
    return [(p.facts, p.fault, p.encoder_count, p.arrays["stroke"].tobytes()) for p in pieces]


@pytest.mark.parametrize("triggered", [True, False])
def test_finds_each_shrimp_once_and_a_model_from_sheets_judges_it(triggered):
    passages, rows, trigger = recording(100)
    right = []
    pieces = split(Block(rows, 0, trigger if triggered else None))
    for piece, passage in zip(pieces, passages, strict=True):
        first, end = piece.facts["first_index"], piece.facts["end_index"]
        assert first < passage.first_index < passage.end_index < end
        assert np.array_equal(piece.arrays["stroke"], rows[first:end])
        right.append(trained().inspect(piece).values["shell"] == passage.labels["shell"])
    assert np.mean(right) >= 0.92


@settings(max_examples=15)
@given(st.lists(st.integers(0, 6000), max_size=40))
def test_block_sizes_change_nothing(cuts):
    _, rows, trigger = recording(4)
    counts = 3 * np.arange(len(rows))
    edges = pairwise([0, *sorted(cuts), len(rows)])
    blocks = [Block(rows[a:b], a, trigger[a:b], counts[a:b]) for a, b in edges]
    whole = split(Block(rows, 0, trigger, counts))
    assert summary(split(*blocks)) == summary(whole)
    assert [p.encoder_count for p in whole] == [3 * p.facts["first_index"] for p in whole]


def test_one_row_at_a_time():
    _, rows, _ = recording(2)
    blocks = (Block(row[None], index) for index, row in enumerate(rows))
    assert summary(split(*blocks)) == summary(split(Block(rows, 0)))


def test_lost_or_nan_samples_fault_only_their_shrimp():
    passages, rows, _ = recording(4)
    at = passages[2].first_index + 200
    spoiled = rows.astype(float)
    spoiled[at] = np.nan
    for blocks in ([Block(rows[:at], 0), Block(rows[at + 1 :], at + 1)], [Block(spoiled, 0)]):
        assert ["gap" in (p.fault or "") for p in split(*blocks)] == [False, False, True, False]


def test_a_gap_on_an_empty_belt_is_flagged_if_it_could_hide_a_shrimp():
    idle = recording(4)[1][:1200]
    assert not split(Block(idle, 0), Block(idle, 1203))
    (piece,) = split(Block(idle, 0), Block(idle, 10**9))
    assert "gap" in piece.fault


@pytest.mark.parametrize("gap_mm", [0, 5, 15, 25])
@pytest.mark.parametrize("species", simulator.SPECIES, ids=lambda species: species.name)
def test_touching_shrimp_are_flagged_without_a_trigger(species, gap_mm):
    rng = np.random.default_rng(gap_mm)
    front, back = (simulator.draw_body(rng, species) for _ in range(2))
    force = simulator.stroke_force(front, 60, 200, 3500)
    force += simulator.stroke_force(back, 60 + front.length_mm + gap_mm, 200, 3500)
    (piece,) = split(Block(simulator.Rig.draw(rng).record(rng, force, 0), 0))
    assert "Touching" in piece.fault


@pytest.mark.parametrize("pair_rows", [560, 800])
def test_a_contact_far_longer_than_the_lots_is_flagged(pair_rows):
    rng = np.random.default_rng(0)
    loudness = np.concatenate(
        [np.repeat([1, 20], [600, n]) for n in [400] * 9 + [pair_rows, 400, 0]]
    )
    faults = [p.fault for p in split(Block(rng.normal(0, loudness)[:, None], 0))]
    assert [index for index, fault in enumerate(faults) if fault] == [9]


def test_a_faint_rustle_is_no_shrimp_but_a_faint_shrimp_is():
    levels, counts = [1, 200, 1, 10, 1, 10, 1], [900, 600, 300, 160, 600, 600, 600]
    rows = np.random.default_rng(0).normal(0, np.repeat(levels, counts))[:, None]
    assert [len(piece.arrays["stroke"]) > 600 for piece in split(Block(rows, 0))] == [True] * 2


@pytest.mark.parametrize(
    ("folder", "noise", "idle_rows"), [("pvdf", 0, 0), ("pvdf", 0.005, 1300), ("slides", 1, 1300)]
)
def test_real_strokes_joined_into_a_stream_come_out_once_each(shared, folder, noise, idle_rows):
    task = next((shared / "touch" / folder).glob("*.csv"))
    strokes = [each.load().arrays["stroke"] for each in from_sheet(SHRIMP, task)[:69]]
    idle = np.random.default_rng(0).normal(0, noise, (idle_rows, strokes[0].shape[1]))
    rows = np.vstack([idle, *(part for x in strokes for part in (x - np.median(x, axis=0), idle))])
    pieces = split(Block(rows, 0), belt_mm_s=None)
    middles = [(piece.facts["first_index"] + piece.facts["end_index"]) // 2 for piece in pieces]
    assert [middle // (2500 + idle_rows) for middle in middles] == list(range(69))


def test_two_triggers_in_one_contact_are_flagged_but_a_flicker_is_not():
    passages, rows, trigger = recording(4)
    trigger = trigger.copy()
    trigger[[passages[1].first_index + 10, passages[2].first_index + 350]] = False
    assert [bool(p.fault) for p in split(Block(rows, 0, trigger))] == [False, False, True, False]


def test_a_pulse_from_a_beam_upstream():
    passages, rows, _ = recording(4)
    pulses = np.zeros(len(rows), bool)
    pulses[[passage.first_index - 1300 for passage in passages]] = True
    pieces = split(Block(rows, 0, pulses), trigger_delay_s=0.98)
    assert [piece.fault for piece in pieces] == [None] * 4


def test_a_trigger_with_no_contact_is_flagged():
    idle = recording(4)[1][:1200]
    (piece,) = split(Block(idle, 0, np.arange(1200) // 300 == 1))
    assert "felt nothing" in piece.fault


def test_contacts_cut_by_the_recordings_ends_are_flagged():
    passages, rows, _ = recording(4)
    pieces = split(Block(rows[passages[0].first_index + 100 : passages[3].end_index - 100], 0))
    assert [bool(piece.fault) for piece in pieces] == [True, False, False, True]


def test_a_stuck_trigger_never_passes_and_memory_stays_bounded():
    rng, splitter, faults, used = np.random.default_rng(0), ContactSplitter(FACTS), [], []
    tracemalloc.start()
    for second in range(70):
        block = Block(rng.normal(size=(1300, 2)), 1300 * second, np.ones(1300, bool))
        faults += [piece.fault for piece in splitter.push(block)]
        used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert len(faults) > 10
    assert all(faults)
    assert max(used[50:]) < 1.3 * max(used[25:45])


def test_needs_a_rate():
    with pytest.raises(InputError, match="rate_hz"):
        ContactSplitter({})


@pytest.mark.parametrize("delay_s", [-0.1, 300, float("nan")])
def test_an_impossible_trigger_delay_is_refused(delay_s):
    with pytest.raises(InputError, match="trigger_delay_s"):
        ContactSplitter(FACTS | {"trigger_delay_s": delay_s})
