"""The Set-up view and the engineer's password, in Chromium on an 800 x 480 panel."""

from unittest.mock import Mock

import numpy as np
import pytest
from playwright.sync_api import expect
from pydantic import ValidationError

from catchline.line.setup import checks, steps
from catchline.web.app import ENGINEER_CHANGES
from catchline.web.config import WebConfig
from tests.line.setup.bench import (
    BLOCK_MM,
    HOLES_MM,
    LANES,
    MM_PER_PX,
    PLATE_MM,
    SINGLES_S,
    STEP_MM,
    Bench,
    board,
    disc,
)
from tests.web.browser import CHINESE, PANEL, dialog_of, expect_in_sight, press

ENGINEER = "only engineers"


@pytest.fixture
def bench(floor):
    floor.running += LANES
    return Bench(floor.record)


def open_step(page, name):
    page.locator(".tabs").get_by_role("link", name=name).dispatch_event("click")


def confirm(page, name):
    press(dialog_of(page), name)
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_an_engineer_sets_a_lane_up_and_an_operators_check_holds_it(floor, bench, visit):
    with floor.served(engineer_password=ENGINEER):
        page = visit(floor.address("setup?lane=grader&step=signals"), "Ann", **PANEL)
        press(page, "Start set-up")
        press(dialog_of(page), "Start set-up")
        page.get_by_label("Password", exact=False).last.fill("a wrong guess")
        press(dialog_of(page), "Continue")
        expect(dialog_of(page)).to_contain_text("Wrong password")
        assert not bench.steps("grader").state.mode
        dialog_of(page).locator("input").fill(ENGINEER)
        confirm(page, "Continue")

        bench.photograph(board(), light=1.3)
        expect(page.get_by_text("Shorten the exposure")).to_be_visible()
        open_step(page, "Camera")
        bench.photograph(board())
        press(page, "Measure")
        expect(dialog_of(page)).to_contain_text("Scale (mm per pixel)")
        bench.photograph(disc())  # What was shown is saved, whatever passes meanwhile.
        confirm(page, "Save")
        assert bench.in_force("grader").settings["mm_per_px"] == pytest.approx(MM_PER_PX, rel=0.002)

        open_step(page, "Windows")
        expect(page.get_by_text("0 of 5 pieces")).to_be_visible()
        bench.send_singly(SINGLES_S)
        expect(page.get_by_text("1.09 … 1.42")).to_be_visible()
        press(page, "Use these windows")
        confirm(page, "Save")
        assert bench.in_force("grader").inputs["weight_g"].after_s == (1.09, 1.42)
        open_step(page, "Changes")
        press(page, "Roll back")
        confirm(page, "Roll back")
        assert bench.in_force("grader").inputs == bench.config.lane[0].inputs

        open_step(page, "Reference")
        bench.photograph(disc())
        page.get_by_label("Length (mm): True value").fill("80")
        bench.weigh(200.2)
        page.get_by_label("Weight (g): True value").fill("200")
        press(page, "Store as the reference")
        confirm(page, "Save")
        press(page, "Finish set-up")
        confirm(page, "Finish set-up")
        assert not bench.steps("grader").state.holds
        page.close()

        page = visit(floor.address("setup?lane=grader"), "Mei", **PANEL)
        press(page, "Start the check")
        confirm(page, "Start the check")
        for weight_g, words in ((220, "held until a check passes"), (200, "check passed")):
            bench.photograph(disc())
            bench.weigh(weight_g)
            expect(page.get_by_text(": read")).to_have_count(2)
            press(page, "Check now")
            expect_in_sight(page.locator("main").get_by_text(words))
            assert bool(bench.steps("grader").state.holds) == (weight_g == 220)
        page.close()
        assert [each["who"] for each in bench.steps("grader").last_checks(9)] == [
            "Mei",
            "Mei",
            "Ann",
        ]


