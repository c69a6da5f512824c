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

ENTRY_POINTS = """
[catchline.devices]
notepad = notepad:NotepadScaleConfig
undeclared = notepad:Undeclared
absent = no_such_module:Config
[catchline.transports]
notepad = notepad:NotepadTransport
unfinished = notepad:Unfinished
"""
LINE = """
[plc]
{plc}
trigger_tolerance_s = 2
[web]
port = {port}
[[lane]]
name = "crabs"
station = "crab"
deadline_s = 30
inputs.weight_g = {{ after_s = [-0.5, 1], device = {{ {device} }} }}
"""


@pytest.fixture
def catchline(tmp_path):
    (metadata := tmp_path / "notepad-1.0.dist-info").mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: notepad\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text(ENTRY_POINTS)
    shutil.copy(notepad.__file__, tmp_path)

    def start(command, plc, device):
        (tmp_path / "line.toml").write_text(LINE.format(plc=plc, device=device, port=free_port()))
        return subprocess.Popen(
            [sys.executable, "-m", "catchline", command, tmp_path / "line.toml"],
            env=os.environ | {"PYTHONPATH": str(tmp_path)},
            stderr=subprocess.PIPE,
            text=True,
        )

    return start


def test_a_piece_goes_from_an_outside_driver_to_an_outside_transport(catchline, tmp_path):
    def shown():
        assert line.poll() is None, line.stderr.read()
        with suppress(FileNotFoundError):
            return json.loads((tmp_path / "crabs.shown").read_text())
        return {}

    def say(**values):
        notepad.leave(tmp_path / "crabs.plc", values)

    say(trigger=0)
    with catchline("run", 'kind = "notepad"\nfolder = "."', 'kind = "notepad", path = "g"') as line:
        try:
            wait_until(lambda: shown().get("ready"))
            say(trigger=1, stamp=shown()["clock"])
            notepad.leave(tmp_path / "g", 187.25)
            wait_until(lambda: "number" in shown())
            result = shown()
            say(trigger=1, result_ack=1)
            wait_until(lambda: "number" not in shown())
        finally:
            line.terminate()
    assert (result["number"], result["outcome"]) == (1, "ok"), result
    assert result["values"]["weight_g"] == 187.25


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
        ('kind = "s5"', 'kind = "absent"', ["one of modbus, notepad", "failed to load"]),
    ],
)
def test_mistakes_are_named_by_key(catchline, plc, device, messages):
    with catchline("check", plc, device) as check:
        errors = check.communicate()[1]
    assert check.returncode == 2
    assert [message for message in messages if message not in errors] == [], errors


def test_loading_the_declarations_imports_no_devices_library():
    script = (
        "import sys, catchline.devices.reasons\n"
        "from catchline.devices.config import DRIVERS\n"
        "from catchline.line.plc.transport import TRANSPORTS\n"
        "print(len([*DRIVERS.values(), *TRANSPORTS.values()]), *sys.modules)"
    )
    count, *modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert int(count) >= 10
    assert not {"serial", "watchdog", "pyftpdlib", "harvesters", "cv2", "pymodbus"} & {*modules}
