"""Commands, lots and modes, on the fast clock."""

import json

import pytest

from catchline.cli.line.serving import summary
from catchline.core import model_file
from catchline.core.errors import InputError
from catchline.line.control.changes import Control
from catchline.line.plc.registers import At
from catchline.line.record.replay import replay
from tests.line.rig import Rig
from tests.line.tags import STATIONS, tag_model


def changes(rig, *columns):
    """The columns' successive values over the pieces, without repeats."""
    rows = [tuple(row) for row in rig.reader.db.execute(f"SELECT {','.join(columns)} FROM pieces")]
    return [row for index, row in enumerate(rows) if not index or row != rows[index - 1]]


def test_a_lane_goes_from_collecting_to_a_promoted_model_and_back(tmp_path):
    rig = Rig(tmp_path, model=False)
    control = Control(rig.reader, "Ann")
    rig.run(6)
    assert rig.belts[0].inputs[At.COLLECT] == rig.belts[0].inputs[At.READY] == 1
    model_id = rig.reader.store_model(tag_model(), "first")
    for command in (
        lambda: control.shadow("lane0", 0, model_id),
        lambda: control.promote("lane0", 0, model_id, STATIONS),
        lambda: control.set_options("lane0", 0, {"size": "large"}, STATIONS),
        lambda: control.roll_back("lane0", 0),
        lambda: control.set_collect("lane0", True),
    ):
        command()
        rig.run(5)
    assert not any(rig.settle().values())
    assert changes(rig, "outcome", "status", "model_id", "code") == [
        ("collect", "unsure", None, 0),
        ("ok", "ok", 1, 1),
        ("ok", "ok", 2, 2),
        ("ok", "ok", 1, 1),
        ("collect", "ok", 1, 0),
    ]
    shadows = rig.reader.db.execute("SELECT piece_id, results FROM shadows").fetchall()
    assert len(shadows) > 5
    assert all(json.loads(results)["photo"] == piece_id for piece_id, results in shadows)
    actions = [tuple(row) for row in rig.reader.db.execute("SELECT who, action FROM audit")]
    names = ("shadow", "promote", "shadow", "set_options", "roll_back", "set_collect")
    assert actions == [("Ann", name) for name in names]


def test_commands_outlast_a_restart_until_the_config_names_another_model(tmp_path):
    rig = Rig(tmp_path)
    control = Control(rig.reader, "Ann")
    control.start_lot("批次 1", ["lane0"])
    control.promote("lane0", 0, rig.reader.store_model(tag_model(size="large"), "second"), STATIONS)
    rig.inject("kill -9", 0)
    rig.run(5)
    assert changes(rig, "lot", "operator", "model_id") == [("批次 1", "Ann", 2)]
    tag_model(size="SMALL").save(tmp_path / "tag.model")
    rig.inject("kill -9", 0)
    rig.run(2)
    assert rig.status.lanes[0].model_id == 3


def test_a_promotion_outlasts_a_release_that_stores_the_same_model_differently(
    tmp_path, monkeypatch
):
    rig = Rig(tmp_path)
    promoted_id = rig.reader.store_model(tag_model(size="large"), "second")
    Control(rig.reader, "Ann").promote("lane0", 0, promoted_id, STATIONS)
    monkeypatch.setattr(model_file, "FORMAT_VERSION", model_file.FORMAT_VERSION + 1)
    rig.inject("kill -9", 0)
    rig.run(2)
    assert rig.status.lanes[0].model_id == promoted_id


