from collections import namedtuple
from pathlib import Path

import numpy as np
import pytest

from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.core.verdict import Status, Verdict
from catchline.line.plc.messages import Loss
from catchline.line.record import labelling
from catchline.line.record.queries import labels
from catchline.line.record.raw import budget, writer
from tests.line.record.recorder import PIECE, Recorder, noise

Usage = namedtuple("Usage", "free")
LARGE, SMALL = noise(100_000), noise(1000)


def test_the_oldest_unlabelled_pieces_are_evicted(tmp_path):
    line = Recorder(tmp_path)
    line.record.label(line.add(), {"size": "large"}, "Ann")
    for _ in range(9):
        line.add()
    assert line.kept() == [1, 7, 8, 9, 10]
    assert line.writer.storage.raw_bytes == sum(line.files().values()) <= 55_000
    assert [fault.code for fault in line.record.piece(2).faults] == ["raw_data_gone"]
    with pytest.raises(InputError, match="no raw data"):
        line.record.label(2, {}, "Ann")


def test_large_pieces_borrow_the_budget_but_never_evict_a_smaller_lane(tmp_path):
    line = Recorder(tmp_path, 1_050_000)
    for _ in range(20):
        line.add(LARGE, lane="crab")
    assert len(line.kept()) == 10
    strokes = []
    for _ in range(30):
        strokes += [line.add(SMALL, lane="shrimp") for _ in range(10)]
        line.add(LARGE, lane="crab")
    assert set(strokes) <= set(line.kept())
    for _ in range(300):
        line.add(SMALL, lane="shrimp")
    held = budget.usage(line.record)
    assert held["shrimp"] == pytest.approx(held["crab"], abs=101_000)
    assert not line.losses


def test_the_sample_and_doubtful_pieces_outlast_the_others_yet_leave_them_room(tmp_path):
    line = Recorder(tmp_path)
    special = [line.add(sampled=True), line.add(verdict=Verdict(Status.UNSURE))]
    for _ in range(2 * budget.LONGER):
        line.add()
    assert line.kept()[:3] == [*special, 2 * budget.LONGER]
    for _ in range(10):
        line.add(verdict=Verdict(Status.INVALID))
    assert line.add() in line.kept()


def test_labelled_pieces_that_fill_the_budget_are_kept_and_reported(tmp_path):
    line = Recorder(tmp_path)
    for _ in range(5):
        line.record.label(line.add(), {}, "Ann")
    line.add()
    assert (line.kept(), line.losses) == ([1, 2, 3, 4, 5], [Loss(0, "raw")])
    assert line.writer.storage.budget_full
    labelling.undo(line.record, [labels.history(line.record, 3)[-1]["id"]])
    line.add()
    assert line.kept() == [1, 2, 4, 5, 7]
    assert not line.writer.storage.budget_full


def test_a_piece_larger_than_the_budget_evicts_nothing(tmp_path):
    line = Recorder(tmp_path)
    line.add()
    line.add(LARGE)
    assert (line.kept(), line.losses) == ([1], [Loss(0, "raw")])


def test_raw_data_leaves_the_end_of_the_disk_to_the_rows(tmp_path, monkeypatch):
    line = Recorder(tmp_path)
    monkeypatch.setattr("shutil.disk_usage", lambda _: Usage(100 << 20))
    line.add()
    assert (line.kept(), line.losses) == ([], [Loss(0, "raw")])


