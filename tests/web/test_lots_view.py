"""Lots, their reports, Find and export in Chromium."""

import re
from datetime import datetime

from openpyxl import load_workbook
from playwright.sync_api import expect

from catchline.core.model import Model
from catchline.core.verdict import Status, Verdict
from catchline.line.record.downtime import StateLog
from catchline.line.telemetry.status import Fault, FaultCode, LaneStatus, LineStatus
from catchline.stations import STATIONS
from catchline.stations.crab import text
from tests.line.recorded import START_S
from tests.web.browser import DESKTOP, PANEL, dialog_of, double_tap, expect_in_sight, press

CRAB = STATIONS["crab"]


def test_a_lots_report_and_a_shifts_give_weights_causes_and_downtime_on_paper(site, visit):
    site.lane("weighed", CRAB)
    lot_id = site.control.start_lot("weighed lot", ["weighed"], supplier="阳澄湖 Wang")
    for grade, weight_g in [("special", 1720), ("ungraded", 1000)]:
        values = {"grade": grade, "sex": "male", "weight_g": weight_g}
        site.add("weighed", verdict=Verdict(Status.OK, (), values), raw=False, time_s=START_S)
    for reason, weight_g in [
        (text.BELLY_BLURRED, 310),
        (text.BACK_BLURRED, 200),
        (text.BACK_BLURRED, 200),
    ]:
        verdict = Verdict(Status.UNSURE, (reason(),), {"weight_g": weight_g})
        site.add("weighed", verdict=verdict, raw=False, time_s=START_S + 60)
    log = StateLog(site.record)
    for offset_s, faults in [(0, ()), (100, (Fault(FaultCode.DEVICE),)), (190, ()), (360, ())]:
        lane = LaneStatus("weighed", "crab", not faults, lot_id=lot_id, faults=faults)
        log.note(LineStatus(START_S + offset_s, (lane,)))

    def check_figures():
        expect(page.locator(".figure", has_text="Weight in all")).to_contain_text(
            re.compile("3.43 kg.*sure pieces: 2.72 kg")
        )
        expect(page.locator(".shares")).to_contain_text("Rejected20.0%")
        expect(page.get_by_role("row", name="Special")).to_contain_text("1.72 kg")
        causes = page.locator(".block", has_text="Rechecks by cause").locator("tbody tr")
        expect(causes).to_have_text([re.compile("back photo.*240.0%"), re.compile("belly.*120.0%")])
        stop = page.get_by_role("row", name="A device is not working").locator("td")
        expect(stop).to_contain_text(["weighed", "1", "0:01:30", "25.0%"])
        page.emulate_media(media="print")
        expect(
            page.locator(".view-lots > .card").get_by_text("阳澄湖 Wang", exact=True)
        ).to_be_visible()
        expect(page.locator("nav")).to_be_hidden()
        expect(page.get_by_role("button", name="Print")).to_be_hidden()
        page.emulate_media(media="screen")

    page = visit(site.address(f"lots?id={lot_id}"), **DESKTOP)
    check_figures()
    page.get_by_role("link", name="Shift report").click()
    page.get_by_label("Lane").select_option("weighed")
    for name, offset_s in [("From", 0), ("Until", 3600)]:
        page.get_by_label(name).fill(f"{datetime.fromtimestamp(START_S + offset_s):%Y-%m-%dT%H:%M}")
    check_figures()
    page.get_by_label("From").fill(f"{datetime.fromtimestamp(START_S + 120):%Y-%m-%dT%H:%M}")
    expect(page.get_by_role("row", name="A device is not working")).to_contain_text("0:01:10")
    expect(page.get_by_text("No pieces yet")).to_be_visible()


