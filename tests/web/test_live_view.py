"""Live and Drift in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from catchline.core.reasons import INTERNAL_FAULT, as_reason
from catchline.core.verdict import Status, Verdict
from catchline.line.packing.box import Box, BoxState
from catchline.line.record import boxes, monitoring
from catchline.line.record.raw.storage import Storage
from catchline.line.telemetry.status import ChuteStatus, Fault, FaultCode
from catchline.stations import STATIONS
from catchline.stations.crab import text as crab_text
from tests.toy import TOY
from tests.web.browser import DESKTOP, PANEL, dialog_of, expect_in_sight, press
from tests.web.floor import trained_toy, wait_for

SHELL, PEELED = (Verdict(Status.OK, (), {"shell": shell}) for shell in (True, False))
LONG_REASON = crab_text.FATNESS_IMPOSSIBLE(weight_g=612, length_mm=61, fatness=269, low=35, high=97)
BROKEN = {
    "faults": (Fault(FaultCode.DEVICE, INTERNAL_FAULT(error="E1")),),
    "devices": {"back": INTERNAL_FAULT(error="E1")},
}


@pytest.mark.parametrize(("count", "locale"), [(3, "en-GB"), (10, "en-GB"), (10, "zh-CN")])
def test_every_lane_is_seen_at_a_glance_on_the_panel(site, visit, count, locale):
    lanes = [f"{locale}-{count}-{number}" for number in range(count)]
    for lane in lanes:
        site.lane(lane, STATIONS["shrimp"])
        for verdict in (Verdict(Status.UNSURE, (LONG_REASON,)), SHELL, PEELED, PEELED):
            site.add(lane, verdict=verdict, raw=False)
    site.overrides, site.storage = {lanes[0]: BROKEN}, Storage(10**9, 10**10, days_left=11.2)
    page = visit(site.address(), locale=locale, **PANEL)
    pictures = []
    page.on("request", lambda request: "picture" in request.url and pictures.append(request))

    expect(page.locator(".lane .figures b")).to_have_text(["42", "25.0%", "25.0%"] * count)
    expect_in_sight(page.locator(".warnings .notice"), *page.locator(".lane").all())
    expect(page.locator(".lane[data-state=fault] .trouble")).to_have_count(1)
    # It stays although good pieces have followed, and ends where its sentence does.
    reason = page.locator(".lane .reason").last
    expect(reason).to_have_text(re.compile("612.*[.。]$"))
    assert reason.evaluate("each => each.scrollHeight <= each.parentElement.clientHeight + 1")
    assert not pictures

    page.locator(".lane").first.tap()
    expect(page.locator(".lane")).to_have_count(1)
    expect(page.locator(".lane .notice.fault")).to_contain_text("E1")


def test_a_piece_is_coloured_by_what_happens_to_it_and_says_who_was_told(site, visit):
    site.lane("fates", STATIONS["shrimp"])
    (piece_id,) = site.add("fates", verdict=SHELL, number=7)
    page = visit(site.address(), **DESKTOP)
    expect(page.locator(".tile .badge.reject")).to_have_text("Rejected")
    page.locator(".tile").click()
    expect(dialog_of(page)).to_contain_text("The PLC was told to act")
    page.keyboard.press("Escape")
    monitoring.mark_undelivered(site.record, STATIONS["shrimp"], piece_id)
    expect(page.locator(".lane .figures b")).to_have_text(["42", "0.0%", "100.0%"])
    expect(page.locator(".shares li")).to_have_text(["Not taken100.0%"])
    expect(page.locator(".lane .reason")).to_contain_text("The PLC did not confirm")
    page.locator(".tile").dispatch_event("click")
    expect(dialog_of(page)).to_contain_text("The PLC did not confirm")
    page.keyboard.press("Escape")

    site.add("fates", verdict=PEELED, number=None)
    expect(page.locator(".tile .badge.pass")).to_have_text("Passed")
    assert page.locator(".strip span").evaluate_all("all => all.map(each => each.className)") == [
        "pass",
        "recheck",
    ]
    page.locator(".tile").dispatch_event("click")
    expect(dialog_of(page)).to_contain_text("No PLC was told")


def test_boxes_are_seen_filling_taken_away_and_counted_in_the_lot(site, visit):
    site.lane("packer", STATIONS["crab"])
    lot_id = site.control.start_lot("packed", ["packer"])
    site.add("packer", verdict=Verdict(Status.OK, (), {"grade": "special"}), raw=False)
    alike = {"target_g": 2500, "target_count": None, "opened_s": 1.0, "lot_id": lot_id}
    filling = Box(1, 1, 1, "male/special", count=3, weight_g=625, **alike)
    full = Box(2, 2, 1, "male/special", weight_g=2525, state=BoxState.FULL, closed_s=2.0, **alike)
    boxes.save(site.record, "packer", [filling, full], {})
    chutes = (
        ChuteStatus(1, "male/special", 1, 3, 625, 2500),
        ChuteStatus(2, "male/special", 2, 11, 2525, 2500, full=True),
    )
    site.overrides = {"packer": {"chutes": chutes}}
    page = visit(site.address(), **PANEL)
    meters = page.get_by_role("meter")
    expect(meters).to_have_text(["1 Male Special625 / 2,500 g", re.compile("^2 .*Full")])
    expect(meters.first).to_have_attribute("aria-valuenow", "25")

    page.locator(".lane").tap()
    press(page, "Take a box away")
    press(dialog_of(page), "Take a box away")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert [box.chute for box in boxes.at_chutes(site.record, "packer")] == [2]
    page.goto(f"{site.url}/#lots?id={lot_id}")
    packed = page.get_by_role("row", name="Male Special").locator("td")
    expect(packed).to_have_text(["packer Male Special", "1", "2.53 kg", "0.03 kg (1.00%)"])


def test_faults_and_drift_say_what_to_do_in_either_language(site, visit):
    site.lane("faulty", STATIONS["crab"])
    site.lane("drifting", TOY, trained_toy(site.rng))
    site.overrides = {"faulty": BROKEN, "drifting": {"drifted": ("meat_g", "unsure")}}
    page = visit(site.address(), **DESKTOP)
    expect(page.locator("main .notice.fault")).to_contain_text("cable and power")
    expect(page.locator("[aria-label=faulty] .health")).to_contain_text("Back: Fault")
    expect(page.locator("main .notice.drift")).to_contain_text("Drift in Meat, Unsure share")
    press(page, "中文")
    expect(page.locator("main .notice.fault")).to_contain_text(re.compile("线缆.*内部故障（E1）"))
    page.get_by_role("link", name="漂移 1").click()
    expect(page.get_by_text("已漂移")).to_have_count(2)


def test_drift_does_not_judge_before_it_has_pieces(site, visit):
    site.lane("young", TOY, trained_toy(site.rng))
    states = visit(site.address("drift")).locator(".chart .badge")
    expect(states).to_have_text(["Not judging yet"] * 2)
    site.add("young", 10, raw=False)
    expect(states).to_have_text(["No alarm"] * 2)


def test_a_sensor_alarm_says_that_it_withholds_ok_and_is_accepted_by_name(site, visit):
    site.lane("noisy", STATIONS["shrimp"])
    site.record.db.execute("INSERT INTO alarms VALUES ('noisy', 'noise_floor', 1, '[]', 1, NULL)")
    alarm = {"drifted": ("noise_floor",), "sensor_alarms": {"noise_floor": None}}
    site.overrides = {"noisy": alarm}
    page = visit(site.address(), who=None, **DESKTOP)
    expect(page.locator("main .notice.fault")).to_contain_text("Every piece goes to recheck")
    press(page, "Accept the alarm")
    press(dialog_of(page), "Accept the alarm")
    page.get_by_label("Your name").fill("Bo")
    page.keyboard.press("Enter")
    assert (
        wait_for(lambda: site.cell("SELECT accepted_by FROM alarms WHERE lane = 'noisy'")) == "Bo"
    )
    site.overrides = {"noisy": alarm | {"sensor_alarms": {"noise_floor": "Bo"}}}
    expect(page.locator("main .notice")).to_contain_text("accepted by Bo")
    page.goto(f"{site.url}/#models?lane=noisy")
    expect(page.locator("table")).to_contain_text("Accepted the sensor alarm: Noise")


def test_the_hours_in_the_budget_and_a_filling_disk_are_shown(site, visit):
    site.lane("full")
    site.storage = Storage(5 * 10**9, 10**10, raw_hours={"full": 0.351}, days_left=11.2)
    page = visit(site.address("live?lane=full"), **PANEL)
    expect(page.locator(".health")).to_contain_text("about 21 min")
    page.get_by_text("fill its disk in about 12 d").tap()
    expect(dialog_of(page)).to_contain_text("catchline archive")


def test_a_reason_is_translated_with_its_names_and_one_with_no_code_stays(site, visit):
    site.lane("worded", STATIONS["crab"])
    near = crab_text.GRADE_NEAR_LIMIT(
        measure="weight_g", low=1, high=2, better="special", worst="first"
    )
    reasons = (near, as_reason("Internal fault of an old record."))
    site.add("worded", verdict=Verdict(Status.UNSURE, reasons), raw=False)
    page = visit(site.address(), locale="zh-CN", **DESKTOP)
    expect(page.locator(".lane .reason")).to_have_text(
        re.compile("^[^a-z]+重量[^a-z]+特级[^a-z]+$")
    )
    press(page, "最近复检件")
    expect(dialog_of(page)).to_contain_text("。 Internal fault of an old record.")
