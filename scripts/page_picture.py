"""Draws docs/images/page.png: the demo's Live view, in Chromium. Run it on an idle machine.

python -m scripts.page_picture
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from tests.devices.peers import free_port
from tests.web.browser import chromium

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "page.png"
PIECES_SHOWN = 15
PATIENCE_MS = 600_000
WIDTH_PX = 1440
LANES_BOTTOM_JS = "document.querySelector('.lane').parentElement.getBoundingClientRect().bottom"


def draw(url: str) -> None:
    with chromium() as browser:
        page = browser.new_page(viewport={"width": WIDTH_PX, "height": 860}, locale="en-GB")
        page.set_default_timeout(PATIENCE_MS)
        page.goto(url)
        lanes = page.locator(".lane")
        expect(lanes.first).to_be_visible(timeout=PATIENCE_MS)
        lot = {"who": "Mei", "name": "Morning 1", "lanes": lanes.locator("h2").all_inner_texts()}
        page.request.post(f"{url}/api/lots/start", data=lot, timeout=PATIENCE_MS)
        for lane in lanes.all():
            expect(lane.locator(".strip span").nth(PIECES_SHOWN)).to_be_attached(
                timeout=PATIENCE_MS
            )
        expect(page.locator(".lane:has(.tile .drawing)[data-state=ok]")).to_have_count(
            lanes.count()
        )
        # The view scrolls inside the window, so a full-page screenshot would cut it off.
        bottom = page.evaluate(LANES_BOTTOM_JS)
        page.set_viewport_size({"width": WIDTH_PX, "height": round(bottom) + 16})
        page.screenshot(path=PICTURE)


def main() -> None:
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        options = ["--dir", folder, "--port", str(port), "--plc-port", str(free_port())]
        command = [sys.executable, "-m", "catchline", "demo", *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
            try:
                assert demo.stdout is not None
                next(line for line in demo.stdout if line.startswith("Page:"))
                draw(f"http://127.0.0.1:{port}")
            finally:
                demo.terminate()
                demo.communicate()


if __name__ == "__main__":
    main()