def test_the_heading_names_the_operator_on_duty_in_a_lot_and_outside_one(site, visit):
    site.lane("shifts")
    lot_id = site.control.start_lot("two shifts", ["shifts"])
    page = visit(site.address(f"lots?id={lot_id}"), **PANEL)

    def take_over(name):
        press(page, "Take over")
        dialog_of(page).get_by_label("Your name").fill(name)
        press(dialog_of(page), "Take over")

    expect(page.locator(".on-duty")).to_have_text("setter")
    take_over("Night")
    expect(page.locator(".on-duty")).to_have_text("Night")
    press(page, "End the lot")
    press(dialog_of(page), "End the lot")
    expect(page.locator(".facts").first).to_contain_text("Operatorssetter, Night")
    page.goto(f"{site.url}/#live?lane=shifts")
    take_over("Morning")
    expect(page.locator(".lane .about")).to_have_text("No lot · Morning")


def test_the_next_lot_ticks_the_lanes_of_the_one_shown_and_stays_on_the_first_page(site, visit):
    for lane in ("mine", "theirs", "idle"):
        site.lane(lane)
    lot_id = site.control.start_lot("long-running", ["mine"])
    for number in range(32):
        site.control.start_lot(f"short {number}", ["theirs"])
    page = visit(site.address("lots"), **PANEL)
    page.get_by_role("link", name="long-running").click()
    expect(page.locator("h1")).to_have_text("long-running")
    press(page, "Start a lot")
    dialog = dialog_of(page)
    expect(dialog.locator(":checked")).to_have_value("mine")
    dialog.get_by_label("Name", exact=True).fill("next")
    dialog.get_by_label("Supplier").fill("Chen")
    dialog.get_by_label("mine").uncheck()
    press(dialog, "Start a lot")
    expect(dialog.locator(".checks .mistake")).to_have_text("Choose or enter at least one.")
    dialog.get_by_label("mine").check()
    press(dialog, "Start a lot")
    press(page, "Chen")
    dialog_of(page).get_by_label("Supplier").fill("Chen & Sons")
    press(page, "Save")
    expect(page.get_by_role("button", name="Chen & Sons")).to_be_visible()
    assert site.cell("SELECT ended_s FROM lots WHERE id = ?", lot_id)


def test_find_says_which_lots_it_searches_and_opens_one_piece_in_sight(site, visit):
    site.lane("found", CRAB, Model(CRAB))
    site.control.start_lot("has the piece", ["found"])
    (piece_id,) = site.add("found", number=31313)
    other_id = site.control.start_lot("lacks the piece", ["found"])
    page = visit(site.address(f"lots?id={other_id}&find"), **PANEL)
    expect(page.get_by_role("button", name="Lot", exact=True)).to_have_text("lacks the piece")
    page.get_by_label("PLC number").fill("31313")
    page.keyboard.press("Enter")
    expect(page.get_by_text("No piece of this lot matches")).to_be_visible()
    press(page, "Lot", exact=True)
    press(page, "All lots")
    row = page.locator("tr.pressable")
    expect_in_sight(row.get_by_role("link", name="has the piece"))

    double_tap(page, row.locator("td").nth(1))
    expect(
        page.get_by_role("dialog", name=f"Piece {piece_id}").locator("image").first
    ).to_be_visible()
    expect(page.get_by_role("dialog")).to_have_count(1)
    expect_in_sight(*dialog_of(page).locator(".facts, .stage, .actions").all())
    dialog_of(page).get_by_role("link", name="has the piece").click()
    expect(page.locator("h1")).to_have_text("has the piece")


def test_cancel_downloads_nothing_and_excel_gets_real_times(site, visit):
    site.lane("exported")
    lot_id = site.control.start_lot("早班", ["exported"], supplier="Chen")
    site.add("exported", time_s=START_S)
    page = visit(site.address(f"lots?id={lot_id}"))
    downloads = []
    page.on("download", lambda download: downloads.append(download))

    press(page, "Export")
    with page.expect_response("**/api/export"):
        press(dialog_of(page), "Export")
        press(dialog_of(page), "Cancel")
    press(page, "Export")
    with page.expect_download():
        press(dialog_of(page), "Export")
    (download,) = downloads
    assert download.suggested_filename.endswith("早班.xlsx")
    with download.path().open("rb") as file:
        cells = dict(zip(*load_workbook(file).active.values, strict=True))
    assert (cells["time"], cells["supplier"]) == (datetime.fromtimestamp(START_S), "Chen")
