"""Faults injected into one running line, and its Modbus server seen by mbpoll."""

import resource
import signal
import socket
import subprocess
import sys
import time
import urllib.request

import pytest

from catchline.cli.main import main
from catchline.line.control.changes import Control
from catchline.line.plc.handshake import BUFFER_SIZE
from catchline.line.plc.registers import MAP_VERSION, At
from catchline.line.record.store import Record
from catchline.line.telemetry.status import FaultCode
from tests.devices.peers import free_port, wait_until
from tests.line.live import ROOT, Live, gone, mbpoll, mbpoll_read
from tests.line.tags import HANG, LAMP, STATIONS, tag_model


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    line = Live(tmp_path_factory.mktemp("live"))
    yield line
    line.close()


@pytest.fixture
def line(running):
    running.wait_for(At.READY, 1)
    yield running
    running.passes_again()


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("corrupt bytes", "Samples were lost"),
        ("lost samples", "Samples were lost"),
        ("stale frame", "No reading of photo"),
        ("missing photo", "No reading of photo"),
        ("half a file", "photo"),
    ],
)
def test_a_spoiled_input_goes_to_recheck(line, fault, reason):
    line.refuses(reason, fault=fault)


def test_unplugged_serial(line):
    line.unplug()
    line.wait_for(At.FAULT, FaultCode.DEVICE)
    line.refuses("for trace does not work")
    line.plug()


def test_silent_scale(line):
    idle, line.scale.idle = line.scale.idle, None
    line.wait_for(At.FAULT, FaultCode.DEVICE)
    line.refuses("for weight_g does not work")
    line.scale.idle = idle


def test_lost_plc_connection(line):
    line.passes_again()
    line.connected, unseen = False, line.loss("unseen")
    time.sleep(0.1)
    lost = [line.send(), line.send()]
    line.connected = True
    assert not any(piece.passes for piece in lost)
    last = "SELECT outcome FROM pieces WHERE number = ?"
    wait_until(lambda: line.query(last, lost[1].number))
    assert line.query(last, lost[1].number)[0][0] == "fault"
    wait_until(lambda: line.loss("unseen") == unseen + 1 or line.query(last, lost[0].number))


def test_a_plc_that_never_acknowledges(line):
    line.acknowledging = False
    while not line.inputs[At.OVERRUN]:
        line.program.see(time.monotonic())
        time.sleep(0.2)
    line.wait_for(At.FAULT, FaultCode.OVERRUN)
    assert (line.inputs[At.BUFFERED], line.inputs[At.CODE]) == (BUFFER_SIZE, 0)
    line.acknowledging = True
    line.wait_for(At.OVERRUN, 0)


def test_hung_worker(line):
    workers = line.workers()
    line.refuses("within the deadline", serial=HANG)
    wait_until(lambda: any(gone([worker]) for worker in workers))


def test_killed_worker(line):
    for worker in line.workers():
        worker.kill()
    line.wait_for(At.FAULT, FaultCode.WORKER)


