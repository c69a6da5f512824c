import sqlite3
from contextlib import closing

import numpy as np
import pytest

from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.core.reasons import INTERNAL_FAULT, as_reason
from catchline.core.verdict import Status, Verdict
from catchline.line.record import database, labelling
from catchline.line.record.store import Record, verdict_of
from tests.line.record.recorder import PIECE, VERDICT, Recorder


def test_a_piece_comes_back_as_it_went_in(tmp_path):
    store = Recorder(tmp_path)
    piece = store.record.piece(store.add())
    assert np.array_equal(piece.arrays["trace"], PIECE.arrays["trace"])
    assert (piece.facts, piece.encoder_count, piece.fault) == ({"rate_hz": 2}, -7, None)
    assert verdict_of(store.record.row(1)) == VERDICT


def test_reasons_come_back_with_their_codes_even_if_they_quote_a_garbled_name(tmp_path):
    store, fault = Recorder(tmp_path), INTERNAL_FAULT(error="\udcb1.png")
    verdict = Verdict(Status.INVALID, (fault, as_reason("Plain.")))
    store.add(Piece({"file": np.ones(2)}, faults=(fault,)), verdict)
    store.record.add_shadow(1, 1, verdict)
    for row in (store.record.row(1), store.record.db.execute("SELECT * FROM shadows").fetchone()):
        first, second = verdict_of(row).reasons
        assert (first.code, first.number, first.values) == ("internal_fault", 2, fault.values)
        assert (second.code, row["reason"]) == ("other", f"{first} Plain.")
    assert [each.code for each in store.record.piece(1).faults] == ["internal_fault"]


def test_a_fact_that_is_a_reason_keeps_its_code(tmp_path):
    store, doubt = Recorder(tmp_path), INTERNAL_FAULT(error="no rate")
    facts = {"doubt": doubt, "note": "Plain.", "shift": {"x": 1}}
    kept = store.record.piece(store.add(Piece(PIECE.arrays, facts))).facts
    assert kept == facts
    assert (kept["doubt"].number, kept["doubt"].to_json()) == (doubt.number, doubt.to_json())


def test_only_checkpoint_moves_the_log_and_never_beside_another_writer(tmp_path):
    store = Recorder(tmp_path)
    store.record.checkpoint()
    before = store.record.path.stat().st_size
    for _ in range(400):  # More than SQLite would leave in the log by itself.
        store.add()
    with Record(tmp_path) as other, other.transaction():
        store.record.checkpoint()
    assert store.record.path.stat().st_size == before
    store.record.checkpoint()
    assert store.record.path.stat().st_size > before


def test_undo_restores_the_label_before(tmp_path):
    store = Recorder(tmp_path)
    first = store.record.label(store.add(), {"size": "small"}, "Ann")
    second = store.record.label(1, {"size": "large"}, "Bo")
    for label_id, labels in [(second, '{"size": "small"}'), (first, None)]:
        labelling.undo(store.record, [label_id])
        assert store.record.row(1)["labels"] == labels


def test_a_later_migration_is_applied_once_and_a_newer_record_is_refused(tmp_path, monkeypatch):
    Recorder(tmp_path).add()
    (tmp_path / "migrations").mkdir()
    for script in database.files("catchline.line.record").joinpath("migrations").iterdir():
        (tmp_path / "migrations" / script.name).write_bytes(script.read_bytes())
    (tmp_path / "migrations" / "9999_more.sql").write_text("ALTER TABLE pieces ADD more DEFAULT 5;")
    with monkeypatch.context() as later:
        later.setattr(database, "files", lambda _: tmp_path)
        line = closing(database.lock_record(tmp_path / "record.sqlite"))
        with line, pytest.raises(InputError, match="older format, and is in use"):
            Record(tmp_path)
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
