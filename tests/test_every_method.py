"""Every method of every station trains, saves, loads and inspects on a simulated sheet."""

import json

import pytest

import catchline
from catchline.stations import STATIONS

# These need photos, and take the same path in their own tests.
DETECTORS = ("yolov3", "rcnn")
COUNTS = {"shrimp": 60, "crab": 20, "fish": 24}
PROMISED = {
    "shrimp": {"shell", "confidence"},
    "crab": {"sex", "carapace_length_mm", "carapace_width_mm", "shell_grey", "fatness", "grade"},
    "fish": {"head_mm", "head_low_mm", "head_high_mm", "length_mm", "cut_path_mm"},
}


@pytest.fixture(scope="module")
def sheets(tmp_path_factory):
    small = {"crab": {"size_px": (800, 544)}}
    return {
        name: (
            catchline.simulate(
                name, tmp_path_factory.mktemp(name), count=count, options=small.get(name)
            ),
            catchline.simulate(
                name, tmp_path_factory.mktemp(name), count=3, seed=1, options=small.get(name)
            ),
        )
        for name, count in COUNTS.items()
    }


@pytest.mark.parametrize(
    ("station", "method"),
    [(name, each) for name in COUNTS for each in STATIONS[name].methods if each not in DETECTORS],
)
def test_from_sheet_to_verdicts(command, sheets, tmp_path, station, method):
    (training, fresh), model = sheets[station], tmp_path / "a.model"
    trained = command("train", station, training, "--method", method, "--out", model)
    assert trained.status == 0, trained.err
    result = command(
        "inspect", station, "--sheet", fresh, "--model", model, "--json", "--pictures", tmp_path
    )
    lines = [json.loads(line) for line in result.out.splitlines()]
    assert (result.status, len(lines), len(list(tmp_path.glob("*.png")))) == (0, 3, 3), result.out
    assert all(line["values"].keys() >= PROMISED[station] for line in lines)
    assert all(line["simulated_model"] for line in lines)
