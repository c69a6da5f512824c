"""Through the commands, which the page's steps share."""

import time

import numpy as np
import pytest

from catchline.core.declaration.stream import Block
from catchline.core.errors import InputError
from catchline.devices.base import ExportedFile, Rows
from catchline.line.plc.messages import EncoderCount, PlcWeight
from catchline.line.setup.state import as_it_will_run
from catchline.line.telemetry.status import FaultCode
from catchline.stations import STATIONS
from tests.line.setup.bench import (
    BLOCK_MM,
    HOLES_MM,
    MM_PER_PX,
    PLATE_MM,
    SINGLES_S,
    WINDOW,
    board,
    disc,
    scan_of,
)

BY = ("--by", "Ann")
SAVE = ("--save", *BY)
TRUE = ("--true", "weight_g=200", "--true", "back.length_mm=80")


@pytest.fixture
def setup(bench, command):
    return lambda step, lane, *words: command("setup", step, bench.record.path, lane, *words)


def holds(bench, lane="grader"):
    return [hold.code for hold in bench.steps(lane).state.holds]


def calibrate_camera(bench, setup):
    setup("start", "grader", *BY)
    bench.photograph(board())
    assert setup("camera", "grader", *SAVE).status == 0


@pytest.fixture
def checked(bench, setup):
    """A lane with a reference object, whose daily check has just been started."""
    calibrate_camera(bench, setup)
    bench.photograph(disc())
    bench.weigh(200.3)
    assert setup("reference", "grader", *TRUE, *SAVE).status == 0
    assert setup("finish", "grader", *BY).status == 0
    assert setup("start", "grader", "--check", "--by", "Mei").status == 0


def test_a_scale_is_measured_saved_and_rolled_back(bench, setup):
    assert "Start set-up first" in setup("camera", "grader").err
    setup("start", "grader", *BY)
    assert "back has no new reading" in setup("camera", "grader").err
    bench.photograph(board())
    assert "Nothing is saved" in setup("camera", "grader").out
    assert "Give the name" in setup("camera", "grader", "--save").err
    assert bench.in_force("grader").settings["mm_per_px"] == 0.36

    setup("camera", "grader", *SAVE)
    assert bench.in_force("grader").settings["mm_per_px"] == pytest.approx(MM_PER_PX, rel=0.002)
    bench.photograph(disc())
    setup("camera", "grader", "--object-mm", 40, *SAVE)
    for mm_per_px in (MM_PER_PX / 2, MM_PER_PX):
        assert bench.in_force("grader").settings["mm_per_px"] == pytest.approx(mm_per_px, rel=0.005)
        assert setup("roll-back", "grader", *BY).status == 0
    assert bench.in_force("grader") == bench.config.lane[0]
    assert "no set-up change" in setup("roll-back", "grader", *BY).err
    assert setup("status", "grader").out.count("camera  yes") == 2


def test_a_change_outlasts_restarts_until_the_config_changes_that_key(bench, setup):
    calibrate_camera(bench, setup)
    bench.start_line(grader={"deadline_s": 3.0})
    assert holds(bench) == [FaultCode.SETUP]
    for lane in (bench.in_force("grader"), as_it_will_run(bench.config, STATIONS)[0]):
        assert lane.settings["mm_per_px"] == pytest.approx(MM_PER_PX, rel=0.002)
    for mm_per_px in (0.5, 0.36):
        bench.start_line(grader={"settings": {"mm_per_px": mm_per_px}})
        assert bench.in_force("grader").settings["mm_per_px"] == mm_per_px


def test_two_people_cannot_both_save_what_they_measured(bench, setup):
    setup("start", "grader", *BY)
    bench.photograph(board())
    steps = bench.steps("grader")
    setup("camera", "grader", *SAVE)
    with pytest.raises(InputError, match="meanwhile"):
        steps.save("Bo", steps.board(10))


