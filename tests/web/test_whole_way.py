"""From an empty record to a promoted model and back, in Chromium, against `catchline run`."""

import itertools
import subprocess
import sys
import time

import numpy as np
import pytest
from playwright.sync_api import expect

from catchline.line.record.store import Record
from catchline.stations import STATIONS
from tests.devices.peers import free_port
from tests.web.browser import PANEL, press
from tests.web.floor import wait_for

SHRIMP = STATIONS["shrimp"]
CONFIG = """
web.port = {page_port}
plc.port = {plc_port}
record.sample_share = 1

[[lane]]
name = "peeler"
station = "shrimp"
trigger = "sensor"
deadline_s = 120
settings.rate_hz = 1300
inputs.file.after_s = [0, 0.002]
inputs.file.device = {{ kind = "file-folder", folder = "strokes", settle_s = 0.05, stale_s = 600 }}
"""


class Line:
    def __init__(self, folder, url):
        self.folder, self.url = folder, url
        self.shell_by_id = {}
        self._rng = np.random.default_rng(0)

    def rows(self, query):
        with Record(self.folder) as record:
            return record.db.execute(query).fetchall()

    def feed(self, shell=None):
        """Passes one shrimp under the whisker, and returns its row."""
        specimens = map(SHRIMP.simulator.get(), itertools.repeat(self._rng))
        specimen = next(each for each in specimens if shell in (None, each.labels["shell"]))
        piece_id = len(self.shell_by_id) + 1
        name = SHRIMP.encode.get()(specimen.piece, self.folder, str(piece_id))["file"]
        (self.folder / name).rename(self.folder / "strokes" / name)
        self.shell_by_id[piece_id] = bool(specimen.labels["shell"])
        return wait_for(lambda: self.rows(f"SELECT * FROM pieces WHERE id = {piece_id}"))[0]


@pytest.fixture
def line(tmp_path):
    (tmp_path / "strokes").mkdir()
    config, page_port = tmp_path / "line.toml", free_port()
    config.write_text(CONFIG.format(page_port=page_port, plc_port=free_port()))
    command = [sys.executable, "-m", "catchline", "run", config]
    # Its own session has its own share of the CPU, so the browser cannot starve its niced parts.
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        try:
            assert process.stdout.readline().startswith("Page:")
            yield Line(tmp_path, f"http://127.0.0.1:{page_port}")
        finally:
            process.terminate()
            process.communicate()


def test_collect_label_train_shadow_promote_and_roll_back(line, visit):
    page = visit(line.url, who=None, **PANEL)
    dialog = page.get_by_role("dialog")

    def go(view):
        page.get_by_role("navigation").get_by_role("link", name=view).dispatch_event("click")

    # With no model, the lane collects.
    expect(page.locator(".lane .state")).to_have_text("Collecting")
    assert {line.feed()["outcome"] for _ in range(8)} == {"collect"}
    page.locator(".lane").tap()
    expect(page.locator(".tile path.curve")).to_have_count(2)

    # Those are labelled one by one. The first label asks for a name.
    go("Review")
    for piece_id in range(8, 0, -1):
        expect(page.locator("[aria-busy=false] h2")).to_have_text(f"Piece {piece_id}")
        page.locator("button.choice").nth(0 if line.shell_by_id[piece_id] else 1).dispatch_event(
            "click"
        )
        if piece_id == 8:
            dialog.get_by_label("Your name").fill("Mei")
            press(dialog, "Continue")
    expect(page.get_by_text("Nothing to review")).to_be_visible()

    # Two batches that were sorted by hand run as lots, and are labelled whole.
    for name, shell in [("shell on", True), ("peeled", False)]:
        go("Lots")
        press(page, "Start a lot")
        dialog.get_by_label("Name", exact=True).fill(name)
        press(dialog, "Start a lot")
        expect(page.locator("h1")).to_have_text(name)
        go("Live")
        expect(page.locator(".lane .about")).to_contain_text(name)
        assert {line.feed(shell)["lot"] for _ in range(20)} == {name}
        go("Review")
        press(page, "Lot", exact=True)
        dialog.get_by_role("link", name=name).dispatch_event("click")
        expect(page.locator("[aria-busy=false] .title")).to_contain_text(name)
        press(page, "Label the whole lot")
        dialog.locator("button.choice").nth(0 if shell else 1).tap()
        press(dialog, "Save")
        expect(page.get_by_text("Nothing to review")).to_be_visible()
    labelled = line.rows("SELECT id, json_extract(labels, '$.shell') FROM pieces")
    assert dict(map(tuple, labelled)) == line.shell_by_id

    go("Models")
    press(page, "Train…")
    dialog.get_by_label("Name").fill("first")
    press(dialog, "Start training")
    candidate = page.get_by_role("article", name="first #1")
    expect(candidate).to_contain_text("that neither model trained on", timeout=500_000)

    # In shadow it judges, but the PLC is still told to recheck.
    press(candidate, "Run in shadow")
    expect(candidate).to_contain_text("Waiting for its first piece")
    page.goto(f"{line.url}/#live?lane=peeler")
    expect(page.locator(".lane .footer")).to_contain_text("Shadow first #1")

    def shadow_has_judged():
        assert line.feed()["outcome"] == "collect"
        time.sleep(3)  # It skips pieces until it has warmed up.
        return line.rows("SELECT * FROM shadows")

    wait_for(shadow_has_judged)
    go("Models")
    expect(candidate).to_contain_text("It would recheck")

    press(candidate, "Promote")
    press(dialog, "Promote")
    expect(page.get_by_text("Driving the line")).to_be_visible()
    rows = [line.feed() for _ in range(6)]
    assert {row["model_id"] for row in rows} == {1}
    assert "ok" in {row["outcome"] for row in rows}

    press(page, "Roll back")
    expect(page.get_by_text("Rolled back from #1 to no model")).to_be_visible()
    go("Live")
    expect(page.locator(".lane .state")).to_have_text("Collecting")
    assert tuple(line.feed()[name] for name in ("outcome", "model_id")) == ("collect", None)

    changes = line.rows("SELECT who, action FROM audit ORDER BY id")
    assert "ready" in {state for (state,) in line.rows("SELECT state FROM lane_states")}
    assert {who for who, _ in changes} == {"Mei"}
    steps = ["train", "compare", "shadow", "promote", "shadow", "roll_back"]
    assert [action for _, action in changes][-6:] == steps
