"""What users stored with a release opens whole in this one. All of it is simulated."""

import json
import shutil
from pathlib import Path

import pytest

import catchline
from catchline.line.record.store import Record, verdict_of
from catchline.stations import STATIONS

RELEASES = sorted((Path(__file__).parent / "fixtures").iterdir())
# A release adds a record only if that format changed.
WITH_RECORDS = [release for release in RELEASES if (release / "record.sqlite").exists()]


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
@pytest.mark.parametrize("station", ["shrimp", "crab", "fish"])
def test_a_model_answers_as_it_did(release, station):
    model = catchline.load(release / f"{station}.model")
    ((_, verdict),) = catchline.inspect_sheet(model, release / f"{station}-sheet.csv")
    expected = json.loads((release / "expected.json").read_text())[station]
    assert verdict.status == "ok"
    for name, value in expected.items():
        close = pytest.approx(value, rel=0.03) if isinstance(value, float) else value
        assert verdict.values[name] == close
    assert model.card.simulated
    assert model.card.validation["labels"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("fish-lstm", {"head_mm": pytest.approx(49.2, abs=0.1)}),
        (
            "crab-bp",
            {"sex": "female", "template_score": pytest.approx(0.616, abs=0.002), "grade": "2"},
        ),
    ],
)
def test_a_model_of_a_paper_s_method_keeps_its_old_measuring(name, expected):
    release = RELEASES[0].with_name("0.2.0")
    model = catchline.load(release / f"{name}.model")
    ((_, verdict),) = catchline.inspect_sheet(model, release / f"{model.station.name}-sheet.csv")
    assert {key: verdict.values[key] for key in expected} == expected


@pytest.mark.parametrize("release", WITH_RECORDS, ids=lambda path: path.name)
def test_a_record_keeps_its_pieces_labels_lots_and_models(release, tmp_path):
    with Record(shutil.copytree(release, tmp_path / "copy") / "record.sqlite") as record:
        first, second = record.row(1), record.row(2)
        assert (first["outcome"], second["outcome"], first["lot"]) == ("ok", "late", "一号")
        assert "head_mm" in json.loads(first["labels"])
        assert [row["name"] for row in record.db.execute("SELECT name FROM lots")] == ["一号"]
        again = record.model(first["model_id"], STATIONS).inspect(record.piece(1))
    assert again.values["head_mm"] == pytest.approx(verdict_of(first).values["head_mm"], abs=0.5)
