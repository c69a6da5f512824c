from pathlib import Path

import pytest

from catchline.cli.line.serving import Config
from catchline.core.errors import InputError
from catchline.line.config import load_config
from catchline.line.control.jobs import configured_model, job_sources
from catchline.stations import STATIONS
from catchline.stations.shrimp.sizes import SHELL_CLASS, class_names

EXAMPLES = Path(__file__).parents[2] / "examples"


def load(folder, station, *edits, encoding="utf-8"):
    text = (EXAMPLES / f"{station}.toml").read_text(encoding="utf-8")
    for old, new in edits:
        assert old in text
        text = text.replace(old, new, 1)
    (folder / "line.toml").write_text(text, encoding=encoding)
    return load_config(folder / "line.toml", STATIONS, Config)


@pytest.mark.parametrize("station", STATIONS)
def test_each_example_loads_and_listens_on_loopback(tmp_path, station):
    config = load(tmp_path, station, encoding="utf-8-sig")
    assert config.record.path == tmp_path / "record" / "record.sqlite"
    assert config.plc.address.is_loopback
    assert config.web.address.is_loopback
    for source in job_sources(config.lane[0]).values():
        configured_model(config.lane[0], STATIONS[station], source)


def test_the_camera_example_sorts_by_its_own_sizes(tmp_path):
    sizer, checker = load(tmp_path, "shrimp-camera").lane
    assert list(sizer.codes) == [*class_names(sizer.options["size_limits"]), SHELL_CLASS]
    assert list(checker.inputs) == ["photo", "file"]


def test_a_config_typed_on_windows_names_the_same_files(tmp_path):
    edits = [
        ('"photos/back"', r"'photos\back'"),
        ('"record/record.sqlite"', r"'record\record.sqlite'"),
    ]
    assert load(tmp_path, "crab", *edits, ("\n", "\r\n")) == load(tmp_path, "crab")


def test_the_default_record_lies_beside_the_config(tmp_path):
    config = load(tmp_path, "fish", ('[record]\npath = "record/record.sqlite"\nbudget_gb = 50', ""))
    assert config.record.path == tmp_path / "record.sqlite"


@pytest.mark.parametrize(
    ("station", "old", "new", "message"),
    [
        ("crab", "port = 5020", "port = 70000", "plc.port: "),
        ("crab", "deadline_s", "dedline_s", "lane[1].dedline_s: is not a known key"),
        ("crab", "= 2.5", "= 1.2", "lane[1].deadline_s: should be above 1.35"),
        ("crab", '"crab"', '"oyster"', "lane[1].station: should be one of shrimp, crab, fish"),
        ("crab", "inputs.belly", "inputs.side", "lane[1].inputs.side: the inputs of crab are"),
        ("crab", "photos/belly", "photos/back", "inputs.belly.device: is the same device as"),
        ("crab", '"photo-folder"', '"file-folder"', "inputs.back.device.kind: file-folder gives"),
        ("crab", '"mt-sics"', '"sics"', "lane[1].inputs.weight_g.device.kind: "),
        ("crab", '"photo-folder", folder = "photos/back"', '"ftp"', "device.password: is missing"),
        ("crab", "[0.9, 1.15]", "[1.15, 0.9]", "inputs.weight_g.after_s: should be [lowest"),
        ("crab", "mm_per_px = 0.22", "mm_per_px = -1", "lane[1].settings.mm_per_px: "),
        ("crab", "mm_per_px = 0.22", "scale = 1", "lane[1].settings.scale: the settings of"),
        ("crab", "[plc]", '[web]\naddress = "0.0.0.0"\n[plc]', "web: other computers"),
        ("crab", "[plc]", "[plc", "not valid TOML"),
        ("crab", "photos/back", r"photos\back", "back.device.folder: should hold no control"),
        ("crab", "photos/back", r"C:\Users\back", "'single quotes'"),
        ("crab", "photos/back", r"D:\photos", "'single quotes'"),
        ("crab", '"photos/back"', r"'D:\photos'", "back.device.folder: should be a path on this"),
        pytest.param("crab", "5020", "[" * 9000, "not valid TOML", id="nested"),
        pytest.param("crab", "5020", "1" * 9000, "not valid TOML", id="long"),
        ("shrimp", '"right"', '"left"', "lane[2].name: another lane"),
        ("shrimp", "baud = 500000", 'baud = "fast"', "lane[2].inputs.file.device.baud: "),
        ("fish", "[lane.knife]\nx = [1.0, 0.0, 0.0]\ny = [0.0, 1.0, 0.0]", "", "knife: is missing"),
        ("grader", "after_mm", "after_s", "back.after_s: the lane has an encoder table, so give"),
        ("crab", "after_s", "after_mm", "back.after_mm: the lane has no encoder table"),
        ("crab", "after_s = [0.0, 0.25]", "", "inputs.back.after_s: is missing"),
        ("grader", "after_mm = [0, 100]", "from_plc = true", "back.from_plc: is for weights only"),
        ("grader", '"grade"]', '"colour"]', "lane[1].sort_by: crab sorts by grade, sex"),
        ("grader", "male.first", "first", "codes.first: should have one word for each"),
        ("grader", "[5, 6,", "[4, 6,", "lane[1].packing: uses the chute 4 twice"),
        ("grader", "[5, 6,", "[33, 6,", "lane[1].packing.product[2].chutes[1]: "),
        ("grader", "target_g = 2500", "", "product[1]: has several chutes, so it needs target_g"),
        ("grader", "code = 5", "code = 6", "product[5].code: 6 is not among the lane's codes"),
        ("grader", "travel_s = 12", "travel_s = 1", "packing.travel_s: should be at least"),
        ("fish", "x = [1.0,", "x = [25.4,", "lane[1].knife: the map scales lengths"),
    ],
)
def test_a_mistake_is_named_by_its_key(tmp_path, station, old, new, message):
    with pytest.raises(InputError) as raised:
        load(tmp_path, station, (old, new))
    assert message in str(raised.value)


def test_every_mistake_is_reported_at_once(tmp_path):
    edits = [("port = 5020", "port = 0"), ("baud = 500000", "bod = 1"), ("= 2.5", "= 0.1")]
    with pytest.raises(InputError) as raised:
        load(tmp_path, "shrimp", *edits)
    keys = [line.split(":")[0].strip() for line in str(raised.value).splitlines()[1:]]
    assert sorted(keys) == ["lane[1].deadline_s", "lane[2].inputs.file.device.bod", "plc.port"]
