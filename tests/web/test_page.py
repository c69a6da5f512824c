"""The views in Chromium, on a record and a status that the tests control."""

import re

import pytest
from playwright.sync_api import expect

from catchline.core.model import Model
from catchline.core.reasons import INTERNAL_FAULT, as_reason
from catchline.core.verdict import Status, Verdict
from catchline.evaluation.examples import from_piece
from catchline.evaluation.training import train
from catchline.line.engine.entry import Outcome
from catchline.line.record.raw.storage import Storage
from catchline.line.telemetry.status import LOSSES, Fault, FaultCode
from catchline.stations import STATIONS
from catchline.web.app import STATIC
from tests.toy import TOY
from tests.web.browser import DESKTOP, PANEL
from tests.web.floor import Floor, wait_for

MARKUP = '<img src=x onerror="document.title=1">早班'
CHINESE = re.compile("[\u4e00-\u9fff]")


def trained_toy(rng):
    specimens = [TOY.simulator.get()(rng) for _ in range(24)]
    return train(
        TOY, [from_piece(TOY, "", lambda s=s: s.piece, s.labels, ["file"]) for s in specimens]
    )


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    floor = Floor(tmp_path_factory.mktemp("page"))
    floor.lane("shrimp", STATIONS["shrimp"])
    for name in ("crab", "fish"):
        floor.lane(name, STATIONS[name], Model(STATIONS[name]))
    floor.lane("oyster", TOY, trained_toy(floor.rng))
    floor.control.start_lot(MARKUP, ["shrimp", "crab", "fish", "oyster"])
    for lane, count in [("shrimp", 4), ("crab", 2), ("fish", 2), ("oyster", 20)]:
        floor.add(lane, count)
    with floor.record, floor.served() as (url, _):
        yield floor, url


@pytest.fixture
def site(shown):
    shown[0].overrides, shown[0].storage = {}, Storage()
    return shown


def piece_in_review(page, other_than=None):
    title = page.locator("[aria-busy=false] h2")
    expect(title).not_to_have_text(f"Piece {other_than}")
    return int(title.inner_text().split()[-1])


@pytest.mark.parametrize(("locale", "device"), [("en-GB", DESKTOP), ("zh-CN", PANEL)])
def test_every_view_fits_the_screen_and_keeps_names_as_text(site, visit, locale, device):
    _, url = site
    page = visit(url, locale=locale, **device)
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    marks = {
        "live": "[aria-label=crab] .tile.last path.outline",
        "lots": ".chart path.points",
        "lots?id=1&find": "tr.pressable",
        "review?lane=fish": ".handle",
        "models?lane=crab": "td .wrap",
        "drift": "[aria-label=oyster] path.area",
    }
    for view, mark in marks.items():
        page.goto(f"{url}/#{view}")
        expect(page.locator(mark).first).to_be_attached()
        text = page.locator("body").inner_text()
        assert (MARKUP in text) == (view != "drift")
        assert bool(CHINESE.search(page.locator("nav").inner_text())) == (locale == "zh-CN")
        assert not re.search(
            r"undefined|NaN|null|\[object|\b[a-z]+\.[a-z_]{3,}\b", text.replace(MARKUP, "")
        )
        assert page.evaluate("document.documentElement.scrollWidth") == device["viewport"]["width"]
        heights = page.evaluate(
            """[...document.querySelectorAll("button, select, nav a")]
                .filter(each => each.checkVisibility()).map(each => each.offsetHeight)"""
        )
        assert min(heights) >= 44
    assert page.title() == "Catchline"
    assert all(address.startswith((url, "data:")) for address in requested)


def test_every_word_that_the_page_or_the_line_uses_is_in_both_languages(site, visit):
    words = visit(site[1]).evaluate(
        """async () => ({
            ...(await import("/static/words/common.js")).COMMON,
            ...(await import("/static/words/views.js")).VIEWS,
        })"""
    )
    for english, chinese in words.values():
        assert sorted(re.findall(r"\{\w+}", english)) == sorted(re.findall(r"\{\w+}", chinese))
        assert CHINESE.search(chinese) or not re.search("[a-z]", english)
    scripts = "".join(path.read_text(encoding="utf-8") for path in STATIC.rglob("*.js"))
    needed = {
        *re.findall(r'\bt\("([^"]+)"', scripts),
        *(f"fault.{code.name}" for code in FaultCode if code is not FaultCode.SENSOR),
        *(f"loss.{kind}" for kind in LOSSES),
        *(f"outcome.{outcome}{part}" for outcome in Outcome for part in ("", ".meaning")),
    }
    assert needed <= words.keys()


