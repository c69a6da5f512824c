import json
import os
import time
from dataclasses import replace
from functools import partial

import pytest

from catchline.core.errors import InputError
from catchline.core.method import Example
from catchline.core.model import Model
from catchline.core.verdict import Status, Verdict
from catchline.stations import STATIONS
from catchline.web.background import BackgroundJob, Trainer
from catchline.web.training.context import TrainingContext
from catchline.web.training.holdout import choose_holdout
from tests.line.recorded import oyster_model
from tests.toy import TOY
from tests.web.floor import wait_for


def finished(client):
    def overview():
        found = client.read("models", lane="left")
        return found["task"]["state"] != "running" and found

    return wait_for(overview)


def test_training_holds_pieces_back_and_compares_on_those(floor, client):
    first_id = floor.lane("left", model=oyster_model(3.0).with_options(margin=0.4))
    ids = floor.add("left", 40, labelled=True)
    floor.add("left", 2)
    client.change("train", lane="left", lanes=["left"], name="second")

    (candidate,) = finished(client)["candidates"]
    model, comparison = candidate["model"], candidate["comparison"]
    trained_on = json.loads(floor.record.model_row(model["id"])["trained_on"])
    assert set(trained_on) < set(ids)
    assert (comparison["count"], comparison["new_lots"]) == (40 - len(trained_on), 0)
    errors_g = {
        role: scores["labels"]["meat_g"]["measures"]["MAE"]["value"]
        for role, scores in comparison["scores"].items()
    }
    assert errors_g["candidate"] < 1 < 2 < errors_g["current"]
    assert model["simulated"]
    assert model["options"]["margin"] == 0.4
    assert floor.cell("SELECT model_id FROM jobs") == first_id


def test_whole_lots_are_held_back_and_stay_so_for_the_next_model(floor):
    floor.lane("left")
    lots = {name: floor.add("left", 20, labelled=True, lot=name) for name in "ABCD"}
    model, trained_on, comparison = TrainingContext(
        floor.record.path, TOY, ["left"], 0, None
    ).train("default", {})
    held = [name for name, ids in lots.items() if set(ids).isdisjoint(trained_on)]
    assert (held, len(trained_on), model.card.group_count) == (["A"], 60, 3)
    assert (comparison["count"], comparison["new_lots"]) == (20, 1)

    first_id = floor.record.store_model(model, "first", trained_on)
    late, newest = (floor.add("left", 3, labelled=True, lot=name) for name in "BE")
    context = TrainingContext(floor.record.path, TOY, ["left"], 0, first_id)
    assert context.compare(first_id)["count"] == 23
    _, taught, comparison = context.train("default", {})
    assert (taught, comparison["count"]) == (trained_on + late + newest, 20)


@pytest.mark.parametrize(
    ("answers", "seen_lots", "held_lots"),
    [
        ("yyynnn", "", {"0", "3"}),
        ("ynynynyn", "01", {"2", "3"}),
        # Holding back a whole lot would leave an answer untrained, or untested.
        ("yn", "", None),
        ("ynnnn", "", None),
    ],
)
def test_sorted_lots_are_held_back_only_if_each_answer_is_trained_and_tested(
    answers, seen_lots, held_lots
):
    examples = [
        Example(f"{lot}{number}", None, {"plump": answer == "y"}, str(lot))
        for lot, answer in enumerate(answers)
        for number in range(20)
    ]
    held = choose_holdout(TOY, examples, set(seen_lots))
    if held_lots:
        assert held == {example for example in examples if example.group in held_lots}
    for part in (held, set(examples) - held):
        assert {example.labels["plump"] for example in part} == {True, False}


