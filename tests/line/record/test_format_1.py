"""A record that release 0.2.0 wrote, of simulated animals, opens whole."""

import csv
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from catchline.cli.main import main
from catchline.line.record.queries import lots, shifts
from catchline.line.record.store import Record, verdict_of
from catchline.stations import STATIONS
from tests.line.record.recorder import Recorder

RELEASED = Path(__file__).parents[2] / "fixtures" / "0.2.0" / "line"
# Of pieces 1 to 3, as that release computed them.
FINGERPRINTS = ["f652c7f3be6b5fe3", "796c6c874702c24d", "cc0e4450a2ef3a34"]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "line")


def tables(folder):
    with closing(sqlite3.connect(folder / "record.sqlite")) as db:
        db.row_factory = sqlite3.Row
        names = [row[0] for row in db.execute("SELECT name FROM sqlite_master WHERE type='table'")]
        return {name: list(map(dict, db.execute(f"SELECT * FROM {name}"))) for name in names}


def test_every_cell_array_and_mark_is_still_there_after_a_start(folder):
    before = tables(folder)
    line = Recorder(folder, 10**6)
    record, after = line.record, tables(folder)
    for name, rows in before.items():
        assert all(old.items() <= new.items() for old, new in zip(rows, after[name], strict=True))
    assert [record.piece(piece_id).fingerprint() for piece_id in (1, 2, 3)] == FINGERPRINTS
    (panel,) = record.panels(1, record.piece(1))
    assert (panel.name, len(panel.marks)) == ("back", 3)
    assert json.loads(record.row(1)["labels"]) == {"sex": "male"}
    assert record.model(1, STATIONS).station.name == "crab"
    (reason,) = verdict_of(record.row(4)).reasons
    assert (reason, reason.code) == ("file: It is silent.", "other")
    assert record.piece(4).faults == (reason,)
    assert line.writer.storage.raw_bytes == pytest.approx(sum(line.files().values()), rel=0.02)


def test_its_unlabelled_raw_data_makes_way_in_the_budget(folder):
    line = Recorder(folder, 355_000)
    line.add(lane="shrimp")
    assert sorted(line.files()) == [1, 2, 5]


def test_a_backup_keeps_the_format_so_that_the_old_release_can_go_on(folder, tmp_path):
    assert main(["backup", str(folder), str(tmp_path / "copy")]) == 0
    assert tables(tmp_path / "copy") == tables(folder)
    assert "reasons" not in tables(folder)["pieces"][0]
    with Record(tmp_path / "copy") as copy:
        assert [copy.piece(piece_id).fingerprint() for piece_id in (1, 2, 3)] == FINGERPRINTS


def test_it_is_archived_and_exported(folder, tmp_path):
    assert main(["archive", str(folder), str(tmp_path / "old"), "--before", "2100-01-01"]) == 0
    assert main(["export", str(folder), str(tmp_path / "all.csv"), "--lot", "二号"]) == 0
    with (tmp_path / "all.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["reason_codes"] for row in csv.DictReader(file)] == ["", *["other"] * 3]


def test_the_upgrade_adds_rechecked_pieces_to_their_lots_weight_and_causes(folder):
    with closing(sqlite3.connect(folder / "record.sqlite")) as db, db:
        db.execute("UPDATE pieces SET outcome = 'late' WHERE id = 1")
        query = "SELECT lane, lot_id, results ->> 'weight_g' FROM pieces WHERE id = 1"
        lane, lot_id, weight_g = db.execute(query).fetchone()
        db.execute(
            "INSERT OR IGNORE INTO totals VALUES (0, 99, ?, 0, 'ok', '{}', 'weight_g', 1, 1, 1)",
            (lane,),
        )
    with Record(folder) as record:
        totals = {
            (each.outcome, each.measure): each.sum for each in lots.totals(record, lot_id, [lane])
        }
        causes = shifts.recheck_causes(record, lot_id, shifts.Period(0, 2e9))
    (cause,) = (each for each in causes if each["lane"] == lane)
    assert (totals["late", "weight_g"], cause["cause"], cause["count"]) == (weight_g, "late", 1)