def test_a_block_and_pressed_marks_calibrate_a_knife_in_chinese(floor, bench, visit):
    bench.steps("header").start("Ann")
    with floor.served():
        page = visit(floor.address("setup?lane=header&step=block"), locale="zh-CN", **PANEL)
        for name, mm in zip(("长度", "宽度", "高度"), BLOCK_MM, strict=True):
            page.get_by_label(f"{name}（mm）").fill(str(mm))
        press(page, "测量")
        expect(page.locator("form [role=alert] p")).to_contain_text(CHINESE)
        bench.scan(BLOCK_MM)
        press(page, "测量")
        confirm(page, "保存")
        assert bench.in_force("header").settings["step_mm"] == pytest.approx(STEP_MM, rel=0.003)

        open_step(page, "刀具")
        piece = bench.scan(PLATE_MM, HOLES_MM)

        def enter(number, x_mm, y_mm):
            page.wait_for_timeout(550)  # Or the page takes it for a double tap.
            page.get_by_role("button", name=f"标记 {number}").locator("circle").tap()
            page.get_by_label("刀具 x").fill(str(x_mm))
            page.get_by_label("刀具 y").fill(str(y_mm))
            confirm(page, "继续")

        for number, (along, across) in enumerate(HOLES_MM, 1):
            enter(number, 500 - along + 6 * (number == 3), across)
        page.get_by_label("输送带行程").fill("0")
        press(page, "拟合")
        expect(page.locator("form [role=alert]")).to_contain_text("与点 3 相差")
        enter(3, 500 - HOLES_MM[2][0], HOLES_MM[2][1])
        press(page, "拟合")
        confirm(page, "保存")
        page.close()
    edge_mm = piece.facts["edge_mm"]
    cut = bench.in_force("header").knife.plan([[edge_mm, 50], [edge_mm, 110]], True, piece.facts)
    assert np.array(cut.points_mm) == pytest.approx(np.array([(610, -30), (610, 30)]), abs=0.6)


def test_a_reading_is_measured_once_however_often_the_page_asks(bench, client, monkeypatch):
    def back():
        return client.get("/api/setup/reference?lane=grader").json()["back"]

    monkeypatch.setattr(checks, "measure", measure := Mock(wraps=checks.measure))
    bench.steps("grader").start("Ann")
    bench.photograph(disc(80))
    first = back()
    assert (back(), measure.call_count) == (first, 1)
    bench.photograph(disc(40))
    lengths_mm = [each["measures"][0]["measured"] for each in (first, back())]
    assert lengths_mm[1] == pytest.approx(lengths_mm[0] / 2, rel=0.01)
    monkeypatch.setattr(steps, "FRESH_S", 0)
    assert "lacking" in back()


@pytest.mark.usefixtures("bench")
def test_the_engineers_password_is_apart_from_the_login(floor, monkeypatch):
    with floor.client(password="for everyone", engineer_password=ENGINEER) as client:

        def status(name, **body):
            return client.post(f"/api/{name}", json=body).status_code

        def log_in():
            token = client.post("/api/login", json={"password": "for everyone"}).json()["token"]
            client.headers["Authorization"] = f"Bearer {token}"

        start = {"who": "Ann", "lane": "grader", "action": "start"}
        assert status("engineer", password=ENGINEER) == 401
        log_in()
        assert {"options", "promote", "roll-back", "setup/save"} <= ENGINEER_CHANGES.keys()
        assert {status(name) for name in ENGINEER_CHANGES} == {423}
        assert status("engineer", password="for everyone") == 403
        client.change("lots/start", name="A", lanes=["grader"])

        answer = client.post("/api/engineer", json={"password": ENGINEER}).json()
        client.headers["X-Engineer-Token"] = answer["token"]
        assert status("setup/hold", **start) == 200
        with monkeypatch.context() as patch:
            patch.setattr("catchline.web.access.ENGINEER_IDLE_S", -1)
            assert status("setup/hold", **start) == 423
        log_in()
        assert status("setup/hold", **start) == 423


@pytest.mark.parametrize(
    ("word", "message"), [("short", "at least 8"), ("for everyone", "differs")]
)
def test_an_engineers_password_that_guards_nothing_is_refused(word, message):
    with pytest.raises(ValidationError, match=message):
        WebConfig(password="for everyone", engineer_password=word)
