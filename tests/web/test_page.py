"""What holds for every view, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from catchline.core.model import Model
from catchline.line.engine.entry import Outcome
from catchline.line.record import downtime
from catchline.line.telemetry.status import LOSSES, FaultCode
from catchline.stations import STATIONS
from catchline.web.app import STATIC
from tests.toy import TOY
from tests.web.browser import CHINESE, DESKTOP, PANEL
from tests.web.floor import trained_toy

MARKUP = '<img src=x onerror="document.title=1">早班'


@pytest.mark.parametrize(("locale", "device"), [("en-GB", DESKTOP), ("zh-CN", PANEL)])
def test_every_view_fits_the_screen_and_keeps_names_as_text(site, visit, locale, device):
    crab, fish, oyster = lanes = [f"{name}-{locale}" for name in ("crab", "fish", "oyster")]
    site.lane(crab, STATIONS["crab"], Model(STATIONS["crab"]))
    site.lane(fish, STATIONS["fish"], Model(STATIONS["fish"]))
    site.lane(oyster, TOY, trained_toy(site.rng))
    lot_id = site.control.start_lot(MARKUP, lanes, supplier=MARKUP)
    for lane, count in [(crab, 1), (fish, 1), (oyster, 20)]:
        site.add(lane, count)
    page = visit(site.address(), locale=locale, **device)
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    marks = {
        "live": ".lane .strip span",
        f"live?lane={crab}": ".tile path.outline",
        f"lots?id={lot_id}": ".chart path.points",
        f"lots?id={lot_id}&find": "tr.pressable",
        "lots?shift": ".part table",
        f"review?lane={fish}": ".handle",
        f"models?lane={crab}": "td .wrap",
        "drift": f"[aria-label={oyster}] path.area",
    }
    for view, mark in marks.items():
        page.evaluate("scrollTo(0, 200)")
        page.goto(f"{site.url}/#{view}")
        expect(page.locator(mark).first).to_be_attached()
        assert page.evaluate("scrollY") == 0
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
    assert all(address.startswith((site.url, "data:")) for address in requested)


def test_every_word_that_the_page_or_the_line_uses_is_in_both_languages(site, visit):
    words = visit(site.url).evaluate('async () => (await import("/static/language.js")).WORDS')
    for english, chinese in words.values():
        assert sorted(re.findall(r"\{\w+}", english)) == sorted(re.findall(r"\{\w+}", chinese))
        assert CHINESE.search(chinese) or not re.search("[a-z]{2}", english)
    scripts = "".join(path.read_text(encoding="utf-8") for path in STATIC.rglob("*.js"))
    states = (*(code.name for code in FaultCode), downtime.NOT_READY, downtime.STOPPED)
    needed = {
        *re.findall(r'\bt\("([^"]+)"', scripts),
        *(f"fault.{state}" for state in states),
        *(f"loss.{kind}" for kind in LOSSES),
        *(f"outcome.{outcome}{part}" for outcome in Outcome for part in ("", ".meaning")),
    }
    assert needed <= words.keys()


def test_old_values_never_look_live(site, visit):
    site.lane("stale")
    page = visit(site.address())
    banner, rate = page.locator("#banner"), page.locator(".lane .rate b")
    expect(rate).to_have_text("42")
    site.overrides = None
    expect(banner).to_contain_text("Inspection has stopped")
    expect(rate).to_be_hidden()
    site.overrides = {}
    expect(rate).to_be_visible()
    expect(banner).to_be_empty()

    # A cut cable refuses nothing: requests are simply never answered.
    page.route("**/api/live?*", lambda _: None)
    expect(banner).to_contain_text("No connection")
    expect(rate).to_be_hidden()
    page.unroute_all()
    expect(banner).to_be_empty()
