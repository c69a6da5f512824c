"""Review in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from catchline.core.model import Model
from catchline.core.reasons import INTERNAL_FAULT
from catchline.core.verdict import Status, Verdict
from catchline.stations import STATIONS
from tests.line.recorded import oyster_model
from tests.web.browser import (
    DESKTOP,
    PANEL,
    dialog_of,
    double_tap,
    expect_in_sight,
    piece_in_review,
    press,
)
from tests.web.floor import EVERY_STATION, wait_for

SHRIMP, CRAB, FISH = (STATIONS[name] for name in ("shrimp", "crab", "fish"))


def label_lot(page, answer):
    expect(page.locator(".piece")).to_have_attribute("aria-busy", "false")
    press(page, "Label the whole lot")
    press(dialog_of(page), answer, exact=True)
    press(dialog_of(page), "Save")


def test_labelling_by_keyboard_with_skip_and_undo(site, visit):
    site.lane("keys", SHRIMP)
    site.add("keys", 3)
    page = visit(site.address("review?lane=keys"))
    first = piece_in_review(page)
    page.keyboard.press("1")
    second = piece_in_review(page, first)
    assert site.labels(first) == {"shell": True}
    page.keyboard.press("s")
    piece_in_review(page, second)
    page.keyboard.press("u")
    expect(page.locator("[aria-busy=false] h2")).to_have_text(f"Piece {first}")
    assert (site.labels(first), site.labels(second)) == (None, None)
    page.keyboard.press("2")
    assert wait_for(lambda: site.labels(first)) == {"shell": False}


def test_a_double_tap_labels_one_piece(site, visit):
    site.lane("taps", SHRIMP)
    ids = site.add("taps", 3)
    page = visit(site.address("review?lane=taps"), **PANEL)
    first = piece_in_review(page)
    double_tap(page, page.locator("button.choice").first)
    piece_in_review(page, first)
    assert [piece_id for piece_id in ids if site.labels(piece_id)] == [first]


def test_two_reviewers_get_different_pieces_hear_of_a_conflict_and_undo_their_own(site, visit):
    site.lane("pair", SHRIMP)
    site.add("pair", 4)
    mei = visit(site.address("review?lane=pair"))
    piece_id = piece_in_review(mei)
    bo = visit(site.address("review?lane=pair"), who="Bo")
    assert piece_in_review(bo) != piece_id

    bo.goto(f"{site.url}/#review?lane=pair&piece={piece_id}")
    expect(bo.locator("[aria-busy=false] h2")).to_have_text(f"Piece {piece_id}")
    mei.keyboard.press("1")
    piece_in_review(mei, piece_id)
    bo.keyboard.press("2")
    expect(dialog_of(bo)).to_contain_text("Mei gave it: Shell left")
    assert site.labels(piece_id) == {"shell": True}
    press(bo, "Replace with mine")
    piece_in_review(bo, piece_id)

    mei.keyboard.press("u")
    expect(mei.locator("#toast")).to_contain_text("keep a label given since then: 1")
    assert site.labels(piece_id) == {"shell": False}


def test_a_lot_is_labelled_again_says_what_it_left_out_and_is_undone_whole(site, visit):
    site.lane("sorted")
    lot_id = site.control.start_lot("sorted by hand", ["sorted"])
    ids = site.add("sorted", 25)
    site.add("sorted", 2, raw=False)
    site.add("sorted", verdict=Verdict(Status.INVALID, (INTERNAL_FAULT(error="x"),)))
    page = visit(site.address(f"review?lane=sorted&lot={lot_id}"), **PANEL)
    toast = page.locator("#toast")

    piece_in_review(page)
    press(page, "Label the whole lot")
    press(dialog_of(page), "Save")
    expect(dialog_of(page).locator(".labels .mistake")).to_have_text(
        "Choose or enter at least one."
    )
    press(dialog_of(page), "Cancel")
    label_lot(page, "Yes")
    expect(toast).to_contain_text(re.compile("labelled: 25.*inspected: 1.*no longer kept: 2"))

    page.reload()
    label_lot(page, "No")
    expect(dialog_of(page)).to_contain_text("labelled otherwise: 25")
    press(page, "Replace them")
    expect(toast).to_contain_text("labelled: 25")
    assert [site.labels(piece_id) for piece_id in ids] == [{"plump": False}] * 25

    site.record.label(ids[12], {"meat_g": 9}, "Bo")
    expect(page.locator(".piece")).to_have_attribute("aria-busy", "false")
    press(page, "Undo")
    expect(toast).to_contain_text("Your labels are undone")
    first = [{"plump": True}] * 12
    assert [site.labels(piece_id) for piece_id in ids] == [*first, {"meat_g": 9}, *first]
    page.goto(f"{site.url}/#models?lane=sorted")
    expect(page.locator("table")).to_contain_text("Undid the labels of 25 pieces")


def test_a_crab_is_labelled_on_the_panel_by_its_recipe_and_a_slip_is_questioned(site, visit):
    site.lane("graded", CRAB, Model(CRAB))
    site.add("graded", 3)
    page = visit(site.address("review?lane=graded"), **PANEL)
    grades = page.get_by_role("group", name="Grade").locator("button span")
    piece_id = piece_in_review(page)
    expect(grades).to_have_text(["Special", "First", "Second", "Ungraded"])
    buttons = [page.get_by_role("button", name=name) for name in ("Save", "Skip", "Undo")]
    expect_in_sight(*buttons, page.locator(".piece"))

    page.get_by_role("button", name="Female").tap()
    page.get_by_role("textbox", name="Grade").fill("Special")
    page.get_by_text("Measured by hand").tap()
    page.get_by_role("spinbutton", name="Shell length").fill("6120")
    expect_in_sight(*buttons)
    press(page, "Save")
    expect(dialog_of(page)).to_contain_text("Shell length: 6,120 mm")
    press(page, "Cancel")
    page.get_by_role("spinbutton", name="Shell length").fill("61.2")
    expect(page.locator(".piece")).to_have_attribute("aria-busy", "false")
    press(page, "Save")
    second = piece_in_review(page, piece_id)
    assert site.labels(piece_id) == {
        "sex": "female",
        "grade": "special",
        "carapace_length_mm": 61.2,
    }

    page.get_by_role("textbox", name="Grade").fill("出口 A")
    press(page, "Save")
    piece_in_review(page, second)
    expect(grades).to_have_text(["Special", "First", "Second", "Ungraded", "出口 A"])


def test_an_old_lot_can_be_chosen(site, visit):
    site.lane("many")
    site.control.start_lot("the oldest of many", ["many"])
    (piece_id,) = site.add("many")
    for number in range(32):
        site.control.start_lot(f"later {number}", ["many"])
        site.add("many")
    page = visit(site.address("review?lane=many"), **PANEL)
    press(page, "Lot", exact=True)
    press(page, "Older")
    page.get_by_role("link", name="the oldest of many").click()
    expect(page.locator("[aria-busy=false] h2")).to_have_text(f"Piece {piece_id}")
    expect(page.get_by_role("button", name="Lot", exact=True)).to_have_text("the oldest of many")


def test_accuracy_starts_anew_with_new_options(site, visit):
    site.lane("scored", model=oyster_model())
    site.add(
        "scored", 2, verdict=Verdict(Status.OK, (), {"plump": True}), sampled=True, labelled=True
    )
    page = visit(site.address("review?lane=scored"))
    expect(page.locator(".accuracy")).to_contain_text("n = 2")
    site.control.set_options("scored", 0, {"margin": 0.7}, EVERY_STATION)
    page.reload()
    expect(page.locator(".accuracy")).to_contain_text("No estimate yet")


def test_the_line_is_dragged_blind_on_a_piece_of_the_random_sample(site, visit):
    site.lane("blind", FISH, Model(FISH))
    (piece_id,) = site.add("blind", verdict=Verdict(Status.OK, (), {"head_mm": 33.3}), sampled=True)
    page = visit(site.address(f"review?lane=blind&piece={piece_id}"), **DESKTOP)
    assert piece_in_review(page) == piece_id
    assert "33.3" not in page.locator("main").inner_text()
    assert not page.locator(".piece .mark").count()
    expect(page.get_by_role("button", name="Save")).to_be_disabled()

    knob = page.locator(".handle circle").bounding_box()
    tick = page.locator(".axes text", has_text=re.compile("^100$")).bounding_box()
    page.mouse.move(knob["x"] + 16, knob["y"] + 16)
    page.mouse.down()
    page.mouse.move(tick["x"] + tick["width"] / 2, knob["y"], steps=3)
    page.mouse.up()
    for key in ("z", "Shift+ArrowLeft", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    assert wait_for(lambda: site.labels(piece_id))["head_mm"] == pytest.approx(95.5, abs=0.6)