def test_totals_agree_with_the_rows(tmp_path):
    rig = Rig(tmp_path)
    rig.run(4)
    lot_id = Control(rig.reader, "Ann").start_lot("A", ["lane0"])
    rig.run(4)
    rig.inject("missing photo", 1)
    rig.run(4)
    Control(rig.reader, "Ann").end_lot(lot_id)
    rig.settle()
    db = rig.reader.db
    counted = db.execute("SELECT lot_id, outcome, count(*) FROM pieces GROUP BY 1, 2").fetchall()
    for span_s in (0, 60, 3600):
        totals = db.execute(
            "SELECT lot_id, outcome, sum(count) FROM totals "
            "WHERE span_s = ? AND measure = 'latency_ms' GROUP BY 1, 2",
            (span_s,),
        )
        assert list(map(tuple, totals)) == list(map(tuple, counted))
    assert len(counted) == 3
    weights = "SELECT sum(results ->> 'weight_g') FROM pieces WHERE outcome = 'ok'"
    summed = (
        "SELECT sum(sum) FROM totals WHERE span_s = 0 AND measure = 'weight_g' AND outcome = 'ok'"
    )
    assert db.execute(weights).fetchone()[0] == db.execute(summed).fetchone()[0]
    assert db.execute("SELECT ended_s FROM lots").fetchone()[0]


def test_an_answer_with_no_gate_is_refused_wherever_a_model_comes_in(tmp_path):
    with pytest.raises(InputError, match="size 'huge', for which lane0 has no code"):
        Rig(tmp_path, options={"size": "huge"})
    rig = Rig(tmp_path, codes={"small": 1, "huge": 2})
    control = Control(rig.reader, "Ann")
    with pytest.raises(InputError, match="size 'large'"):
        control.promote("lane0", 0, rig.reader.store_model(tag_model(size="large"), "b"), STATIONS)
    with pytest.raises(InputError, match="size 'large'"):
        control.set_options("lane0", 0, {"size": "large"}, STATIONS)
    control.set_options("lane0", 0, {"size": "huge"}, STATIONS)
    with pytest.raises(InputError, match="size 'huge'"):
        Rig(tmp_path)


@pytest.mark.parametrize(
    ("options", "reason"), [({"doubt": "Blurred."}, "Blurred."), ({"size": "huge"}, "recheck")]
)
def test_doubt_and_a_grade_with_no_gate_go_to_recheck(tmp_path, options, reason):
    rig = Rig(tmp_path, options=options, codes={"small": 1, "huge": 0})
    rig.run(6)
    assert changes(rig, "outcome", "code") == [("unsure", 0)]
    assert reason in rig.gated[0].row["reason"]
    assert rig.gated[0].tracked.result[At.VALUES] == 0x8000
    replayed = list(replay(rig.reader, STATIONS, [1, 2]))
    assert [each.changes for each in replayed] == [{}, {}]


def test_a_lane_without_a_plc_records_and_offers_nothing(tmp_path):
    rig = Rig(tmp_path, trigger="sensor")
    rig.run(6)
    rig.settle()
    assert changes(rig, "outcome", "number") == [("ok", None)]
    assert rig.counts["rows"] == rig.counts["animals"]
    assert not any(animal.tracked.result for animal in rig.gated)


def test_a_simulated_model_drives_only_a_lane_that_asks_for_it(tmp_path):
    rig = Rig(tmp_path)
    control = Control(rig.reader, "Ann")
    model_id = rig.reader.store_model(tag_model(simulated=True), "toy")
    with pytest.raises(InputError, match="allow_simulated_model"):
        control.promote("lane0", 0, model_id, STATIONS)
    control.declare_lane("lane0", "tag", {0: ("", 1)}, allow_simulated_model=True)
    control.promote("lane0", 0, model_id, STATIONS)
    rig.inject("kill -9", 0)
    rig.run(1)
    assert rig.status.lanes[0].model_id == 1
    tag_model(simulated=True).save(tmp_path / "tag.model")
    with pytest.raises(InputError, match="allow_simulated_model"):
        rig.inject("kill -9", 0)


def test_stopping_sends_the_pieces_on_their_way_to_recheck(tmp_path):
    rig = Rig(tmp_path)
    rig.run(6)
    rig.loop.finish()
    assert changes(rig, "outcome") == [("ok",), ("fault",)]
    (lane,) = rig.status.lanes
    assert summary(lane) == (
        f"lane0: {lane.outcomes['ok']} ok. Sent to recheck at the stop: {lane.outcomes['fault']}."
    )
