import json

import pytest

from catchline.evaluation.training import fit
from catchline.stations.shrimp import SHRIMP
from catchline.stations.shrimp.plc import CAMERA_DEMO
from catchline.web.training.context import TrainingContext
from tests.stations.shrimp.photos import examples_of

OFFLINE = {"photo_features": "colour"}


@pytest.fixture(scope="module")
def model():
    return fit(SHRIMP, examples_of(20, shell=False), "default", OFFLINE, 0)


def test_a_lot_has_its_count_and_uniformity_ratio(floor, client, model):
    floor.lane("camera", CAMERA_DEMO, model)
    floor.lane("whisker", SHRIMP)
    floor.add("whisker", 2)
    rows = [floor.record.row(piece_id) for piece_id in floor.add("camera", 12)]
    weights_g = [json.loads(row["results"])["weight_g"] for row in rows if row["outcome"] == "ok"]
    (part,) = client.read("lot", id=0)["stations"]
    assert part["figures"]["count_per_kg"] == pytest.approx(1000 * len(weights_g) / sum(weights_g))
    assert part["figures"]["uniformity_ratio"] == pytest.approx(max(weights_g) / min(weights_g))


def test_the_forms_suit_the_lanes_sensors(floor, client, model):
    floor.lane("camera", CAMERA_DEMO, model)
    floor.lane("whisker", SHRIMP)
    for lane in ("camera", "whisker"):
        floor.add(lane, labelled=True)
    adjusting = client.read("form", lane="camera", job=0)
    assert [note["code"] for note in adjusting["notes"]] == ["camera_catch_unmeasured"]
    assert "send_back_share" in adjusting["schema"]["properties"]
    assert "senses" not in adjusting["schema"]["properties"]
    assert client.read("form", lane="whisker", job=0, method="default")["other_sensors"] == [
        "camera"
    ]


def test_labelled_photos_in_the_record_train_a_camera(floor):
    floor.lane("camera", CAMERA_DEMO)
    floor.add("camera", 44, labelled=True)
    context = TrainingContext(floor.record.path, SHRIMP, ["camera"], 0, None)
    trained, _, comparison = context.train("default", OFFLINE)
    assert "size_class" in trained.answers()
    assert set(comparison["scores"]["candidate"]["labels"]) == {"shell", "weight_g"}
