import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from catchline.core.marks import Mark, Panel
from catchline.core.reasons import as_reasons
from catchline.core.verdict import Status, Verdict
from catchline.formats.pictures import lettering, render

BLUE = (0x00, 0x72, 0xB2)


def drawn(*panels, reason=""):
    return np.asarray(
        Image.open(io.BytesIO(render(Verdict(Status.OK, as_reasons(reason), {}, panels))))
    )


def centre_of(picture, colour):
    return np.argwhere((picture[:, :740] == colour).all(axis=2)).mean(axis=0)


@pytest.mark.parametrize(("extent", "x", "y"), [(None, 310, 50), ((0, 40, -10, 10), 31.05, 4.95)])
def test_a_mark_lands_on_its_place_in_the_photo(extent, x, y):
    photo = np.full((200, 400, 3), 128, np.uint8)
    photo[40:61, 300:321] = (255, 0, 0)
    spot = centre_of(drawn(Panel("", "", "", (), photo, extent)), (255, 0, 0))
    marked = drawn(Panel("", "", "", (Mark("points", "", [x], [y]),), photo, extent))
    assert centre_of(marked, BLUE) == pytest.approx(spot, abs=1)


def test_one_sample_in_a_million_still_shows():
    y = np.zeros(1_000_000)
    y[500_000] = 1
    picture = drawn(Panel("", "", "", (Mark("curve", "", np.arange(len(y)), y),)))[:, :740]
    bluish = picture[..., 2].astype(int) - picture[..., 0] > 60
    assert np.ptp(np.argwhere(bluish)[:, 0]) > 150


@pytest.mark.parametrize("has_font", [True, False])
def test_chinese_names_can_be_told_apart(monkeypatch, has_font):
    if not has_font:
        monkeypatch.setattr(lettering, "_chinese_font", lambda: None)
    assert (drawn(reason="母蟹") != drawn(reason="公虾")).any()
    assert (drawn(Panel("", "母", "", ())) != drawn(Panel("", "公", "", ()))).any()
    assert (drawn(reason="蟹" * 200)[:, -5:] == 255).all()
    is_one_line = len(drawn(reason="蟹" * 30)) == len(drawn(reason="crab"))
    assert is_one_line == has_font


numbers = st.floats(-1e9, 1e9, width=32) | st.sampled_from([np.nan, np.inf])


@given(
    st.sampled_from(["curve", "outline", "points", "rule"]),
    st.lists(st.tuples(numbers, numbers), max_size=5),
    st.none() | st.tuples(st.integers(1, 3000), st.integers(1, 50)).flatmap(st.permutations),
    st.sampled_from([np.uint8, np.float32]),
    st.sampled_from(["", "$x$ 母", "\udcff\0\n"]),
)
def test_any_panel_can_be_drawn(kind, points, shape, dtype, text):
    marks = (Mark(kind, text, *np.reshape(points, (-1, 2)).T),)
    panel = Panel(text, text, text, marks, shape and np.ones(shape, dtype))
    assert drawn(panel, reason=text).shape[1:] == (900, 3)


@pytest.mark.parametrize(
    ("marks", "image", "extent"),
    [
        ((), np.zeros((0, 5)), None),
        ((), np.full((9, 9), np.nan), (0, 0, 0, 0)),
        ((Mark("span", "", [np.nan, 1]),), None, None),
        ((Mark("curve", "", [0, 1], [-1e308, 1e308]),), None, None),
        ((Mark("curve", "", [0, 1], [1, 1 + 2e-16]),), None, None),
    ],
)
@pytest.mark.filterwarnings("ignore:overflow")
def test_the_input_of_an_invalid_piece_may_hold_anything(marks, image, extent):
    assert len(drawn(Panel("", "", "", marks, image, extent))) > len(drawn()) + 200