def test_a_cut_lands_where_the_knife_met_the_mark(bench, setup, tmp_path):
    setup("start", "header", *BY)
    bench.scan(BLOCK_MM, turn_deg=4)
    assert setup("block", "header", "150x60x20", *SAVE).status == 0
    assert "Calibrate the knife again" in setup("finish", "header", *BY).err

    def knife_mm(on_plate_mm):
        along, across = np.transpose(on_plate_mm)
        return np.column_stack([-800 - along + 0.02 * across, across + 0.02 * along + 35])

    piece = bench.scan(PLATE_MM, HOLES_MM)
    header, *rows = setup("marks", "header", "--picture", tmp_path / "marks.png").out.split()
    jogged = knife_mm(HOLES_MM) + np.array([300, 0])
    filled = [f"{row[:-1]}{x},{y}" for row, (x, y) in zip(rows, jogged, strict=True)]
    (tmp_path / "marks.csv").write_text("\n".join([header, *filled]))
    assert setup("knife", "header", tmp_path / "marks.csv", "--travel-mm", 300, *SAVE).status == 0
    assert setup("finish", "header", *BY).status == 0

    # A verdict's cut counts from the scan's first point. This one runs down the leading edge.
    edge_mm = piece.facts["edge_mm"]
    cut = bench.in_force("header").knife.plan([[edge_mm, 50], [edge_mm, 110]], True, piece.facts)
    assert np.array(cut.points_mm) == pytest.approx(knife_mm([(-110, -30), (-110, 30)]), abs=0.6)


def test_windows_hold_every_delay_with_a_margin(bench, setup):
    setup("start", "grader", *BY)
    bench.send_singly(SINGLES_S)
    assert setup("windows", "grader", *SAVE).status == 0
    inputs = bench.in_force("grader").inputs
    assert inputs["back"].after_s == pytest.approx((0.24, 0.37))
    assert inputs["weight_g"].after_s == pytest.approx((1.09, 1.42))


@pytest.mark.parametrize(
    ("delays_s", "gap_s", "message"),
    [
        (SINGLES_S[:4], 4, "4 of 5 pieces"),
        (SINGLES_S * 2, 1.5, "0 of 5 pieces"),
        ([(0.3, None), *SINGLES_S], 4, "Piece 1 had 0 readings of weight_g"),
        ([(0.3, 2.4)] * 5, 4, "Raise deadline_s above 2.65"),
        # Each weight would seem to be the next piece's.
        ([(0.3, 4.5)] * 7, 4, "Piece 1 had 0 readings of weight_g"),
    ],
)
def test_windows_are_not_guessed(bench, setup, delays_s, gap_s, message):
    setup("start", "grader", *BY)
    bench.send_singly(delays_s, gap_s)
    assert message in setup("windows", "grader").err


def test_with_an_encoder_windows_are_lengths_of_belt(bench, setup, monkeypatch):
    inputs = {"back": {"after_mm": (0, 100)}, "weight_g": {"from_plc": True}}
    encoder = {"mm_per_count": 0.1, "top_speed_mm_s": 500}
    bench.start_line(grader={"inputs": inputs, "encoder": encoder})
    setup("start", "grader", *BY)
    bench.in_force("grader")
    monkeypatch.setattr("catchline.devices.clock.now_s", lambda: 140.0)
    for tenth in range(990, 1401):  # At half the top speed.
        bench.capture.note(EncoderCount(0, 250 * tenth, tenth / 10))
    bench.send_singly([(0.8, None)] * 5, gap_s=8)
    assert setup("windows", "grader", *SAVE).status == 0
    assert bench.in_force("grader").inputs["back"].after_mm == pytest.approx((175, 225))
    bench.capture.note(PlcWeight(0, 1, 201.5, 140.0))
    bench.capture.write()
    assert "weight_g 201.5" in setup("signal", "grader").out


@pytest.mark.parametrize(
    ("weight_g", "scene", "look", "key"),
    [
        (220, disc(), {}, "weight_g read 220"),
        (180, disc(), {}, "weight_g read 180"),
        (200, disc(82), {}, "back.length_mm read 82"),
        (200, disc(), {"light": 0.85}, "back.mean_grey"),
        (200, disc(), {"blur_px": 2}, "back.edge_width_px"),
        (200, disc(0), {}, "back.length_mm could not be measured"),
    ],
)
@pytest.mark.usefixtures("checked")
def test_a_failed_check_holds_the_lane_until_one_passes(bench, setup, weight_g, scene, look, key):
    bench.photograph(scene, **look)
    bench.weigh(weight_g)
    assert setup("check", "grader", *BY).status == 1
    left = setup("finish", "grader", "--check", *BY)
    assert left.status == 1
    assert key in left.out
    bench.start_line()
    assert holds(bench) == [FaultCode.CHECK]

    setup("start", "grader", "--check", *BY)
    bench.photograph(disc(80.2), light=1.02)
    bench.weigh(199)
    assert setup("check", "grader", *BY).status == 0
    assert holds(bench) == []
    assert [each["passed"] for each in bench.steps("grader").last_checks(9)] == [1, 0, 1]


