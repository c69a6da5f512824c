import csv
import sqlite3
import time
from contextlib import closing

import pytest

from catchline.cli.main import main
from catchline.core.errors import InputError
from catchline.line.control.changes import Control
from catchline.line.record import archives, labelling
from catchline.line.record.archives import move_to_archive
from catchline.line.record.backup import back_up
from catchline.line.record.database import lock_record
from catchline.line.record.export import export_table
from catchline.line.record.raw import budget
from catchline.line.record.selection import Selection
from catchline.line.record.store import Record
from tests.line.record.recorder import VERDICT, Recorder, noise
from tests.line.tags import STATIONS, tag_model

SMALL = noise(100)
LATER_S = time.time() + 3600


@pytest.fixture
def line(tmp_path, monkeypatch):
    """Pieces 1 to 10 are of the ended lot A, 11 to 20 of no lot, and 21 to 30 of the running B."""
    monkeypatch.setattr(archives, "_BATCH", 4)
    line = Recorder(tmp_path / "line", 10**6)
    control = Control(line.record, "Ann")
    control.declare_lane("a", "tag", {0: ("", None)})
    model_id = line.record.store_model(tag_model(), "first")
    for lot in ("A", "", "B"):
        lot_id = control.start_lot(lot, ["a"]) if lot else 0
        for _ in range(10):
            time_s = line.record.last_id() + 1.0
            line.add(SMALL, time_s=time_s, lot=lot, lot_id=lot_id, model_id=model_id)
    line.record.label(2, {"size": "large"}, "Ann")
    labelling.undo(line.record, [line.record.label(3, {"size": "large"}, "Ann")])
    line.record.add_shadow(4, model_id, VERDICT)
    return line


def table(record, folder, **selection):
    count = export_table(record, folder / "pieces.csv", Selection(**selection))
    with (folder / "pieces.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert count == len(rows)
    return rows


def test_old_lots_move_whole_and_export_reads_them_as_before(line, tmp_path, capsys):
    record, out = line.record, tmp_path / "old"
    selections = [{}, {"lot": "A"}, {"lot_id": 0}, {"since": 5, "until": 25}]
    before = [table(record, tmp_path, **each) for each in selections]
    assert main(["archive", str(record.path), str(out), "--before", "2100-01-01"]) == 0
    assert "Moved 19 pieces" in capsys.readouterr().out
    assert list(Selection().ids(record)) == line.kept() == [2, *range(21, 31)]
    assert [table(record, tmp_path, **each) for each in selections] == before
    with Record(out) as archive:
        assert len(table(archive, tmp_path)) == 19
        assert archive.model(1, STATIONS).inspect(archive.piece(20)).status == "ok"
        for name in ("labels", "shadows"):
            assert archive.db.execute(f"SELECT count(*) FROM {name}").fetchone()[0] == 1


def test_an_id_is_never_given_twice_and_an_archive_can_be_added_to(line, tmp_path):
    Control(line.record, "Ann").end_lot(2)
    assert move_to_archive(line.record, tmp_path / "old", LATER_S) == (28, 2)
    assert line.add(SMALL) == 31
    with closing(lock_record(line.record.path)):  # As while the line runs.
        assert move_to_archive(line.record, tmp_path / "old", LATER_S) == (1, 2)
    assert [int(row["id"]) for row in table(line.record, tmp_path)] == list(range(1, 32))


def test_an_interrupted_run_loses_and_doubles_nothing(line, tmp_path, monkeypatch):
    before, calls, mark = table(line.record, tmp_path), [], budget.mark_for_deletion

    def fail_the_second(*given):
        calls.append(mark(*given))
        if len(calls) == 2:
            raise sqlite3.OperationalError("disk I/O error")

    monkeypatch.setattr(budget, "mark_for_deletion", fail_the_second)
    with pytest.raises(InputError, match="No piece is lost"):
        move_to_archive(line.record, tmp_path / "old", LATER_S)
    assert table(line.record, tmp_path) == before
    assert move_to_archive(line.record, tmp_path / "old", LATER_S).moved_count == 15
    assert (table(line.record, tmp_path), len(line.kept())) == (before, 11)


def test_an_archive_that_is_away_is_never_passed_over_in_silence(line, tmp_path):
    record = line.record
    move_to_archive(record, tmp_path / "old", LATER_S)
    moved = (tmp_path / "old").rename(tmp_path / "moved")
    with pytest.raises(InputError, match="not there now"):
        table(record, tmp_path, lot="A")
    assert table(record, tmp_path, lot="B") == table(record, tmp_path, since=21)
    assert main(["export", str(record.path), str(tmp_path / "a.csv"), "--no-archives"]) == 0
    move_to_archive(record, moved, 0)
    assert len(table(record, tmp_path)) == 30


def test_only_a_new_folder_or_this_records_archive_is_written_to(line, tmp_path):
    back_up(line.record.path, tmp_path / "backup")
    for folder, message in (("backup", "not an archive"), ("line", "not an"), ("", "not empty")):
        with pytest.raises(InputError, match=message):
            move_to_archive(line.record, tmp_path / folder, LATER_S)
    assert len(line.kept()) == 30


def test_a_restored_record_never_overwrites_archived_pieces(line, tmp_path):
    back_up(line.record.path, tmp_path / "restored")
    restored = Recorder(tmp_path / "restored", 10**6)
    for each, time_s in ((line, 31.0), (restored, 99.0)):
        each.add(SMALL, time_s=time_s)
        each.add(SMALL)
    move_to_archive(line.record, tmp_path / "old", LATER_S)
    with pytest.raises(InputError, match="other pieces with the same ids"):
        move_to_archive(restored.record, tmp_path / "old", LATER_S)
    assert restored.record.row(31)["time_s"] == 99
