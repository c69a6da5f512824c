"""The example machines as they are written, with the real stations on a fast clock."""

import os
from collections import deque
from contextlib import ExitStack, closing
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from catchline.cli.main import main
from catchline.core.errors import InputError
from catchline.core.method import Example
from catchline.core.model import Model
from catchline.devices.base import ExportedFile, Frame
from catchline.devices.config import make_device
from catchline.line.config import lane_layouts
from catchline.line.control.jobs import declare_lanes
from catchline.line.engine.loop import Loop, Outputs
from catchline.line.engine.parts import PartMaker
from catchline.line.engine.readers import DeviceState
from catchline.line.engine.workers import Inspected
from catchline.line.plc.handshake import Handshake
from catchline.line.plc.registers import READ_END, At, Registers, words
from catchline.line.record import boxes
from catchline.line.record.raw.writer import RawWriter
from catchline.line.record.store import Record
from catchline.line.simulation.plc import PlcProgram
from catchline.stations import STATIONS
from tests.devices.peers import Cable, read_until
from tests.line.test_config import load

CRAB, FISH = STATIONS["crab"], STATIONS["fish"]


class Machine:
    """One lane. The test gives the readings, and the PLC speaks through the register map."""

    def __init__(self, config, cleanup):
        self.now_s, self.inbox, self.plc = 1000.0, deque(), PlcProgram(3.0)
        self.lane, self.weighed, self.lot, self.travel_mm = config.lane[0], (0, 0), 0, 1.0
        self.record = cleanup.enter_context(Record(config.record.path, create=True))
        declare_lanes(config, STATIONS, self.record)
        model = self.record.model(1, STATIONS)
        workers = SimpleNamespace(
            keep=lambda _: None,
            ready=lambda _: True,
            submit=lambda task: self.inbox.append(Inspected(task, model.inspect(task.piece), 1.0)),
        )
        handshake = Handshake([0], lambda: self.now_s, self.inbox.append)
        self.registers = Registers(handshake, lane_layouts(config, STATIONS))
        raw = cleanup.enter_context(closing(RawWriter(self.record.path, 0, self.inbox.append)))
        outputs = Outputs(handshake.take, lambda _: None, lambda *_: None)
        self.loop = Loop(config, STATIONS, self.record, raw, workers, outputs, lambda: self.now_s)
        self.inbox += [DeviceState(0, n, ()) for n, i in self.lane.inputs.items() if i.device]
        self.run(2)

    def run(self, seconds, speed_mm_s=400):
        for _ in range(round(seconds / 0.02)):
            self.now_s += 0.02
            self.travel_mm += 0.02 * speed_mm_s
            count, (weight, number) = round(self.travel_mm / 0.05), self.weighed
            self.registers.write(
                190, [*words(self.lot), *words(count), 0, 0, *words(weight), number]
            )
            self.registers.write(100, self.plc.outputs)
            self.plc.scan(self.registers.read(100, READ_END), self.now_s)
            while self.inbox:
                self.loop.handle(self.inbox.popleft())
            self.loop.advance()

    def see(self):
        piece = self.plc.see(self.now_s)
        piece.gate_s = np.inf
        return piece

    def give(self, name, reading):
        maker = PartMaker(0, name, STATIONS[self.lane.station], self.lane.settings)
        self.inbox += maker.take(replace(reading, time_s=self.now_s))


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture(scope="module")
def crabs():
    rng = np.random.default_rng(0)
    return [CRAB.simulator.get()(rng) for _ in range(16)]


@pytest.fixture(scope="module")
def crab_model(crabs):
    method, options = CRAB.method("default"), {"sex_features": "apron"}
    examples = [
        Example(str(i), lambda c=crab: c.piece, {"sex": crab.labels["sex"]})
        for i, crab in enumerate(crabs)
    ]
    return Model(
        CRAB, options=options, state=method.fit(examples, method.parse_options(options), 0)
    )


