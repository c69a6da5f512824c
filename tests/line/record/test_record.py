import sqlite3
from collections import namedtuple

import numpy as np
import pytest

from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.core.reasons import as_reason, as_reasons
from catchline.core.verdict import Status, Verdict
from catchline.line.engine.entry import Entry, Outcome
from catchline.line.plc.messages import Loss
from catchline.line.record import archive as archive_module
from catchline.line.record import database
from catchline.line.record.archive import Archive
from catchline.line.record.store import Record, verdict_of
from tests.line.tags import TAG

PIECE = Piece({"photo": np.arange(10_000, dtype=np.uint8)}, {"rate_hz": np.float32(2)}, "", 1, -7)
VERDICT = Verdict(Status.OK, (), {"size": "small"})


class Store:
    """Room for five pieces."""

    def __init__(self, folder):
        self.record, self.losses = Record(folder / "record.sqlite", create=True), []
        self.restart()

    def restart(self):
        self.archive = Archive(self.record.path, 55_000, self.losses.append)

    def add(self, written=True):
        size = self.archive.room_for(PIECE)
        piece_id = self.record.add(Entry("a", TAG, 1.0, PIECE, VERDICT, Outcome.OK), size)
        if written:
            self.archive.keep(0, piece_id, PIECE, size)
            self.archive.work()
        return piece_id

    def kept(self):
        rows = [row[0] for row in self.record.db.execute("SELECT id FROM pieces WHERE raw_bytes")]
        assert rows == sorted(int(path.stem) for path in self.record.raw_folder.glob("*/*"))
        return rows


def test_a_piece_comes_back_as_it_went_in(tmp_path):
    store = Store(tmp_path)
    piece = store.record.piece(store.add())
    assert np.array_equal(piece.arrays["photo"], PIECE.arrays["photo"])
    assert (piece.facts, piece.encoder_count, piece.fault) == ({"rate_hz": 2}, -7, None)
    assert verdict_of(store.record.row(1)) == VERDICT


def test_any_array_name_and_any_file_name_can_be_stored(tmp_path):
    record, piece = (
        Store(tmp_path).record,
        Piece({"file": np.ones(2)}, faults=as_reasons("\udcb1.png is cut.")),
    )
    verdict = Verdict(Status.INVALID, (as_reason(piece.fault),))
    record.write_raw(record.add(Entry("a", TAG, 1.0, piece, verdict, Outcome.INVALID), 1), piece)
    assert record.piece(1).arrays["file"].tolist() == [1, 1]
    assert record.piece(1).fault.endswith(".png is cut.")


def test_the_oldest_unlabelled_pieces_are_evicted(tmp_path):
    store = Store(tmp_path)
    store.record.label(store.add(), {"size": "large"}, "Ann")
    for _ in range(9):
        store.add()
    assert store.kept() == [1, 7, 8, 9, 10]
    assert store.archive.raw_bytes <= 55_000
    assert "no longer kept" in store.record.piece(2).fault
    with pytest.raises(InputError, match="no raw data"):
        store.record.label(2, {}, "Ann")


def test_labelled_pieces_that_fill_the_budget_are_kept_and_reported(tmp_path):
    store = Store(tmp_path)
    for _ in range(5):
        store.record.label(store.add(), {}, "Ann")
    store.add()
    assert (store.kept(), store.losses) == ([1, 2, 3, 4, 5], [Loss(0, "raw")])
    assert store.archive.budget_full
    store.record.undo_label(3, "Ann")
    store.add()
    assert store.kept() == [1, 2, 4, 5, 7]
    assert not store.archive.budget_full


def test_undo_restores_the_label_before(tmp_path):
    store = Store(tmp_path)
    store.record.label(store.add(), {"size": "small"}, "Ann")
    store.record.label(1, {"size": "large"}, "Bo")
    for labels in ('{"size": "small"}', None):
        store.record.undo_label(1, "Bo")
        assert store.record.row(1)["labels"] == labels
    with pytest.raises(InputError, match="no label to undo"):
        store.record.undo_label(1, "Bo")


def test_raw_data_leaves_the_end_of_the_disk_to_the_rows(tmp_path, monkeypatch):
    store, usage = Store(tmp_path), namedtuple("Usage", "free")
    monkeypatch.setattr(archive_module.shutil, "disk_usage", lambda _: usage(100 << 20))
    store.add()
    assert (store.kept(), store.losses) == ([], [Loss(0, "raw")])


def test_a_start_mends_what_a_crash_left(tmp_path):
    store = Store(tmp_path)
    store.add()
    store.add(written=False)
    store.record.raw_path(2).with_suffix(".draft").write_bytes(b"half")
    store.record.write_raw(store.add(), PIECE)
    store.record.db.execute("UPDATE pieces SET raw_bytes = 0 WHERE id = 3")
    store.restart()
    assert store.kept() == [1]
    assert store.archive.raw_bytes == store.record.raw_path(1).stat().st_size


def test_raw_data_whose_record_was_moved_away_is_left_alone(tmp_path):
    store = Store(tmp_path)
    store.record.label(store.add(), {"size": "large"}, "Ann")
    store.archive.close()
    store.record.db.close()
    store.record.path.rename(tmp_path / "last-year.sqlite")
    with pytest.raises(InputError, match="belongs to another record"):
        Store(tmp_path)
    assert store.record.raw_path(1).is_file()


def test_a_start_keeps_users_files_and_labelled_pieces_whose_folder_is_away(tmp_path):
    store = Store(tmp_path)
    store.record.label(store.add(), {"size": "large"}, "Ann")
    (own := store.record.raw_path(1).with_name("mine.npz")).write_bytes(b"kept")
    away = store.record.raw_folder.rename(tmp_path / "away")
    store.restart()
    away.rename(store.record.raw_folder)
    store.restart()
    assert store.record.row(1)["raw_bytes"]
    assert own.is_file()


def test_a_later_migration_is_applied_once_and_a_newer_record_is_refused(tmp_path, monkeypatch):
    Store(tmp_path).add()
    (tmp_path / "migrations").mkdir()
    for script in database.files("catchline.line.record").joinpath("migrations").iterdir():
        (tmp_path / "migrations" / script.name).write_bytes(script.read_bytes())
    (tmp_path / "migrations" / "9999_more.sql").write_text("ALTER TABLE pieces ADD more DEFAULT 5;")
    with monkeypatch.context() as later:
        later.setattr(database, "files", lambda _: tmp_path)
        assert [Record(tmp_path).row(1)["more"] for _ in range(2)] == [5, 5]
    with pytest.raises(InputError, match="Upgrade Catchline"):
        Record(tmp_path)


def test_other_files_are_refused_and_left_alone(tmp_path):
    sqlite3.connect(tmp_path / "other.db").execute("CREATE TABLE orders (id)").connection.close()
    (tmp_path / "notes.txt").write_text("Not a database. " * 20)
    for name, message in (("other.db", "another program's"), ("notes.txt", "not a database")):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(InputError, match=message):
            Record(tmp_path / name, create=True)
        assert (tmp_path / name).read_bytes() == before
    with pytest.raises(InputError, match="no record"):
        Record(tmp_path / "absent.sqlite")