def test_a_writer_that_falls_behind_stops_compressing_before_it_loses_a_piece(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(writer, "HURRY_BYTES", 15_000)
    line, photo = Recorder(tmp_path), Piece({"photo": np.zeros((100, 100), np.uint8)})
    for _ in range(4):
        line.writer.keep(0, line.add(photo, written=False), photo, line.writer.room_for(photo))
    while line.writer.work():
        pass
    assert [line.files()[piece_id] > 10_000 for piece_id in line.kept()] == [1, 1, 0, 0]


@pytest.mark.parametrize("restart", [False, True])
def test_a_file_that_cannot_be_deleted_now_is_deleted_later(tmp_path, monkeypatch, restart):
    """As on Windows, while another program has it open."""
    line, unlink = Recorder(tmp_path), Path.unlink

    def refuse_the_first(path, **options):
        if path.name == "1.npz":
            raise PermissionError
        unlink(path, **options)

    with monkeypatch.context() as windows:
        windows.setattr(Path, "unlink", refuse_the_first)
        for _ in range(7):
            line.add()
        line.restart()
        assert sorted(line.files()) == [1, 3, 4, 5, 6, 7]
    line.restart() if restart else line.add()
    assert (len(line.kept()), line.losses) == (5, [])


def test_a_start_finishes_what_a_crash_interrupted_and_counts_the_loss(tmp_path):
    line = Recorder(tmp_path)
    budget.mark_for_deletion(line.record, [line.add()])
    line.record.raw_path(line.add(written=False)).with_suffix(".draft").write_bytes(b"half")
    line.record.write_raw(line.add(written=False), PIECE)
    line.restart()
    assert line.kept() == [3]
    assert list(map(tuple, line.record.db.execute("SELECT * FROM losses"))) == [("a", "raw", 1)]


def test_nothing_is_deleted_or_forgotten_because_the_folder_was_away(tmp_path):
    line = Recorder(tmp_path)
    line.record.label(line.add(), {"size": "large"}, "Ann")
    line.add()
    away = line.record.raw_folder.rename(tmp_path / "away")
    line.restart()
    assert line.writer.storage.raw_missing
    away.rename(line.record.raw_folder)
    line.restart()
    assert (line.kept(), line.writer.storage.raw_missing) == ([1, 2], False)


def test_files_that_the_record_does_not_list_are_left_alone(tmp_path):
    line = Recorder(tmp_path)
    line.record.db.execute("UPDATE pieces SET raw_bytes = 0 WHERE id = ?", (line.add(),))
    (own := line.record.raw_path(1).with_name("mine.npz")).write_bytes(b"kept")
    line.restart()
    for _ in range(9):
        line.add()
    assert own.is_file()
    assert line.record.raw_path(1).is_file()


def test_raw_data_whose_record_was_moved_away_is_left_alone(tmp_path):
    line = Recorder(tmp_path)
    line.add()
    line.writer.close()
    line.record.close()
    line.record.path.rename(tmp_path / "last-year.sqlite")
    with pytest.raises(InputError, match="belongs to another record"):
        Recorder(tmp_path)
    assert line.record.raw_path(1).is_file()


def test_a_line_does_not_record_into_a_network_folder(tmp_path, monkeypatch):
    mount = namedtuple("Mount", "mountpoint fstype")
    mounts = [mount("/", "ext4"), mount(str(tmp_path / "share"), "cifs")]
    monkeypatch.setattr("psutil.disk_partitions", lambda all: mounts)
    Recorder(tmp_path / "shared")
    with pytest.raises(InputError, match="network folder"):
        Recorder(tmp_path / "share" / "line")


def test_the_forecast_of_hours_comes_true(tmp_path):
    line, lanes = Recorder(tmp_path, 200_000), {"crab": PIECE, "shrimp": SMALL}
    for minute in range(300):
        for lane, piece in lanes.items():
            line.add(piece, lane=lane, time_s=60.0 * minute, sampled=minute % 20 == 0)
        if minute == 19:
            line.writer.look_ahead(60.0 * minute)
    ordinary = "SELECT lane, count(*) FROM pieces WHERE raw_bytes AND NOT sampled GROUP BY lane"
    minutes = {lane: count / 0.95 for lane, count in line.record.db.execute(ordinary)}
    forecast = {lane: 60 * hours for lane, hours in line.writer.storage.raw_hours.items()}
    assert forecast["crab"] == pytest.approx(minutes["crab"], rel=0.15)
    # Its sample has not yet grown to its full age.
    assert 5 * forecast["crab"] < forecast["shrimp"] <= minutes["shrimp"]


@pytest.mark.parametrize(("free_gb", "days"), [(1, 23), (10, 231)])
def test_rows_that_will_fill_the_disk_are_announced_a_month_ahead(
    tmp_path, monkeypatch, free_gb, days
):
    line = Recorder(tmp_path)
    monkeypatch.setattr("shutil.disk_usage", lambda _: Usage(free_gb * 10**9))
    for second in range(11):
        line.add(time_s=second)
    line.writer.look_ahead(10.0)
    assert line.writer.storage.days_left == pytest.approx(days, abs=1)
    assert line.writer.storage.disk_filling == (days < 30)