def test_the_grader_packs_by_sex_and_grade_through_a_stop(tmp_path, cleanup, crabs, crab_model):
    crab_model.save(tmp_path / "crab.model")
    machine = Machine(load(tmp_path, "grader"), cleanup)
    machine.lot, passed = 42, []
    for crab in crabs[:6]:
        piece, weight_g = machine.see(), crab.piece.facts["weight_g"]
        machine.run(0.1)
        for name in ("back", "belly"):
            machine.give(name, Frame(crab.piece.arrays[name], 0))
        machine.run(4, speed_mm_s=0)
        machine.weighed = round(10 * weight_g), piece.number
        machine.run(1)
        if piece.passes:
            passed.append((crab.labels["sex"], weight_g, piece.result))
    assert len(passed) >= 4
    for sex, weight_g, result in passed:
        box, chute = boxes.box_of(machine.record, result[At.RECORD_ID_LOW]), result[At.CODE]
        assert result[At.VALUES + 1] == round(10 * weight_g)
        if weight_g > (160 if sex == "male" else 135):
            assert (box["product"].split()[0], box["chute"], box["taken"]) == (sex, chute, 1)
    assert machine.record.db.execute("SELECT * FROM boxes WHERE lot_id = 1 AND count").fetchall()
    assert machine.record.row(1)["lot"] == "42"


def test_the_indicators_weight_picks_the_gate(tmp_path, cleanup, crabs, crab_model):
    crab_model.save(tmp_path / "crab.model")
    (tmp_path / "photos" / "belly").mkdir(parents=True)
    cleanup.callback((cable := Cable(tmp_path / "port")).unplug)
    config = load(tmp_path, "indicator", ("/dev/serial/by-id/YOUR-INDICATOR", cable.port))
    machine = Machine(config, cleanup)
    device = cleanup.enter_context(closing(make_device(machine.lane.inputs["weight_g"].device)))
    device.open()
    assert device.read(0.3) == device.read(0) == []
    male = next(crab for crab in crabs if crab.labels["sex"] == "male")
    # The second is on the limit of the best grade.
    for printed, code in ((b"0.230", 11), (b"0.200", 12)):
        piece = machine.see()
        machine.run(0.1)
        machine.give("belly", Frame(male.piece.arrays["belly"], 0))
        machine.run(0.9)
        os.write(cable.far, printed + b"\r\n")
        machine.give("weight_g", replace(read_until(device)[0], start_s=machine.now_s))
        machine.run(1)
        assert (piece.passes, piece.result[At.CODE]) == (True, code)


def test_the_header_tells_the_plc_weight_class_and_tail_cut(tmp_path, cleanup):
    machine = Machine(load(tmp_path, "header"), cleanup)
    fish = FISH.simulator.get()(np.random.default_rng(0), paper=True)
    np.save(tmp_path / "scan.npy", fish.piece.arrays["profiles"])
    piece = machine.see()
    machine.run(0.6)
    machine.give("file", ExportedFile(tmp_path / "scan.npy", 0))
    machine.run(1)
    knife, (weight_g, size_class) = piece.knife(0, 1), piece.result[At.VALUES + 4 : At.VALUES + 6]
    assert weight_g == pytest.approx(fish.labels["weight_g"], rel=0.1)
    assert (size_class, piece.result[At.CODE]) == (3, 13)
    trunk_mm = 0.84 * fish.labels["length_mm"] - fish.labels["head_mm"]
    assert knife.tail_x_mm - knife.x_mm == pytest.approx(trunk_mm, abs=10)


def test_check_lists_the_graders_chutes(tmp_path, capsys, crab_model):
    crab_model.save(tmp_path / "crab.model")
    load(tmp_path, "grader")
    main(["check", str(tmp_path / "line.toml")])
    assert "male special: chutes 1, 2, 3, 4." in capsys.readouterr().out


def test_a_combination_without_a_code_is_refused(tmp_path, cleanup, crab_model):
    crab_model.save(tmp_path / "crab.model")
    config = load(tmp_path, "grader", ('"*".second', "male.second"))
    with pytest.raises(InputError, match="sex/grade 'female/second'"):
        Machine(config, cleanup)
