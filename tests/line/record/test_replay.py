import json

import pytest

from catchline.cli.main import main
from catchline.line.record.replay import replay
from catchline.line.record.store import Record, verdict_of
from catchline.stations import STATIONS
from tests.line.recorded import fill, oyster_model
from tests.toy import TOY


@pytest.fixture
def record(tmp_path, monkeypatch):
    monkeypatch.setitem(STATIONS, TOY.name, TOY)
    monkeypatch.chdir(tmp_path)
    oyster_model(offset_g=1).save("heavier.model")
    with Record(tmp_path / "record.sqlite", create=True) as record:
        fill(record, TOY, oyster_model(), 40)
        yield record


def test_each_piece_gets_its_recorded_verdict_from_its_own_model(record, capsys):
    fill(record, TOY, oyster_model(offset_g=3), 5, lane="right")
    fill(record, TOY, None, 2, lane="new")
    record.raw_path(1).unlink()
    assert main(["replay", "."]) == 0
    out, err = capsys.readouterr()
    assert not out
    assert "0 of 44 pieces change" in err
    assert "Passed over 3" in err


def test_another_model_lists_what_changes_and_leaves_the_record_alone(record, capsys):
    before = list(record.db.iterdump())
    weights_g = {n: verdict_of(record.row(n)).values["meat_g"] for n in range(1, 41)}
    assert main(["replay", ".", "--model", "heavier.model", "--tolerance", "0.5", "--json"]) == 0
    changed = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    flipped = [piece["id"] for piece in changed if "plump" in piece["changed"]]
    assert flipped
    assert flipped == [n for n, weight_g in weights_g.items() if 9 < weight_g <= 10]
    assert all("meat_g" not in piece["changed"] for piece in changed)
    assert list(record.db.iterdump()) == before


def test_an_option_can_be_tried(record, capsys):
    assert main(["replay", ".", "--model", "heavier.model", "--set", "margin=99"]) == 0
    out, err = capsys.readouterr()
    assert out.startswith("Piece 1 on left: status ok -> unsure")
    assert "40 of 40 pieces change" in err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["absent"], "no record"),
        ([".", "--set", "margin=1"], "--model"),
        ([".", "--tolerance", "-1"], "from 0 to 1"),
        ([".", "--model", "heavier.model", "--station", "fish"], "station oyster"),
    ],
)
def test_wrong_calls(record, capsys, words, message):
    assert main(["replay", *words]) == 2
    assert message in capsys.readouterr().err


def test_workers_give_the_same_results(record, request):
    alone = list(replay(record, STATIONS, range(1, 41)))
    request.getfixturevalue("eager_workers")
    assert list(replay(record, STATIONS, range(1, 41))) == alone
