from itertools import islice

import numpy as np
import pytest

from catchline.core.declaration.stream import Block
from catchline.core.errors import InputError
from catchline.core.model import Model
from catchline.stations.fish import FISH
from catchline.stations.fish.simulator import simulate, stream
from catchline.stations.fish.splitter import FishSplitter


def joined(per_minute, count):
    passages = list(islice(stream(np.random.default_rng(3), per_minute=per_minute), count))
    rows = np.vstack([passage.block.rows for passage in passages])
    return passages, rows, np.concatenate([passage.block.encoder_counts for passage in passages])


@pytest.fixture(scope="module")
def line():
    return joined(160, 3)


def split(facts, rows, counts, size=64, lost=()):
    splitter, pieces = FishSplitter(facts), []
    for start in range(0, len(rows), size):
        if start not in lost:
            part = slice(start, start + size)
            block = Block(rows[part], start, None, None if counts is None else counts[part])
            pieces += splitter.push(block)
    return pieces + splitter.finish()


@pytest.mark.parametrize("per_minute", [60, 160, 300])
def test_every_fish_is_found_and_measured(per_minute):
    passages, rows, counts = joined(per_minute, 5)
    assert len(rows) == 5 * 2000 * 60 // per_minute
    for piece, passage in zip(split(passages[0].facts, rows, counts), passages, strict=True):
        assert piece.facts["first_index"] < passage.first_index
        assert piece.facts["end_index"] > passage.end_index
        assert piece.encoder_count == counts[piece.facts["first_index"]]
        values = Model(FISH).inspect(piece).values
        assert values["length_mm"] == pytest.approx(passage.labels["length_mm"], abs=7)
        assert values["head_mm"] == pytest.approx(passage.labels["head_mm"], abs=4)


@pytest.mark.parametrize("size", [1, 7, 5000])
def test_block_size_changes_nothing(line, size):
    passages, *recording = line
    facts = passages[0].facts
    for one, other in zip(split(facts, *recording), split(facts, *recording, size), strict=True):
        assert one.facts == other.facts
        np.testing.assert_array_equal(one.arrays["profiles"], other.arrays["profiles"])


def test_a_belt_that_stops_or_slows_changes_no_length(line):
    passages, rows, counts = line
    repeats = np.ones(len(rows), int)
    repeats[300], repeats[400:500] = 900, 3
    slowed = np.interp(np.arange(repeats.sum()), np.cumsum(repeats) - 1, counts).astype(np.int64)
    slowed[300:1200] = counts[300]
    piece = split(passages[0].facts, rows.repeat(repeats, axis=0), slowed)[0]
    length_mm = Model(FISH).inspect(piece).values["length_mm"]
    assert length_mm == pytest.approx(passages[0].labels["length_mm"], abs=6)


def test_a_gap_spoils_only_its_own_fish(line):
    passages, rows, counts = line
    pieces = split(passages[0].facts, rows, counts, 10, lost=(740, 1100))
    assert [piece.fault is not None for piece in pieces] == [False, True, False]
    assert "1100 to 1110" in pieces[1].fault


def test_no_encoder_and_a_black_belt(line):
    passages, rows, _ = line
    rows = np.where(np.abs(rows - np.nanmedian(rows[:50], axis=0)) < 1, 0, rows)
    pieces = split({"step_mm": 0.5, "pitch_mm": 0.3}, rows, None)
    assert [piece.encoder_count for piece in pieces] == [None] * len(passages)
    assert pieces[0].facts["step_mm"] == 0.5


def test_a_belt_that_never_clears_is_a_fault_of_bounded_size():
    rows = np.full((9000, 100), 250, np.float32)
    rows[100:, 30:60] = 220
    pieces = split({"step_mm": 1.0, "pitch_mm": 1.0}, rows, None)
    assert "not been clear" in pieces[0].fault
    assert max(len(piece.arrays["profiles"]) for piece in pieces) < 2800


def test_it_recovers_from_starting_on_a_fish():
    rows = np.full((4000, 100), 250, np.float32)
    rows[:100, 30:60] = rows[3500:3700, 30:60] = 220
    pieces = split({"step_mm": 1.0, "pitch_mm": 1.0}, rows, None)
    assert [piece.fault is None for piece in pieces] == [False, True]


def test_an_encoder_wired_backwards_is_reported(line):
    passages, rows, counts = line
    assert "backwards" in split(passages[0].facts, rows, -counts)[0].fault
    assert len(split({**passages[0].facts, "mm_per_count": -0.05}, rows, -counts)) == 3


def test_a_missing_scale_is_named():
    with pytest.raises(InputError, match="step_mm or mm_per_count"):
        FishSplitter({"pitch_mm": 0.3})


def test_drift_brings_a_new_species():
    rng = np.random.default_rng(0)
    usual = {simulate(rng).group for _ in range(25)}
    assert len(usual) == 5
    assert simulate(rng, drift=1.0).group not in usual
