import numpy as np
import pytest

from catchline.stations.shrimp.measure.touch.conditioning import lone_jump, mended

AT = np.arange(600)
STROKE = np.array([np.sin(AT / 9) + AT / 200, np.sin(AT / 40)], np.float32)


@pytest.mark.parametrize("may_wrap", [True, False])
@pytest.mark.parametrize("glitch", [AT > 250, AT == 250], ids=["step", "spike"])
def test_a_lone_jump_is_mended(glitch, may_wrap):
    assert mended(STROKE + np.float32(5) * glitch, may_wrap) == pytest.approx(STROKE, abs=0.02)


def test_a_stroke_that_wraps_round_is_begun_at_its_seam():
    assert mended(np.roll(STROKE, 217, axis=1), may_wrap=True) == pytest.approx(STROKE)


def test_an_edge_that_rings_is_no_glitch():
    since = np.maximum(0, AT - 250)
    assert lone_jump(STROKE + 5 * np.sin(1.9 * since) * np.exp(-since / 10)) is None
