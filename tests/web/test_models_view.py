"""Models in Chromium."""

import re
from contextlib import contextmanager
from functools import partial

from playwright.sync_api import expect

from catchline.core.method import Example
from catchline.core.model import Model
from catchline.core.piece import Piece
from catchline.evaluation.training import fit
from catchline.line.record import labelling
from catchline.line.record.queries import labels
from catchline.stations import STATIONS
from tests.line.recorded import oyster_model
from tests.web.browser import DESKTOP, PANEL, dialog_of, double_tap, press
from tests.web.floor import EVERY_STATION

CRAB, FISH = STATIONS["crab"], STATIONS["fish"]


def apply(page):
    press(page, "Apply")
    press(page, "Make the change")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_recipe_and_a_risk_are_edited_in_forms(site, visit):
    site.lane("recipe", CRAB, Model(CRAB))
    site.lane("risk", FISH, Model(FISH))
    before = site.options("recipe")
    page = visit(site.address("models?lane=recipe"), **DESKTOP)
    press(page, "Recipe and risk")
    best = page.locator(".item").first
    best.get_by_label("Min. weight (g)").first.fill("225")
    best.get_by_label("Females").uncheck()
    press(page.locator(".item").last, "Remove")
    apply(page)
    expect(page.locator("table")).to_contain_text("special › Males › Min. weight: 200 g → 225 g")
    grades = [{"name": "special", "male": {"min_weight_g": 225}}, before["recipe"]["grades"][1]]
    assert site.options("recipe") == before | {"recipe": before["recipe"] | {"grades": grades}}

    page.get_by_label("Lane").select_option("risk")
    expect(page.locator("table")).not_to_contain_text("special")
    press(page, "Recipe and risk")
    page.get_by_role("spinbutton", name="Risk").fill("0.002")
    dialog_of(page).get_by_role("combobox").first.select_option(label="Slanted")
    apply(page)
    expect(page.locator("table")).to_contain_text("Risk: 0.01 → 0.002")
    assert site.options("risk").items() >= {"risk": 0.002, "cut": "slanted"}.items()


def test_a_bad_recipe_is_marked_refused_or_shown_with_its_effect_in_chinese(site, visit):
    model_id = site.lane("slips", CRAB, Model(CRAB))
    site.add("slips", 2)
    page = visit(site.address("models?lane=slips"), locale="zh-CN", **PANEL)
    press(page, "配方与风险")
    form, (best, second, _) = (
        page.get_by_role("dialog").first,
        map(page.locator(".item").nth, range(3)),
    )

    @contextmanager
    def changed(field, value):
        """Gives the dialog that answers, and then puts the field back."""
        old = field.input_value()
        field.fill(value)
        press(form, "应用")
        yield dialog_of(page)
        if page.get_by_role("dialog").count() > 1:
            press(dialog_of(page), "取消")
        field.fill(old)

    with changed(most := second.get_by_label("最大重量").first, "100"):
        expect(second.locator(".mistake")).to_have_text(re.compile("^最小重量（150）大于 最大重量"))
        expect(most).to_have_attribute("aria-invalid", "true")
        expect(page.locator(".mistake")).to_be_in_viewport()
    with changed(form.get_by_label("称重误差"), "-1"):
        expect(form.locator(".mistake")).to_have_text("请输入不小于 0 的数。")
    with changed(best.get_by_label("名称"), "premium"):
        expect(form.locator(".notice.fault")).to_contain_text("没有对应的代码")
    with changed(second.get_by_label("名称"), "special") as answer:
        expect(answer).to_contain_text("特级 出现了不止一次")
    with changed(best.get_by_label("最小重量").first, "10") as answer:
        expect(answer).to_contain_text("公蟹 无法得到等级 一级")
    with changed(form.get_by_label("称重误差"), "5000") as answer:
        expect(answer).to_contain_text("5,000 克以内的蟹都将送复检")
        expect(answer.get_by_role("row", name="复检").locator("td").last).to_have_text("2")
    assert site.cell("SELECT model_id FROM jobs WHERE lane = 'slips'") == model_id


def test_a_double_tap_rolls_back_one_step_which_can_be_restored(site, visit):
    site.lane("steps", model=oyster_model())
    for margin in (0.21, 0.31):
        model_id = site.control.set_options("steps", 0, {"margin": margin}, EVERY_STATION)
    page = visit(site.address("models?lane=steps"), **PANEL)
    double_tap(page, page.get_by_role("button", name="Roll back"))
    rolled_back = page.get_by_role("article", name=f"first #{model_id}")
    expect(rolled_back).to_contain_text("Margin: 0.21 → 0.31")
    assert site.options("steps")["margin"] == 0.21
    press(rolled_back, "Restore")
    press(dialog_of(page), "Restore")
    expect(rolled_back).to_have_count(0)
    assert site.options("steps")["margin"] == 0.31


def test_crabs_of_one_sex_teach_no_sex_and_promote_says_so(site, visit):
    site.lane("males", CRAB, Model(CRAB))
    examples = [
        Example(
            str(weight_g),
            partial(Piece, facts={"sex": "male", "weight_g": weight_g}),
            {"sex": "male", "grade": "first" if weight_g > 150 else "second"},
        )
        for weight_g in range(125, 185, 5)
    ]
    site.record.store_model(fit(CRAB, examples, "default", {}, seed=0), "one sex")
    page = visit(site.address("models?lane=males"))
    press(page.get_by_role("article", name="one sex"), "Promote")
    expect(dialog_of(page)).to_contain_text(
        re.compile("not learned to tell the sexes.*from one sex only")
    )


def test_a_cancelled_training_is_listed_and_undone_labels_make_a_model_stale(site, visit):
    site.lane("taught", model=oyster_model())
    ids = site.add("taught", 24, labelled=True)
    page = visit(site.address("models?lane=taught"), **DESKTOP)

    def train(name):
        press(page, "Train…")
        dialog_of(page).get_by_label("Name").fill(name)
        press(page, "Start training")

    train("never finished")
    press(page.locator("main"), "Cancel")
    expect(page.locator("table").last).to_contain_text("Cancelled a training")
    train("finished")
    candidate = page.get_by_role("article", name=re.compile("^finished"))
    expect(candidate).to_contain_text("that neither model trained on")
    expect(candidate).not_to_contain_text(re.compile("stale", re.IGNORECASE))
    labelling.undo(site.record, [labels.history(site.record, each)[0]["id"] for each in ids])
    expect(candidate).to_contain_text(re.compile("Stale: it learned.*These scores are stale"))
    expect(page.get_by_role("article", name="never finished")).to_have_count(0)
