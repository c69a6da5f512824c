"""An outside driver and transport, found through an installed package's entry points."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.devices import notepad
from tests.devices.peers import free_port, wait_until
from tests.line.live import ROOT
from tests.line.tags import tag_model

ENTRY_POINTS = """
[catchline.devices]
notepad = notepad:NotepadScaleConfig
undeclared = notepad:Undeclared
absent = no_such_module:Config
[catchline.transports]
notepad = notepad:NotepadTransport
unfinished = notepad:Unfinished
[catchline.stations]
tag = tests.line.tags:TAG
"""
LINE = """
[plc]
{plc}
trigger_tolerance_s = 2
[web]
port = {port}
[[lane]]
name = "tags"
station = "tag"
model = "tag.model"
deadline_s = 30
inputs.weight_g = {{ after_s = [-0.5, 1], device = {{ {device} }} }}
"""


@pytest.fixture
def catchline(tmp_path):
    (metadata := tmp_path / "notepad-1.0.dist-info").mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: notepad\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text(ENTRY_POINTS)
    shutil.copy(notepad.__file__, tmp_path)
    tag_model().save(tmp_path / "tag.model")

    def start(command, plc, device):
        (tmp_path / "line.toml").write_text(LINE.format(plc=plc, device=device, port=free_port()))
        return subprocess.Popen(
            [sys.executable, "-m", "catchline", command, tmp_path / "line.toml"],
            env=os.environ | {"PYTHONPATH": f"{tmp_path}{os.pathsep}{ROOT}"},
            stderr=subprocess.PIPE,
            text=True,
        )

    return start


def test_a_piece_goes_from_an_outside_driver_to_an_outside_transport(catchline, tmp_path):
    def shown():
        assert line.poll() is None, line.stderr.read()
        with suppress(FileNotFoundError):
            return json.loads((tmp_path / "tags.shown").read_text())
        return {}

    def say(**values):
        notepad.leave(tmp_path / "tags.plc", values)

    say(trigger=0)
    with catchline("run", 'kind = "notepad"\nfolder = "."', 'kind = "notepad", path = "g"') as line:
        try:
            wait_until(lambda: shown().get("ready"))
            say(trigger=1, stamp=shown()["clock"])
            notepad.leave(tmp_path / "g", 40187.25)
            wait_until(lambda: "number" in shown())
            result = shown()
            say(trigger=1, result_ack=1)
            wait_until(lambda: "number" not in shown())
        finally:
            line.terminate()
    assert (result["number"], result["outcome"]) == (1, "ok"), result
    assert result["values"]["weight_g"] == 40187.25  # More than a register holds.


@pytest.mark.parametrize(
    ("plc", "device", "messages"),
    [
        (
            'kind = "notepad"\nport = 502',
            'kind = "notepad"',
            ["plc.folder: is missing", "plc.port: is not a known", "device.path: is missing"],
        ),
        (
            'kind = "unfinished"',
            'kind = "undeclared"',
            ["plc.kind:", "define describe and serve", "device.kind:", "`gives`", "`driver`"],
        ),
        ('kind = "s5"', 'kind = "absent"', ["one of logix, modbus, notepad", "failed to load"]),
    ],
)
def test_mistakes_are_named_by_key(catchline, plc, device, messages):
    with catchline("check", plc, device) as check:
        errors = check.communicate()[1]
    assert check.returncode == 2
    assert [message for message in messages if message not in errors] == [], errors


@pytest.mark.parametrize(
    ("module", "name", "libraries"),
    [
        ("devices.config", "DRIVERS", {"serial", "watchdog", "pyftpdlib", "harvesters", "cv2"}),
        ("line.plc.transport", "TRANSPORTS", {"pymodbus"}),
    ],
)
def test_loading_the_declarations_imports_none_of_their_libraries(module, name, libraries):
    script = (
        f"import sys, catchline.devices.reasons; from catchline.{module} import {name} as kinds; "
        "assert list(kinds.values()); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not libraries.intersection(modules)
