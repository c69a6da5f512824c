import json
from dataclasses import replace

import numpy as np
import pytest

from catchline.core.model import Model
from catchline.core.reasons import INTERNAL_FAULT
from catchline.core.verdict import Status, Verdict
from catchline.line.engine.entry import Entry, Outcome
from catchline.stations import STATIONS
from catchline.web.pictures.drawing import _numbers
from catchline.web.pictures.gallery import LARGE_PX, Gallery
from tests.line.recorded import fill


def test_a_photo_is_drawn_from_its_kept_marks_as_inspecting_it_again_would(floor, monkeypatch):
    record, station = floor.record, STATIONS["crab"]
    (piece_id,) = fill(record, station, Model(station), 1)
    piece = record.piece(piece_id)
    assert set(piece.arrays) == {"back", "belly"}

    def drawn():
        gallery = Gallery(record.path, STATIONS)
        panels = json.loads(gallery.picture(piece_id, LARGE_PX))["panels"]
        gallery.close()
        return panels

    with monkeypatch.context() as patched:
        patched.delattr(Model, "inspect")
        kept = drawn()
    record.write_raw(piece_id, piece)  # With no marks, as release 0.1.0 wrote it.
    assert kept[0]["marks"]
    for panel, again in zip(kept, drawn(), strict=True):
        assert panel | {"marks": []} == again | {"marks": []}
        for mark, same in zip(panel["marks"], again["marks"], strict=True):
            assert mark["label"] == same["label"]
            assert mark["x"] + mark["y"] == pytest.approx(same["x"] + same["y"], abs=0.011)


def picture(client, piece_id):
    return client.read("picture", id=piece_id, large=True)


@pytest.mark.parametrize("name", ["shrimp", "crab", "fish"])
def test_an_invalid_piece_shows_its_input_even_with_no_model(floor, client, name):
    floor.lane("left", STATIONS[name])
    piece = STATIONS[name].simulator.get()(floor.rng).piece
    piece = replace(piece, faults=(INTERNAL_FAULT(error="x"),))
    piece_id = floor.record.add(
        Entry("left", STATIONS[name], 1.0, piece, Verdict(Status.INVALID), Outcome.INVALID), 1
    )
    floor.record.write_raw(piece_id, piece)
    expected = [panel.name for panel in STATIONS[name].input_panels(piece)] or [*piece.arrays]
    panels = picture(client, piece_id)["panels"]
    assert [panel["name"] for panel in panels] == expected
    assert all(panel["image"] or panel["marks"] for panel in panels)


def test_a_picture_says_when_it_shows_another_answer_than_the_line_gave(floor, client):
    floor.lane("left", STATIONS["fish"], Model(STATIONS["fish"]))
    (same,) = floor.add("left")
    (other,) = floor.add("left", verdict=Verdict(Status.OK, (), {"head_mm": 1.0}))
    assert [picture(client, each)["differs"] for each in (same, other)] == [False, True]


@pytest.mark.parametrize("scale", [0, 1e-9, 1, 1e9])
def test_a_curve_keeps_its_shape_and_its_gaps_at_any_scale(scale):
    first, gap, last = json.loads(json.dumps(_numbers(scale * np.array([1 / 3, np.nan, -7]))))
    assert ([first, last], gap) == (pytest.approx([scale / 3, -7 * scale], rel=1e-3, abs=0), None)