def test_faults_and_drift_say_what_to_do_in_either_language(site, visit):
    floor, url = site
    floor.overrides = {
        "crab": {
            "faults": (Fault(FaultCode.DEVICE, INTERNAL_FAULT(error="E1")),),
            "devices": {"back": INTERNAL_FAULT(error="E1")},
        },
        "oyster": {"drifted": ("meat_g", "unsure")},
    }
    page = visit(url)
    expect(page.locator("main .notice.fault")).to_contain_text("cable and power")
    expect(page.locator("[aria-label=crab] .health")).to_contain_text("Back: Fault")
    expect(page.locator("main .notice.drift")).to_contain_text("Drift in Meat, Unsure share")
    page.get_by_role("button", name="中文").click()
    expect(page.locator("main .notice.fault")).to_contain_text(re.compile("线缆.*内部故障（E1）"))
    page.get_by_role("link", name="漂移 1").click()
    expect(page.get_by_text("已漂移")).to_have_count(2)


def test_a_sensor_alarm_says_that_it_withholds_ok_and_is_accepted_by_name(site, visit):
    floor, url = site
    floor.record.db.execute("INSERT INTO alarms VALUES ('shrimp', 'noise_floor', 1, '[]', 1, NULL)")
    alarm = {"drifted": ("noise_floor",), "sensor_alarms": {"noise_floor": None}}
    floor.overrides = {"shrimp": alarm}
    page = visit(url, who=None)
    expect(page.locator("main .notice.fault")).to_contain_text("Every piece goes to recheck")
    page.get_by_role("button", name="Accept the alarm").click()
    page.get_by_role("dialog").get_by_role("button", name="Accept the alarm").click()
    page.get_by_label("Your name").fill("Bo")
    page.keyboard.press("Enter")
    assert wait_for(lambda: floor.cell("SELECT accepted_by FROM alarms")) == "Bo"
    floor.overrides = {"shrimp": alarm | {"sensor_alarms": {"noise_floor": "Bo"}}}
    expect(page.locator("main .notice")).to_contain_text("accepted by Bo")
    page.goto(f"{url}/#models?lane=shrimp")
    expect(page.locator("table")).to_contain_text("Accepted the sensor alarm: Noise")


def test_the_hours_in_the_budget_and_a_filling_disk_are_shown(site, visit):
    floor, url = site
    floor.storage = Storage(5 * 10**9, 10**10, raw_hours={"crab": 0.351}, days_left=11.2)
    page = visit(url)
    expect(page.locator("[aria-label=crab] .health")).to_contain_text("about 0.35 h")
    expect(page.locator("main .notice")).to_contain_text("fill its disk in about 12 d")


def test_a_reason_is_translated_by_its_code_and_one_with_no_code_stays(site, visit):
    floor, url = site
    reasons = (INTERNAL_FAULT(error="E2"), as_reason("Internal fault of an old record."))
    floor.add("oyster", verdict=Verdict(Status.INVALID, reasons))
    shown = visit(url, locale="zh-CN").locator("[aria-label=oyster] .reason")
    expect(shown).to_have_text(
        re.compile("^内部故障（E2）[^a-z]+Internal fault of an old record.$")
    )


def test_old_values_never_look_live(floor, visit):
    floor.lane("left")
    with floor.served() as (url, server):
        page = visit(url)
        banner, rate = page.locator("#banner"), page.locator(".lane .figure b").first
        expect(rate).to_have_text("42")
        floor.overrides = None
        expect(banner).to_contain_text("Inspection has stopped")
        expect(rate).to_be_hidden()
        floor.overrides = {}
        expect(rate).to_be_visible()
        expect(banner).to_be_empty()

        # A cut cable refuses nothing: requests are simply never answered.
        page.route("**/api/live?*", lambda _: None)
        expect(banner).to_contain_text("No connection")
        page.unroute_all()
        expect(banner).to_be_empty()
        server.stop()
        expect(banner).to_contain_text("No connection")
        expect(rate).to_be_hidden()


def test_a_password_is_asked_for_first(floor, visit):
    floor.lane("left")
    with floor.served(password="correct horse") as (url, _):
        page = visit(url)
        for guess, then in [("wrong", "Wrong password."), ("correct horse", "Per minute")]:
            page.get_by_label("Password").fill(guess)
            page.keyboard.press("Enter")
            expect(page.get_by_text(then)).to_be_visible()
        page.get_by_role("button", name="Log out").click()
        expect(page.get_by_label("Password")).to_be_visible()