def test_a_comparison_leaves_out_whatever_either_model_may_have_seen(floor):
    floor.lane("left")
    ids = floor.add("left", 12, labelled=True)
    first, second = (
        floor.record.store_model(oyster_model(offset_g), "", trained_on)
        for offset_g, trained_on in [(0, ids[:5]), (1, ids[3:8])]
    )
    compare = TrainingContext(floor.record.path, TOY, ["left"], 0, first).compare
    assert compare(second)["count"] == 4

    from_export = oyster_model(2)
    from_export.card = replace(from_export.card, animal_count=12)
    third = floor.record.store_model(from_export, "")
    floor.add("left", 3, labelled=True, time_s=time.time() + 1)
    assert compare(third)["count"] == 3


def test_a_failed_training_says_why(floor, client):
    floor.lane("left")
    floor.add("left", 2, labelled=True)
    client.change("train", lane="left", lanes=["left"], name="too soon")
    overview = finished(client)
    assert "Training needs 3 oysters" in overview["task"]["reasons"][0]["text"]
    assert client.read("history", lane="left")["entries"][0]["action"] == "train_failed"
    assert not overview["candidates"]


def test_background_work_has_the_lowest_priority_and_can_be_cancelled():
    assert BackgroundJob(partial(os.nice, 0)).result() == 19
    with pytest.raises(InputError, match="stopped early"):
        BackgroundJob(partial(os._exit, 1)).result()
    trainer, kept = Trainer(), []
    trainer.start(partial(time.sleep, 600), kept.append, kept.clear)
    with pytest.raises(Exception, match="409"):
        trainer.start(time.time, kept.append, kept.clear)
    trainer.cancel()
    assert (trainer.task["state"], kept) == ("cancelled", [])


def test_rolling_back_twice_from_one_page_undoes_one_change(floor, client):
    first_id = floor.lane("left", model=oyster_model())
    for margin in (0.2, 0.3):
        current_id = client.read("models", lane="left")["current"]["id"]
        client.change("options", lane="left", current_id=current_id, options={"margin": margin})
    shown_id = client.read("models", lane="left")["current"]["id"]
    client.change("roll-back", lane="left", current_id=shown_id)
    assert "changed meanwhile" in client.refusal("roll-back", lane="left", current_id=shown_id)
    assert floor.options("left")["margin"] == 0.2

    back, change, *_ = client.read("history", lane="left")["entries"]
    assert (back["who"], back["action"]) == ("Mei", "roll_back")
    assert (change["detail"]["replaced"], change["detail"]["changes"]) == (
        {"margin": 0.2},
        {"margin": 0.3},
    )
    assert client.read("models", lane="left")["previous"]["id"] == first_id


def test_no_option_can_name_a_file(floor, client, tmp_path):
    recipe = tmp_path / "recipe.toml"
    recipe.write_text('[[grades]]\nname = "from a file"\n')
    model_id = floor.lane("left", STATIONS["crab"], Model(STATIONS["crab"]))
    options = {"recipe": str(recipe)}
    assert "cannot set" in client.refusal(
        "options", lane="left", current_id=model_id, options=options
    )
    training = {"lane": "left", "lanes": ["left"], "name": "new"}
    for given in (options, {"backbone": str(tmp_path)}):
        assert "cannot set" in client.refusal("train", **training, options=given)


def test_the_shadow_is_set_beside_the_model_in_charge(floor, client):
    floor.lane("left", model=oyster_model())
    shadow_id = floor.record.store_model(oyster_model(1), "second")
    client.change("shadow", lane="left", model_id=shadow_id)
    ids = floor.add("left", 4, verdict=Verdict(Status.OK, (), {"plump": True, "meat_g": 11}))
    for piece_id, meat_g in zip(ids, (9, 11, 12, 12), strict=True):
        status = Status.OK if meat_g > 11 else Status.UNSURE
        verdict = Verdict(status, (), {"plump": meat_g > 10, "meat_g": meat_g})
        floor.record.add_shadow(piece_id, shadow_id, verdict)
    assert client.read("models", lane="left")["shadow"] == {
        "model_id": shadow_id,
        "count": 4,
        "recheck_share": 0.5,
        "current_recheck_share": 0,
        "labels": [{"name": "plump", "agreement": 0.75}, {"name": "meat_g", "difference": 1}],
    }