@pytest.mark.usefixtures("checked")
def test_a_check_needs_a_new_reading_of_every_sensor(bench, setup, monkeypatch):
    bench.photograph(disc())
    assert "weight_g has no new reading" in setup("check", "grader", *BY).err
    bench.weigh(200)
    assert not bench.steps("grader").check_is_due()
    tomorrow_s = time.time() + 25 * 3600
    monkeypatch.setattr(time, "time", lambda: tomorrow_s)
    assert "back has no new reading" in setup("check", "grader", *BY).err
    assert "check is due" in setup("status", "grader").out


@pytest.mark.usefixtures("checked")
def test_a_check_is_no_way_into_or_out_of_setup(bench, setup):
    bench.photograph(board())
    assert "Start set-up first" in setup("camera", "grader", *SAVE).err
    setup("start", "grader", *BY)
    for step in ("start", "finish"):
        assert "Ann is setting grader up" in setup(step, "grader", "--check", "--by", "Mei").err


def test_a_scale_that_is_off_already_cannot_teach_the_reference(bench, setup):
    setup("start", "grader", *BY)
    bench.weigh(220)
    assert "back has no new reading" in setup("reference", "grader", *SAVE).err
    only_scale = ("reference", "grader", "--without", "back", *SAVE)
    assert "true weight_g" in setup(*only_scale).err
    assert "It has: weight_g" in setup(*only_scale, "--true", "weight=200").err
    assert setup(*only_scale, *TRUE[:2]).status == 1
    assert FaultCode.CHECK in holds(bench)


def test_a_profiler_is_checked_with_its_block(bench, setup):
    true_scale = {"settings": {"step_mm": 0.5, "pitch_mm": 0.4}, "inputs": {"file": WINDOW}}
    bench.start_line(header=true_scale)
    setup("start", "header", *BY)
    bench.scan(BLOCK_MM)
    sizes = zip(("length", "width", "height"), BLOCK_MM, strict=True)
    true = [f"--true=file.{name}_mm={mm}" for name, mm in sizes]
    assert setup("reference", "header", *true, *SAVE).status == 0
    for length_mm, status in ((150, 0), (153, 1)):  # As when the encoder's wheel wears.
        bench.scan((length_mm, 60, 20), turn_deg=8, seed=1)
        assert setup("check", "header", *BY).status == status


def test_signals_are_drawn_and_then_deleted(bench, setup, tmp_path):
    setup("start", "header", *BY)
    bench.scan(BLOCK_MM)
    assert "missing_share 0.01" in setup("signal", "header", "--pictures", tmp_path / "seen").out
    assert {path.stem for path in (tmp_path / "seen").iterdir()} == {"file-stream", "file-piece"}
    setup("finish", "header", *BY)
    bench.in_force("header")
    bench.capture.write()
    assert not any((tmp_path / "record-setup").iterdir())


def test_a_whisker_is_checked_by_its_swing(bench, setup):
    def stroke(gain):
        samples = np.arange(4000)
        contact = gain * np.exp(-(((samples - 2000) / 200) ** 2)) * np.sin(samples / 3)
        rows = 512 + np.column_stack([contact, contact / 2])
        rows += np.random.default_rng(gain).normal(0, 2, rows.shape)
        bench.give("peeler", "file", Rows(Block(rows, 0), {"rate_hz": 1300}, 0.0))

    setup("start", "peeler", *BY)
    stroke(400)
    assert setup("reference", "peeler", *SAVE).status == 0
    for gain, status in ((380, 0), (280, 1)):
        stroke(gain)
        assert setup("check", "peeler", *BY).status == status


def test_a_lane_of_exported_files_also_gets_its_height_scale(bench, setup, tmp_path):
    rough = {"step_mm": 0.55, "pitch_mm": 0.38, "z_scale_mm": 0.011}
    bench.start_line(header={"settings": rough})
    setup("start", "header", *BY)
    levels = np.nan_to_num(scan_of(BLOCK_MM) / 0.01).round().astype(np.uint16)
    np.save(tmp_path / "block.npy", levels)
    bench.give("header", "file", ExportedFile(tmp_path / "block.npy", 0.0))
    assert setup("block", "header", "150x60x20", *SAVE).status == 0
    true = {"step_mm": 0.5, "pitch_mm": 0.4, "z_scale_mm": 0.01}
    assert bench.in_force("header").settings == pytest.approx(true, rel=0.003)