def test_full_disk(line):
    # The kernel then refuses every write to a file, as it does when the disk is full.
    line.process.rlimit(resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    line.refuses("")
    line.wait_for(At.FAULT, FaultCode.RECORD)
    assert not line.inputs[At.READY]
    line.refuses("")
    line.process.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    wait_until(lambda: line.loss("unrecorded") >= 2)


@pytest.mark.parametrize("everything", [True, False], ids=["everything", "the parent alone"])
def test_kill_9(line, everything):
    passed = line.passes_again()
    children = line.process.children(recursive=True)
    for process in [line.process, *children * everything]:
        process.kill()
    line.process.wait()
    wait_until(lambda: gone(children))
    for port in (line.plc_port, line.web_port, line.metrics_port):
        socket.create_server(("127.0.0.1", port)).close()
    line.start()
    line.passes_again()
    rows = line.query("SELECT outcome FROM pieces WHERE number = ?", passed.number)
    assert [tuple(row) for row in rows] == [("ok",)]


def test_a_stalled_loop_stops_the_heartbeat_and_drops_ready(line):
    line.process.send_signal(signal.SIGSTOP)
    line.wait_for(At.READY, 0)
    beats = {mbpoll_read(line.plc_port, 1, 1)[0] for _ in range(3) if not time.sleep(0.2)}
    line.process.send_signal(signal.SIGCONT)
    assert len(beats) == 1


def test_the_job_register_selects_the_recipe(line):
    line.program.outputs[At.JOB] = 7
    line.wait_for(At.JOB_ACK, 7)
    result = line.passes_again().result
    assert (result[At.RESULT_JOB], result[At.CODE]) == (7, 2)
    line.program.outputs[At.JOB] = 8
    line.wait_for(At.FAULT, FaultCode.JOB)
    line.refuses("job 8")
    line.program.outputs[At.JOB] = 0


def test_a_shadow_is_recorded_and_promoted_and_a_damaged_model_drives_nothing(line):
    with Record(line.folder) as record:
        control = Control(record, "Ann")
        model_id = record.store_model(tag_model(size="LARGE"), "candidate")
        control.shadow("tags", 0, model_id)
        line.send_until(lambda _: line.query("SELECT * FROM shadows"))
        control.promote("tags", 0, model_id, STATIONS)
        line.wait_for(At.MODEL, model_id)
        assert line.passes_again().result[At.CODE] == 2
        damaged_id = record.store_model(tag_model(size="Small"), "damaged")
        with record.transaction():
            control.promote("tags", 0, damaged_id, STATIONS)
            record.model_path(damaged_id).write_bytes(b"")
        line.wait_for(At.FAULT, FaultCode.MODEL)
        line.refuses("damaged")
        control.roll_back("tags", 0)
        control.roll_back("tags", 0)
        line.wait_for(At.MODEL, 1)


def test_a_dim_lamp_withholds_ok_through_a_restart_until_it_is_accepted(line):
    line.refuses("lamp has drifted", lamp=LAMP // 2)
    line.process.kill()
    line.process.wait()
    line.start()
    line.wait_for(At.FAULT, FaultCode.SENSOR)
    line.refuses("lamp has drifted", lamp=LAMP)
    assert main(["accept", str(line.folder), "tags", "--by", "Ann"]) == 0


def test_mbpoll_reads_beside_the_plc(line):
    heartbeat, _, _, lane_count, version = mbpoll_read(line.plc_port, 1, 5)
    assert (lane_count, version) == (1, MAP_VERSION)
    wait_until(lambda: mbpoll_read(line.plc_port, 1, 1) != [heartbeat])
    line.acknowledging = False
    piece = line.send_until(lambda piece: piece.result)
    registers = mbpoll_read(line.plc_port, 101, 100)
    line.connected = False
    assert registers[At.RESULT_VALID]
    assert registers[At.TRIGGER_ACK] == piece.number
    time.sleep(0.2)
    number = registers[At.RESULT_NUMBER]
    assert mbpoll(line.plc_port, 101 + At.RESULT_ACK, values=[number]).returncode == 0
    assert mbpoll_read(line.plc_port, 101 + At.RESULT_NUMBER, 1) != [number]
    line.connected = line.acknowledging = True


def test_mbpoll_cannot_write_a_result_or_read_past_the_map(running):
    running.wait_for(At.READY, 1)
    for refused in (
        mbpoll(running.plc_port, 1, values=[5]),
        mbpoll(running.plc_port, 101 + At.OUTCOME, values=[1]),
        mbpoll(running.plc_port, 101 + At.RESULT_ACK, values=[1, 1]),
        mbpoll(running.plc_port, 201),
    ):
        assert "Illegal data address" in refused.stderr
    assert "Illegal function" in mbpoll(running.plc_port, 101, "-t", 0, values=[1]).stderr


def test_metrics_show_the_lane(running):
    running.passes_again()
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    text = direct.open(f"http://127.0.0.1:{running.metrics_port}/metrics").read().decode()
    assert 'catchline_pieces_total{lane="tags",outcome="ok"}' in text
    assert 'catchline_device_up{input="photo",lane="tags"}' in text
    assert 'catchline_losses_total{kind="unseen",lane="tags"}' in text


def test_every_listener_is_on_loopback(running):
    running.wait_for(At.READY, 1)
    processes = [running.process, *running.process.children()]
    listeners = {c.laddr for p in processes for c in p.net_connections() if c.status == "LISTEN"}
    ports = (running.plc_port, running.web_port, running.metrics_port)
    assert listeners == {("127.0.0.1", port) for port in ports}


def test_a_second_line_is_refused_the_record(running):
    running.wait_for(At.READY, 1)
    text = (running.folder / "line.toml").read_text()
    other = running.folder / "other.toml"
    other.write_text(text.replace(f"port = {running.web_port}", f"port = {free_port()}"))
    command = [sys.executable, "-m", "tests.line.tags", other]
    assert (
        "in use by another"
        in subprocess.run(command, cwd=ROOT, capture_output=True).stderr.decode()
    )
