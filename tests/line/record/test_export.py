import csv
from datetime import datetime

import numpy as np
import openpyxl
import pytest

from catchline.cli.main import main
from catchline.core.errors import InputError
from catchline.evaluation.examples import from_sheet
from catchline.evaluation.training import train
from catchline.line.record import export, selection
from catchline.line.record.export import export_table, export_training_sheet
from catchline.line.record.selection import Selection
from catchline.line.record.store import Record
from catchline.stations import STATIONS
from tests.line.recorded import START_S, fill, oyster_model
from tests.toy import TOY

FORMULA = "=1+1 蟹"


@pytest.fixture
def record(tmp_path, monkeypatch):
    monkeypatch.setattr(selection, "_PAGE", 7)
    with Record(tmp_path / "record.sqlite", create=True) as record:
        yield record


@pytest.fixture
def oysters(record):
    fill(record, TOY, oyster_model(), 20)
    fill(record, TOY, None, 5, lane="right", lot=FORMULA, labelled=False)
    return record


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_table_has_every_piece_with_its_values_and_labels(oysters, tmp_path):
    assert export_table(oysters, tmp_path / "all.csv", Selection()) == 25
    first, *_, last = rows = read_csv(tmp_path / "all.csv")
    assert [int(row["id"]) for row in rows] == list(range(1, 26))
    assert datetime.fromisoformat(first["time"]).timestamp() == START_S
    assert float(first["meat_g"]) == oyster_model().inspect(oysters.piece(1)).values["meat_g"]
    assert first["label_meat_g"] not in ("", first["meat_g"])
    assert (first["model"], first["simulated"], first["simulated_model"]) == ("first", "1", "1")
    assert (last["model"], last["meat_g"], last["lot"]) == ("", "", f"'{FORMULA}")


def test_a_lot_name_stays_text_in_excel(oysters, tmp_path, monkeypatch):
    export_table(oysters, tmp_path / "lot.xlsx", Selection(lot=FORMULA))
    header, *rows = openpyxl.load_workbook(tmp_path / "lot.xlsx").active
    column = [cell.value for cell in header].index("lot")
    assert [(row[column].value, row[column].data_type) for row in rows] == [(FORMULA, "s")] * 5
    monkeypatch.setattr(export, "_EXCEL_PIECES", 24)
    with pytest.raises(InputError, match="25 are selected"):
        export_table(oysters, tmp_path / "lot.xlsx", Selection())


@pytest.mark.parametrize(
    ("words", "ids"),
    [
        (["--lane", "right"], [21, 22, 23, 24, 25]),
        (["--since", "2026-03-01T08:03+08:00", "--until", "2026-03-01T00:05Z"], [4, 5, 24, 25]),
        (["--lot", "A", "--since", "2026-03-01T00:18Z"], [19, 20]),
        (["--station", "fish"], []),
    ],
)
def test_filters(oysters, tmp_path, words, ids):
    assert main(["export", str(tmp_path), str(tmp_path / "out.csv"), *words]) == 0
    assert [int(row["id"]) for row in read_csv(tmp_path / "out.csv")] == ids


def test_a_mistyped_lane_is_refused(oysters, tmp_path, capsys):
    assert main(["export", str(tmp_path), str(tmp_path / "out.csv"), "--lane", "lfet"]) == 2
    assert "'left', 'right'" in capsys.readouterr().err


def test_a_training_sheet_trains_a_model_that_knows_it_is_simulated(oysters, tmp_path):
    fill(oysters, TOY, None, 2, fault="Two oysters.")
    oysters.raw_path(3).unlink()
    stations = {TOY.name: TOY}
    assert export_training_sheet(oysters, stations, tmp_path / "out", Selection()) == 19
    examples = from_sheet(TOY, tmp_path / "out/sheet.csv")
    assert {example.group for example in examples} == {"A"}
    assert train(TOY, examples).card.simulated
    with pytest.raises(InputError, match="not empty"):
        export_training_sheet(oysters, stations, tmp_path / "out", Selection())
    with pytest.raises(InputError, match="is labelled"):
        export_training_sheet(oysters, stations, tmp_path / "new", Selection("right"))


def test_a_verdict_never_becomes_a_label(record, tmp_path):
    fill(record, TOY, oyster_model(), 3, labelled=False)
    export_training_sheet(record, {TOY.name: TOY}, tmp_path / "out", Selection(), unlabelled=True)
    assert [row["meat_g"] for row in read_csv(tmp_path / "out/sheet.csv")] == [""] * 3


@pytest.mark.parametrize("name", STATIONS)
def test_each_stations_pieces_read_back_as_recorded(record, tmp_path, name, capsys):
    station = STATIONS[name]
    fill(record, station, None, 2)
    fill(record, TOY, None, 1, lane="other")
    words = ["export", str(record.path), str(tmp_path / "out"), "--training"]
    assert main(words) == 2
    assert "one station" in capsys.readouterr().err
    assert main([*words, "--station", name]) == 0
    for example in from_sheet(station, tmp_path / "out/sheet.csv"):
        read, recorded = example.load(), record.piece(int(example.id))
        assert example.simulated
        assert example.labels
        for key, array in recorded.arrays.items():
            np.testing.assert_array_equal(read.arrays[key].astype(array.dtype), array)
        for column in station.settings:
            assert read.facts.get(column.name) == recorded.facts.get(column.name)
