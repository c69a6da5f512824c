import shutil
from collections import namedtuple

import pytest

from catchline.cli.main import main
from catchline.core.errors import InputError
from catchline.line.record import backup
from catchline.line.record.backup import back_up
from tests.line.record.recorder import Recorder
from tests.line.tags import tag_model


@pytest.fixture
def line(tmp_path, monkeypatch):
    monkeypatch.setattr(backup, "_RAW_DELAY_S", 0)
    line = Recorder(tmp_path / "line")
    line.record.store_model(tag_model(), "first")
    for _ in range(7):
        line.add()
    return line


def test_a_backup_is_a_record_that_a_line_continues(line, tmp_path):
    assert back_up(line.record.path, tmp_path / "copy") == (7, 5, 0, 0)
    names = {path.name for path in (tmp_path / "copy").iterdir()}
    assert names == {"record.sqlite", "record-raw", "record-models"}
    before = (tmp_path / "copy" / "record.sqlite").read_bytes()
    assert main(["export", str(tmp_path / "copy"), str(tmp_path / "pieces.csv")]) == 0
    assert (tmp_path / "copy" / "record.sqlite").read_bytes() == before
    restored = Recorder(tmp_path / "copy")
    assert restored.add() == 8
    assert restored.kept() == [4, 5, 6, 7, 8]


def test_files_that_are_not_there_are_reported(line, tmp_path, capsys):
    shutil.rmtree(line.record.raw_folder)
    shutil.rmtree(line.record.model_folder)
    assert main(["backup", str(tmp_path / "line"), str(tmp_path / "copy")]) == 0
    notices = capsys.readouterr().err
    assert "raw data of 5 pieces" in notices
    assert "files of 1 models" in notices


def test_a_backup_overwrites_nothing_and_never_fills_a_disk(line, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="not empty"):
        back_up(line.record.path, tmp_path / "line")
    assert len(line.kept()) == 5
    with pytest.raises(InputError, match="no record"):
        back_up(tmp_path / "absent", tmp_path / "copy")
    monkeypatch.setattr("shutil.disk_usage", lambda _: namedtuple("Usage", "free")(100 << 20))
    with pytest.raises(InputError, match="another disk"):
        back_up(line.record.path, tmp_path / "copy")


def test_a_backup_that_fails_leaves_nothing_that_looks_whole(line, tmp_path):
    line.record.raw_path(7).unlink()
    line.record.raw_path(7).mkdir()
    with pytest.raises(InputError, match="Cannot back up"):
        back_up(line.record.path, tmp_path / "copy")
    assert not any((tmp_path / "copy").iterdir())


def test_a_damaged_record_is_not_copied_as_sound(line, tmp_path):
    line.writer.close()
    line.record.close()
    with line.record.path.open("r+b") as file:
        file.seek(4096)  # The table of lots.
        file.write(b"\xff" * 4096)
    with pytest.raises(InputError, match=r"damaged|malformed"):
        back_up(line.record.path, tmp_path / "copy")
