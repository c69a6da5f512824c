import json

import numpy as np
import pytest

from catchline.core.marks import Mark, Panel
from catchline.core.reasons import as_reason
from catchline.core.verdict import Status, Verdict
from catchline.stations import STATIONS
from catchline.web.pictures.drawing import panel_json
from tests.line.recorded import oyster_model

SURE, UNSURE = (Verdict(status, (), {"plump": True}) for status in (Status.OK, Status.UNSURE))


def queued(client, **parameters):
    return [piece["id"] for piece in client.read("queue", lane="left", **parameters)["pieces"]]


def test_doubtful_pieces_come_first_mixed_with_the_random_sample(floor, client):
    floor.lane("left", model=oyster_model())
    doubtful = floor.add("left", 4, verdict=UNSURE)[::-1]
    sample = floor.add("left", 3, verdict=SURE, sampled=True)
    others = floor.add("left", 2, verdict=SURE)[::-1]
    floor.add("left", verdict=UNSURE, raw=False)
    floor.add("left", verdict=UNSURE, labelled=True)
    floor.add("left", verdict=Verdict(Status.INVALID, (as_reason("Silent."),)))

    ids = queued(client)
    assert [ids[0], ids[1], ids[3], ids[4]] == doubtful
    assert sorted([ids[2], ids[5], ids[6]]) == sample
    assert ids[7:] == others
    assert queued(client, skip=json.dumps(ids[:7])) == others


def test_accuracy_comes_from_the_random_sample_alone(floor, client):
    floor.lane("left", model=oyster_model())
    assert client.read("accuracy", lane="left")["scores"] is None
    sample = floor.add("left", 4, verdict=SURE, sampled=True)
    chosen = floor.add("left", 3, verdict=SURE) + floor.add("left", 3, verdict=UNSURE, sampled=True)
    other_id = floor.record.store_model(oyster_model(1), "other")
    chosen += floor.add("left", verdict=SURE, sampled=True, model_id=other_id)
    for piece_id in sample + chosen:
        client.change("label", id=piece_id, labels={"plump": piece_id in sample[:3]})

    accuracy = client.read("accuracy", lane="left")
    scores = accuracy["scores"]["labels"]["plump"]
    assert (accuracy["labelled_count"], scores["count"]) == (11, 4)
    assert scores["measures"]["accuracy"]["value"] == 0.75


def test_labels_are_checked_and_undone_one_at_a_time(floor, client):
    floor.lane("left")
    (piece_id,) = floor.add("left")
    assert "meat_g" in client.refusal("label", id=piece_id, labels={"meat_g": -1})
    assert "no label 'file'" in client.refusal("label", id=piece_id, labels={"file": "x"})
    client.change("label", id=piece_id, labels={"plump": "是"})
    second = {"labels": {"plump": False, "meat_g": 7}, "shown": {"plump": True}}
    label_ids = client.change("label", id=piece_id, **second)["label_ids"]
    of_others = client.post("/api/undo", json={"who": "Bo", "label_ids": label_ids})
    assert (of_others.status_code, of_others.json()["names"]) == (428, ["Mei"])
    client.change("undo", label_ids=label_ids)
    assert "undone already" in client.refusal("undo", label_ids=label_ids)
    assert floor.labels(piece_id) == {"plump": True}
    history = client.read("piece", id=piece_id)["history"]
    assert [(each["who"], bool(each["undone_s"])) for each in history] == [
        ("Mei", False),
        ("Mei", True),
    ]


def test_a_sorted_lot_is_labelled_at_once_without_touching_other_labels(floor, client):
    floor.lane("left")
    floor.lane("right")
    untouched = floor.add("left")
    lot_id = floor.control.start_lot("plump ones", ["left", "right"])
    by_hand, measured, *batch = floor.add("left", 14)
    floor.record.label(by_hand, {"plump": False}, "Bo")
    floor.record.label(measured, {"meat_g": 11}, "Bo")
    untouched += floor.add("right")

    step = client.change(
        "label-lot", lane="left", lot=lot_id, labels={"plump": True}, replace=False
    )
    assert [floor.labels(piece_id) for piece_id in batch] == [{"plump": True}] * 12
    assert (floor.labels(by_hand), step["left_out"]["kept"]) == ({"plump": False}, 1)
    assert floor.labels(measured) == {"meat_g": 11, "plump": True}
    client.change("undo", label_ids=step["label_ids"])
    assert not any(map(floor.labels, batch + untouched))
    assert floor.labels(measured) == {"meat_g": 11}


@pytest.mark.parametrize("name", STATIONS)
def test_a_piece_with_no_model_or_no_verdict_is_still_drawn(floor, client, name):
    floor.lane("left", STATIONS[name])
    for piece_id in floor.add("left") + floor.add("left"):
        if piece_id == 2:
            floor.record.db.execute("UPDATE pieces SET fault = 'Two animals.' WHERE id = 2")
        panels = client.read("picture", id=piece_id)["panels"]
        assert panels
        assert all(panel["image"] or len(panel["marks"][0]["y"]) > 100 for panel in panels)


def test_a_picture_waits_for_its_raw_data_and_is_then_drawn_once(floor, client):
    floor.lane("left", model=oyster_model())
    (piece_id,) = floor.add("left")
    path = floor.record.raw_path(piece_id)
    landing = path.rename(path.with_suffix(".draft"))
    assert client.read("picture", id=piece_id)["panels"] == []
    landing.rename(path)
    drawn = client.read("picture", id=piece_id)
    assert drawn["panels"][0]["marks"][0]["label"] == "knock"
    path.write_bytes(b"")
    assert client.read("picture", id=piece_id) == drawn


def test_thinning_a_curve_keeps_a_one_sample_spike():
    y = np.zeros(100_001)
    y[[777, 100_000]], y[5] = (9, -4), np.nan
    panel = Panel("", "", "", (Mark("curve", "", np.arange(len(y)), y),))
    (mark,) = json.loads(json.dumps(panel_json(panel, 400), allow_nan=False))["marks"]
    assert len(mark["y"]) <= 400
    assert {(777, 9), (100_000, -4)} <= set(zip(mark["x"], mark["y"], strict=True))
