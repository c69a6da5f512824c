import socket

from catchline import stations
from catchline.cli.main import main
from tests.devices.peers import ScaleServer, free_port
from tests.line.tags import TAG, tag_model

CONFIG = """
plc.port = {plc_port}
record.path = "{record}"
web.port = {web_port}
[[lane]]
name = "tags"
station = "tag"
model = "tag.model"
deadline_s = 2
job = [{{ number = 3, options = {{ {option} = "large" }} }}]
inputs.photo = {{ after_s = [0, 1], device = {{ kind = "photo-folder", folder = "photos" }} }}
inputs.weight_g = {{ after_s = [0, 1], device = {{ kind = "mt-sics", port = "{scale}" }} }}
"""


def check(folder, monkeypatch, capsys, **values):
    monkeypatch.setitem(stations.STATIONS, "tag", TAG)
    values = {"plc_port": free_port(), "web_port": free_port(), "option": "size"} | values
    values.setdefault("record", "new/record.sqlite")
    (folder / "line.toml").write_text(CONFIG.format(**values))
    status = main(["check", str(folder / "line.toml")])
    lines = [line[6:] for line in capsys.readouterr().out.splitlines() if line.startswith("FAULT")]
    return status, dict(line.split(": ", 1) for line in lines)


def test_a_sound_line_passes(tmp_path, monkeypatch, capsys):
    tag_model().save(tmp_path / "tag.model")
    (tmp_path / "photos").mkdir()
    scale = ScaleServer()
    assert check(tmp_path, monkeypatch, capsys, scale=scale.port) == (0, {})
    scale.close()
    assert {path.name for path in tmp_path.iterdir()} == {"line.toml", "photos", "tag.model"}


def test_a_grader_that_could_sort_nothing_is_refused(tmp_path, monkeypatch, capsys):
    tag_model(size="3").save(tmp_path / "tag.model")
    _, faults = check(tmp_path, monkeypatch, capsys, scale=tmp_path / "no-scale")
    assert "size '3', for which tags has no code" in faults["lane[1].model"]


def test_each_part_that_fails_is_named(tmp_path, monkeypatch, capsys):
    tag_model(simulated=True).save(tmp_path / "tag.model")
    scale = ScaleServer()
    scale.idle = None
    with socket.create_server(("127.0.0.1", 0)) as taken:
        values = {"scale": scale.port, "plc_port": taken.getsockname()[1], "option": "sise"}
        values["record"] = "tag.model/record.sqlite"
        status, faults = check(tmp_path, monkeypatch, capsys, **values)
    scale.close()
    assert status == 1
    assert "Cannot write in" in faults.pop("record")
    assert "in use" in faults.pop("plc")
    assert "allow_simulated_model" in faults.pop("lane[1].model")
    assert "sise" in faults.pop("lane[1].job[1].model")
    assert list(faults) == ["lane[1].inputs.photo", "lane[1].inputs.weight_g"]
