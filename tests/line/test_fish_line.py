"""`catchline run` on a watched folder of fish, with a PLC that speaks Modbus."""

import io
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from pymodbus.client import ModbusTcpClient
from pymodbus.exceptions import ModbusException

from catchline.cli.main import main
from catchline.line.plc.registers import READ_END, At
from catchline.line.record.store import Record
from catchline.line.simulation.plc import PlcProgram
from catchline.line.telemetry.status import FaultCode
from catchline.stations import STATIONS
from tests.devices.peers import free_port

PERIOD_S, STEP_MM, PATIENCE_S = 0.7, 0.6, 90
CONFIG = """
plc = {{ port = {plc_port}, trigger_tolerance_s = 0.2 }}
web.port = {web_port}
[[lane]]
name = "header"
station = "fish"
deadline_s = 2.5
settings = {{ step_mm = 0.6, pitch_mm = 0.6 }}
knife = {{ x = [1, 0, 0], y = [0, 1, 0] }}
[lane.inputs.file]
after_s = [-0.05, 0.3]
device = {{ kind = "file-folder", folder = "scans", settle_s = 0.05 }}
"""


def npy(scan):
    np.save(content := io.BytesIO(), scan)
    return ".npy", content.getvalue()


class FishLine:
    def __init__(self, folder):
        self.folder, self.program, self.inputs = folder, PlcProgram(2.8), None
        # The same fish, with more or less belt ahead of it, so that each has a cut of its own.
        scan = STATIONS["fish"].simulator.get()(np.random.default_rng(2)).piece.arrays["profiles"]
        self.scans = [np.vstack([*[scan[:10]] * 3 * count, scan]) for count in range(3)]
        self._files, self._count, port = [], 0, free_port()
        (folder / "scans").mkdir()
        (folder / "line.toml").write_text(CONFIG.format(plc_port=port, web_port=free_port()))
        with (folder / "log").open("w") as log:
            command = [Path(sys.executable).with_name("catchline"), "run", folder / "line.toml"]
            self.process = subprocess.Popen(command, stdout=log, stderr=log)
        self.client = ModbusTcpClient("127.0.0.1", port=port, retries=0)

    def scan_for(self, seconds):
        end_s = time.monotonic() + seconds
        while (now_s := time.monotonic()) < end_s:
            while self._files and self._files[0][0] <= now_s:
                _, path, content = self._files.pop(0)
                path.write_bytes(content)
            try:
                self.client.write_registers(100, self.program.outputs)
                self.inputs = self.client.read_holding_registers(100, count=READ_END).registers
                self.program.scan(self.inputs, now_s)
            except (ModbusException, OSError):
                self.client.close()
            time.sleep(0.02)

    def feed(self, file, lag_s=0.0, waits=True):
        limit_s = time.monotonic() + PATIENCE_S
        while waits and not (self.inputs and self.inputs[At.READY]):
            assert time.monotonic() < limit_s
            self.scan_for(0.05)
        piece = self.program.see(now_s := time.monotonic())
        self._count += 1
        if file:
            path = self.folder / "scans" / f"scan{self._count}{file[0]}"
            self._files.append((now_s + 0.05 + lag_s, path, file[1]))
        self.scan_for(PERIOD_S)
        return piece

    def judged(self, file):
        """A busy machine may send a sound fish to recheck, so this tries again."""
        for _ in range(20):
            piece = self.feed(file)
            while not piece.result and time.monotonic() < piece.gate_s:
                self.scan_for(0.05)
            if piece.result and piece.result[At.OUTCOME] in (1, 2):
                with Record(self.folder) as record:
                    return piece.result, record.row(piece.result[At.RECORD_ID_LOW])["reason"]
        raise AssertionError((self.folder / "log").read_text())


@pytest.fixture(scope="module")
def line(tmp_path_factory):
    line = FishLine(tmp_path_factory.mktemp("fish"))
    yield line
    line.process.kill()
    line.process.wait()
    line.client.close()


def test_an_exports_origin_does_not_move_the_knife(line):
    plain, _ = line.judged(npy(scan := line.scans[0]))
    along_mm, across_mm = (np.arange(count) * STEP_MM for count in scan.shape)
    np.savetxt(rows := io.StringIO(), np.column_stack([along_mm - 150, scan]), "%.3f", ",")
    top = ",".join(["Y\\X", *(f"{mm - 51.2:.3f}" for mm in across_mm)])
    text = f"Info\nCSV Version,Sensor Count\n2,1\nEnd\n\nPart\n{top}\n{rows.getvalue()}End\n"
    exported, _ = line.judged((".csv", text.encode()))
    assert plain[At.OUTCOME] == exported[At.OUTCOME] == 1
    for register in (At.CUT_POSITION, At.CUT_POINTS, At.CUT_POINTS + 1):
        assert exported[register] == pytest.approx(plain[register], abs=3)


def test_a_fish_across_the_belt_or_tail_first_is_not_cut(line):
    for scan, cause in ((line.scans[0].T, "slants by"), (line.scans[0][::-1], "tail first")):
        result, reason = line.judged(npy(scan))
        assert result[At.OUTCOME] == 2
        assert cause in reason


def test_a_folder_that_falls_one_fish_behind_cuts_none_with_anothers_answer(line):
    files = [npy(scan) for scan in line.scans]
    positions = [line.judged(file)[0][At.CUT_POSITION] for file in files]
    assert len(set(positions)) == 3
    before = [line.feed(files[count % 3]) for count in range(6)]
    lagging = [line.feed(files[count % 3], PERIOD_S, waits=False) for count in range(9)]
    while line.inputs[At.FAULT] != FaultCode.LAG:
        assert len(lagging) < 40
        lagging.append(line.feed(files[len(lagging) % 3], PERIOD_S))
    assert line.judged(files[1])[0][At.CUT_POSITION] == positions[1]
    assert not any(piece.passes for piece in lagging)
    for count, piece in enumerate(before):
        assert not piece.passes or piece.result[At.CUT_POSITION] == positions[count % 3]
    assert "s after their trigger" in (line.folder / "log").read_text()

    line.feed(None)
    assert line.judged(files[2])[0][At.CUT_POSITION] == positions[2]


def test_check_refuses_the_placeholder_calibration(tmp_path, capsys):
    (tmp_path / "scans").mkdir()
    config = CONFIG.format(plc_port=free_port(), web_port=free_port())
    for text, status in ((config, 1), (config.replace("[1, 0, 0]", "[1, 0, -800]"), 0)):
        (tmp_path / "line.toml").write_text(text)
        assert main(["check", str(tmp_path / "line.toml")]) == status
        assert ("placeholders" in capsys.readouterr().out) == bool(status)