def test_labelling_by_keyboard_with_skip_and_undo(site, visit):
    floor, url = site
    page = visit(f"{url}/#review?lane=shrimp")
    first = piece_in_review(page)
    page.keyboard.press("1")
    second = piece_in_review(page, first)
    assert floor.labels(first) == {"shell": True}
    page.keyboard.press("s")
    piece_in_review(page, second)
    page.keyboard.press("u")
    expect(page.locator("[aria-busy=false] h2")).to_have_text(f"Piece {first}")
    assert (floor.labels(first), floor.labels(second)) == (None, None)
    page.keyboard.press("2")
    assert wait_for(lambda: floor.labels(first)) == {"shell": False}


def test_a_choice_and_a_typed_name_are_labelled_by_touch(site, visit):
    floor, url = site
    page = visit(f"{url}/#review?lane=crab", **PANEL)
    piece_id = piece_in_review(page)
    page.get_by_role("button", name="Female").tap()
    page.get_by_role("textbox", name="Grade").fill("出口 A")
    page.get_by_role("button", name="Save").tap()
    piece_in_review(page, piece_id)
    assert floor.labels(piece_id) == {"sex": "female", "grade": "出口 A"}
    expect(page.get_by_role("button", name="出口 A")).to_be_visible()


def test_the_line_is_dragged_blind_on_a_piece_of_the_random_sample(site, visit):
    floor, url = site
    (piece_id,) = floor.add("fish", verdict=Verdict(Status.OK, (), {"head_mm": 33.3}), sampled=True)
    page = visit(f"{url}/#review?lane=fish&piece={piece_id}", **DESKTOP)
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
    assert wait_for(lambda: floor.labels(piece_id))["head_mm"] == pytest.approx(95.5, abs=0.6)


def test_a_recipe_and_a_risk_are_edited_in_forms(site, visit):
    floor, url = site
    before = floor.options("crab")
    page = visit(f"{url}/#models?lane=crab", **DESKTOP)
    page.get_by_role("button", name="Recipe and risk").click()
    best = page.locator(".item").first
    best.get_by_label("Max. weight (g)").first.fill("100")
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("dialog")).to_contain_text("is above max_weight_g")
    best.get_by_label("Max. weight (g)").first.fill("")
    best.get_by_label("Min. weight (g)").first.fill("225")
    best.get_by_label("Females").uncheck()
    page.locator(".item").last.get_by_role("button", name="Remove").click()
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("table")).to_contain_text("special › Males › Min. weight: 200 g → 225 g")
    grades = [{"name": "special", "male": {"min_weight_g": 225}}, before["recipe"]["grades"][1]]
    assert floor.options("crab") == before | {"recipe": before["recipe"] | {"grades": grades}}

    page.get_by_label("Lane").select_option("fish")
    expect(page.locator("table")).not_to_contain_text("special")
    page.get_by_role("button", name="Recipe and risk").click()
    page.get_by_role("spinbutton").fill("0.002")
    page.get_by_role("dialog").get_by_role("combobox").select_option(label="Slanted")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("table")).to_contain_text("Risk: 0.01 → 0.002")
    assert floor.options("fish") == {"risk": 0.002, "cut": "slanted"}


def test_a_piece_is_found_and_its_lot_exported(site, visit):
    _, url = site
    page = visit(f"{url}/#lots?find")
    page.get_by_role("spinbutton", name="Piece").fill("5")
    page.keyboard.press("Enter")
    expect(page.locator("tr.pressable")).to_have_count(1)
    page.locator("tr.pressable").click()
    expect(page.get_by_role("dialog", name="Piece 5").locator("image").first).to_be_visible()
    page.get_by_role("button", name="Close").click()

    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("dialog").get_by_role("button", name="Export").click()
    assert download.value.suggested_filename.endswith("早班.xlsx")
    assert download.value.path().read_bytes().startswith(b"PK")


def test_the_next_lot_takes_over_the_lanes_of_the_last_and_needs_one(floor, visit):
    floor.lane("left")
    floor.lane("right")
    floor.control.start_lot("first", ["left", "right"])
    with floor.served() as (url, _):
        page = visit(url)
        expect(page.locator(".lane .title").first).to_contain_text("first")
        page.get_by_role("navigation").get_by_role("link", name="Lots").click()
        page.get_by_role("button", name="Start a lot").click()
        dialog = page.get_by_role("dialog")
        dialog.get_by_label("Name").fill("second")
        for lane in ("left", "right"):
            expect(dialog.get_by_label(lane)).to_be_checked()
            dialog.get_by_label(lane).uncheck()
        dialog.get_by_role("button", name="Start a lot").click()
        expect(dialog.get_by_role("alert")).to_contain_text("Tick at least one lane.")
