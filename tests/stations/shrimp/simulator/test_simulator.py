from itertools import islice

import numpy as np
import pytest

from catchline.stations.shrimp.simulator import simulate, stream
from tests.stations.shrimp.strokes import specimens


def test_the_same_seed_gives_the_same_stroke():
    first, second = (simulate(np.random.default_rng(5)).piece for _ in range(2))
    assert np.array_equal(first.arrays["stroke"], second.arrays["stroke"])


def test_strokes_are_the_papers_shape_from_a_ten_bit_adc():
    strokes = np.array([each.piece.arrays["stroke"] for each in specimens(400, 0)])
    assert strokes.shape == (400, 2500, 2)
    assert 0 <= strokes.min() < strokes.max() <= 1023
    assert len({(each.group, each.labels["shell"]) for each in specimens(400, 0)}) == 10


def test_the_stream_has_no_gaps_and_keeps_its_pace():
    end = 0
    for passage in islice(stream(np.random.default_rng(0), per_minute=60), 60):
        block = passage.block
        assert block.first_index == end
        assert end + block.trigger.argmax() == passage.first_index
        end += len(block.rows)
    assert end / 1300 == pytest.approx(61, abs=0.5)
