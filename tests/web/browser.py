"""Real Chromium, kept off the network."""

import re
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

FLAGS = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
DESKTOP = {"viewport": {"width": 1440, "height": 900}}
PANEL = {"viewport": {"width": 800, "height": 480}, "has_touch": True, "is_mobile": True}
PATIENCE_MS = 120_000
CHINESE = re.compile("[\u4e00-\u9fff]")


@contextmanager
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "The page's tests need chromium on PATH."
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=FLAGS)
        yield browser
        browser.close()


def press(place, name, **options):
    """With no pointer: two clicks in one spot, at a test's speed, would be a double tap."""
    button = place.get_by_role("button", name=name, **options)
    expect(button).to_be_enabled()
    button.dispatch_event("click")


def double_tap(page, target):
    """Two touches in one spot, with time between them for the page to change."""
    box = target.bounding_box()
    session, point = page.context.new_cdp_session(page), {"x": box["x"] + 12, "y": box["y"] + 12}
    start_s = page.evaluate("Date.now()") / 1000
    for delay_s in (0, 0.3):
        # The stamps are given, so that a busy machine does not part the two.
        for kind, points in [("touchStart", [point]), ("touchEnd", [])]:
            event = {"type": kind, "touchPoints": points, "timestamp": start_s + delay_s}
            session.send("Input.dispatchTouchEvent", event)
        page.wait_for_timeout(600)


def dialog_of(page):
    """The one on top."""
    return page.get_by_role("dialog").last


def piece_in_review(page, other_than=None):
    title = page.locator("[aria-busy=false] h2")
    expect(title).not_to_have_text(f"Piece {other_than}")
    return int(title.inner_text().split()[-1])


def expect_in_sight(*targets):
    for target in targets:
        expect(target).to_be_in_viewport(ratio=0.99)
