"""Every method doubts what is not one whole contact, felt by the sensor of training."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import signal

import catchline
from catchline.core.model import Model
from catchline.core.piece import Piece
from catchline.core.verdict import Status
from catchline.evaluation.examples import from_sheet
from catchline.evaluation.training import fit
from catchline.stations.shrimp import SHRIMP, simulator
from tests.stations.shrimp.strokes import TOUCH_METHODS, changed, example, specimens, trained

RELEASED = Path(__file__).parents[4] / "fixtures" / "0.2.0" / "shrimp.model"
NOISE = np.random.default_rng(0).normal(500, 1, (2500, 2))


def stroke(*arrivals_mm, seed=0):
    """Small peeled shrimp at 200 mm/s. The first is felt from sample 390 to about 900."""
    rng = np.random.default_rng(seed)
    bodies = iter(lambda: simulator.draw_body(rng, simulator.SPECIES[4]), None)
    peeled = (body for body in bodies if not body.shell_mm)
    force = sum(simulator.stroke_force(next(peeled), at, 200, 2500) for at in arrivals_mm)
    samples = simulator.Rig.draw(rng).record(rng, force, 0)
    return Piece({"stroke": samples}, {"rate_hz": 1300, "belt_mm_s": 200})


def codes(verdict):
    return [reason.code for reason in verdict.reasons]


def model_of(name):
    return catchline.load(RELEASED) if name == "0.2.0" else trained(name, 60)


@pytest.mark.parametrize("name", [*TOUCH_METHODS, "0.2.0"])
@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda x: NOISE, "contact_absent"),
        (lambda x: x[:750], "contact_cut_off"),
        (lambda x: x[550:], "contact_cut_off"),
        (lambda x: 1000 * x, "stroke_level"),
        (lambda x: x / 1000, "stroke_level"),
    ],
)
def test_every_model_names_the_fault(name, change, code):
    verdict = model_of(name).inspect(changed(stroke(60), change))
    assert code in codes(verdict)
    assert not {"contact_long", "contact_faint", "other"} & set(codes(verdict))


def test_a_recording_padded_from_within_the_contact_is_doubted():
    piece = changed(stroke(60), lambda x: np.pad(x[:800], ((0, 1700), (0, 0)), "edge"))
    assert codes(trained().inspect(piece))[0] == "contact_frozen"


def test_a_sensor_that_always_stands_still_at_rest_is_not_doubted():
    def gated(x):
        x = x - x[0]
        x[:370], x[1000:] = 0, 0
        return x

    lot = [changed(stroke(60, seed=seed), gated) for seed in range(24)]
    model = fit(SHRIMP, [example(p, row % 2 == 0) for row, p in enumerate(lot)], "default", {}, 0)
    assert model.state["usual_signs"] == ["contact_frozen"]
    assert "contact_frozen" not in codes(model.inspect(lot[1]))


@pytest.mark.parametrize("name", ["default", "0.2.0"])
def test_one_shrimp_on_another_does_not_pass(name):
    model = trained() if name == "default" else model_of(name)
    verdicts = [model.inspect(stroke(60, 110, seed=seed)) for seed in range(20)]
    assert not any(v.status is Status.OK and not v.values["shell"] for v in verdicts)
    assert any("contact_overlap" in codes(verdict) for verdict in verdicts)


def test_a_belt_far_slower_than_in_training_is_doubted():
    verdict = trained().inspect(changed(stroke(60), np.copy, belt_mm_s=50))
    assert codes(verdict)[0] == "stroke_belt_speed"


def test_a_paper_model_with_no_learned_checks_still_doubts_noise():
    state = {key: value for key, value in trained("dwt-knn", 60).state.items() if key != "checks"}
    model = Model(SHRIMP, "dwt-knn", {}, state)
    assert codes(model.inspect(changed(stroke(60), lambda x: NOISE))) == ["contact_faint"]
    assert model.inspect(stroke(60)).status is Status.OK


def test_stated_units_are_converted_to_the_models(tmp_path):
    def in_unit(piece, unit, factor):
        return changed(piece, lambda x: x * factor, channel_units=[unit, unit])

    lot = specimens(60, 0)
    mixed = [("mV", 1) if row % 4 == 0 else ("V", 1e-3) for row in range(60)]
    examples = [
        example(in_unit(each.piece, *unit), each.labels["shell"])
        for each, unit in zip(lot, mixed, strict=True)
    ]
    model, piece = fit(SHRIMP, examples, "default", {}, 0), specimens(60, 1)[0].piece
    volts = model.inspect(in_unit(piece, "V", 1e-3))
    assert volts.values["confidence"] == pytest.approx(
        trained("default", 60).inspect(piece).values["confidence"], abs=0.05
    )
    path = tmp_path / "stroke.csv"
    header = "hardness (mV),texture (mV)"
    np.savetxt(path, piece.arrays["stroke"][:, ::-1], delimiter=",", header=header, comments="")
    speed = piece.facts["belt_mm_s"]
    read = model.inspect(catchline.read("shrimp", file=path, rate_hz=1300, belt_mm_s=speed))
    assert read.status is volts.status
    for name in ("confidence", "contact_level"):
        assert read.values[name] == pytest.approx(volts.values[name], rel=1e-3)
    assert codes(model.inspect(in_unit(piece, "N", 1))) == ["stroke_wrong_unit"]


def test_an_invalid_stroke_is_drawn_as_it_came():
    piece = changed(stroke(60), lambda x: x * [1, 0])
    (panel,) = trained().inspect(piece).panels
    assert np.array_equal([mark.y for mark in panel.marks], piece.arrays["stroke"].T)


def test_real_shell_does_not_pass_through_a_weak_damped_or_reversed_sensor_or_by_halves(
    real_slides,
):
    model, hard, soft = real_slides

    def passed(pieces, change):
        verdicts = [model.inspect(changed(piece, change)) for piece in pieces]
        return np.mean([v.status is Status.OK and not v.values["shell"] for v in verdicts])

    assert passed(soft, np.copy) > 0.6
    for gain in (0.7, 0.6):
        assert passed(hard, lambda x, gain=gain: gain * x) <= 0.02
    assert passed(hard + soft, lambda x: x[1250:]) == 0
    assert passed(hard, np.negative) <= 0.02
    damping = signal.butter(1, 300, fs=1300)
    assert passed(hard + soft, lambda x: signal.lfilter(*damping, x - x[0], axis=0)) <= 0.02


@pytest.fixture
def real_slides(shared):
    rows = from_sheet(SHRIMP, shared / "touch" / "slides" / "hard.csv")
    model = fit(SHRIMP, [replace(row, group=None) for row in rows[::4]], "default", {}, 0)
    hard, soft = ([r.load() for r in rows[2::8] if r.labels["shell"] == s] for s in (True, False))
    return model, hard, soft
