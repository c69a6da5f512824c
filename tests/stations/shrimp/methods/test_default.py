import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy import signal, stats

from catchline.core.piece import Piece
from catchline.core.verdict import Status
from catchline.evaluation.compare import cross_validate
from catchline.evaluation.examples import from_sheet
from catchline.evaluation.splits import cross_validation
from catchline.evaluation.training import fit
from catchline.stations.shrimp import SHRIMP, simulator
from catchline.stations.shrimp.methods.touch.classifier import Classifier
from tests.stations.shrimp.strokes import changed, example, specimens, trained

TIME_S = np.arange(2500)[:, None] / 1300
NOISE = np.random.default_rng(0).normal(size=(2500, 2))


def inspect_all(model, count=400, change=np.copy, **facts):
    tested = specimens(400, 1)[:count]
    verdicts = [model.inspect(changed(each.piece, change, **facts)) for each in tested]
    return verdicts, np.array([each.labels["shell"] for each in tested])


def column(verdicts, name):
    return np.array([verdict.values[name] for verdict in verdicts])


def test_is_accurate_calibrated_and_at_home_on_strokes_like_its_training():
    verdicts, shell = inspect_all(trained())
    right = column(verdicts, "shell") == shell
    assert right.mean() > 0.94
    assert column(verdicts, "confidence").mean() == pytest.approx(right.mean(), abs=0.03)
    assert np.mean(["unlike" in verdict.reason for verdict in verdicts]) <= 0.05


def test_the_catch_share_trades_good_shrimp_for_shell_and_leaves_the_guess_alone():
    lax, shell = inspect_all(trained().with_options(catch_share=0.5))
    strict, _ = inspect_all(trained())
    assert np.array_equal(column(lax, "shell"), column(strict, "shell"))
    lax_back, strict_back = (
        column(verdicts, "shell") | [verdict.status is not Status.OK for verdict in verdicts]
        for verdicts in (lax, strict)
    )
    assert strict_back[shell].mean() >= 0.975
    assert lax_back[~shell].mean() < strict_back[~shell].mean() < 0.6
    assert any("of good shrimp are sent back" in verdict.reason for verdict in strict)


def classifier_with(shell, peeled=(-9.0,)):
    classifier = Classifier.from_state(trained().state["judges"][0])
    return replace(classifier, held_out_shell=shell, held_out_peeled=np.array(peeled))


def test_the_held_out_strokes_always_bear_the_catch_share_out():
    overconfident = np.arange(-50.0, 2000, 10)
    assert np.mean(overconfident >= classifier_with(overconfident).pass_limit(0.99)) >= 0.99


def test_the_limit_keeps_the_share_and_one_wrong_label_does_not_move_it_far():
    rng, limits = np.random.default_rng(0), []
    for _ in range(200):
        # Log-odds with a variance of twice their mean are calibrated.
        shell, peeled = rng.normal(((8,), (-8,)), 4, (2, 170))
        shell[0] = -12
        limits.append(classifier_with(shell, peeled).pass_limit(0.99))
    assert stats.norm.sf(limits, 8, 4).mean() >= 0.99
    assert stats.norm.sf(limits, -8, 4).mean() < 0.15


@pytest.mark.parametrize("count", [3, 12, 60])
def test_with_few_strokes_the_limit_keeps_the_share_on_average_and_in_most_training_sets(count):
    rng = np.random.default_rng(0)
    classifier = classifier_with(np.zeros(count))
    drawn = rng.normal(0, 1, (4000, count))
    missed = stats.norm.cdf([replace(classifier, held_out_shell=s).pass_limit(0.99) for s in drawn])
    assert 0.003 < missed.mean() < 0.012
    assert np.mean(missed < 0.01) > 0.78


def test_a_limit_from_few_strokes_says_so():
    verdicts, _ = inspect_all(trained(count=60), 60)
    assert any("train on 99 or more" in verdict.reason for verdict in verdicts)


@pytest.mark.parametrize(
    ("change", "facts"),
    [
        pytest.param(lambda x: np.pad(x, ((901, 333), (0, 0)), "edge"), {}, id="later"),
        pytest.param(lambda x: x[100:], {}, id="sooner"),
        pytest.param(lambda x: x + 1e6 + 80 * TIME_S, {}, id="offset and drift"),
        pytest.param(lambda x: x + 40 * np.sin(100.2 * np.pi * TIME_S), {}, id="50 Hz"),
        pytest.param(
            lambda x: x + 30 * np.sin(120 * np.pi * TIME_S) + 6 * np.sin(360 * np.pi * TIME_S),
            {},
            id="60 Hz and its third harmonic",
        ),
        pytest.param(
            lambda x: signal.resample_poly(x, 2, 1, padtype="line"), {"rate_hz": 2600}, id="faster"
        ),
        pytest.param(
            lambda x: signal.resample_poly(x, 1, 2, padtype="line"), {"rate_hz": 650}, id="slower"
        ),
        pytest.param(np.fliplr, {"channel_names": ["hardness", "texture"]}, id="swapped"),
    ],
)
def test_the_rig_does_not_change_the_answer(change, facts):
    plain, _ = inspect_all(trained(), 80)
    verdicts, _ = inspect_all(trained(), 80, change, **facts)
    assert np.mean(column(verdicts, "shell") == column(plain, "shell")) >= 0.95
    assert np.mean(["unlike" in verdict.reason for verdict in verdicts]) <= 0.05


def slowed(stroke):
    """At half the speed, less the hum, which a slower belt would leave at 50 Hz."""
    notched = signal.filtfilt(*signal.iirnotch(50, 10, 1300), stroke, axis=0, method="gust")
    return signal.resample_poly(notched, 2, 1, padtype="line")


def test_a_stroke_is_stretched_to_the_models_belt_speed():
    plain, verdicts = [], []
    for each in specimens(400, 1)[:80]:
        half_mm_s = each.piece.facts["belt_mm_s"] / 2
        slow = changed(each.piece, slowed, belt_mm_s=half_mm_s)
        plain.append(trained().inspect(each.piece).values["shell"])
        verdicts.append(trained().inspect(slow).values.get("shell"))
    assert np.mean(np.equal(plain, verdicts)) >= 0.9


@pytest.mark.parametrize(
    ("change", "facts", "status", "reason"),
    [
        (lambda x: 10 * x, {}, Status.UNSURE, "level"),
        (lambda x: 30 * NOISE, {}, Status.UNSURE, "unlike"),
        (lambda x: np.column_stack([x[:, 0], NOISE[:, 0]]), {}, Status.UNSURE, "hardness is 0.0"),
        (lambda x: np.vstack([x, x[::-1]]), {}, Status.UNSURE, "more than one contact"),
        (lambda x: x[::20], {"rate_hz": 65}, Status.UNSURE, "Sample faster"),
        (
            lambda x: 500 + NOISE + 5 * np.sin(100 * np.pi * TIME_S),
            {},
            Status.INVALID,
            "No contact",
        ),
    ],
)
def test_a_strange_stroke_never_passes(change, facts, status, reason):
    for verdict in inspect_all(trained(), 10, change, **facts)[0]:
        assert verdict.status is status
        assert reason in verdict.reason


@pytest.mark.parametrize("gap_mm", [10, 25])
def test_a_pair_of_small_shrimp_in_one_recording_does_not_pass(gap_mm):
    rng, passed = np.random.default_rng(gap_mm), 0
    for _ in range(40):
        front, back = (simulator.draw_body(rng, simulator.SPECIES[4]) for _ in range(2))
        force = simulator.stroke_force(front, 60, 200, 2500)
        force += simulator.stroke_force(back, 60 + front.length_mm + gap_mm, 200, 2500)
        stroke = simulator.Rig.draw(rng).record(rng, force, 0)
        verdict = trained().inspect(Piece({"stroke": stroke}, {"rate_hz": 1300, "belt_mm_s": 200}))
        passed += verdict.status is Status.OK and not verdict.values["shell"]
    assert passed == 0


def test_a_contact_clearly_longer_than_any_in_training_is_unsure():
    rng = np.random.default_rng(0)
    giant = replace(simulator.SPECIES[1], length_mm=(225, 230))
    force = simulator.stroke_force(simulator.draw_body(rng, giant), 60, 200, 2500)
    stroke = simulator.Rig.draw(rng).record(rng, force, 0)
    verdict = trained().inspect(Piece({"stroke": stroke}, {"rate_hz": 1300, "belt_mm_s": 200}))
    assert verdict.status is Status.UNSURE
    assert "longer than any" in verdict.reason


def knock(rng, count, hard):
    """A ring of any force and arrival, a tenth higher in pitch on the hard material."""
    since = np.maximum(0, np.arange(count) - count * rng.uniform(0.1, 0.4))
    pitch = (0.77 if hard else 0.7) * rng.lognormal(0, 0.01)
    ring = rng.lognormal(0, 0.5) * np.sin(pitch * since) * np.exp(-since / min(count / 6, 15))
    return Piece({"stroke": (ring + rng.normal(0, 0.01, count))[:, None]}, {"rate_hz": 2000})


@pytest.mark.parametrize("count", [50, 120, 300, 2000])
def test_sixty_short_knocks_are_enough_to_learn_from(count):
    rng, hard = np.random.default_rng(count), [True, False] * 30
    model = fit(SHRIMP, [example(knock(rng, count, h), h) for h in hard], "default", {}, 0)
    verdicts = [model.inspect(knock(rng, count, h)) for h in hard]
    assert np.mean(column(verdicts, "shell") == hard) >= 0.95
    assert np.mean([verdict.status is Status.OK for verdict in verdicts]) >= 0.85


def test_a_shift_or_a_glitch_leaves_real_answers_alone(shared):
    real = from_sheet(SHRIMP, shared / "touch" / "slides" / "hard.csv")
    model, pieces = fit(SHRIMP, real[::10], "default", {}, 0), [e.load() for e in real[5::20]]
    plain = column([model.inspect(piece) for piece in pieces], "shell")
    at = np.arange(2500)[:, None] - 900
    for change in (
        lambda x: np.roll(x, 700, axis=0),
        lambda x: x + (at > 0) * np.ptp(x, axis=0),
        lambda x: x + (at == 0) * np.ptp(x, axis=0),
    ):
        verdicts = [model.inspect(changed(piece, change)) for piece in pieces]
        assert np.mean(column(verdicts, "shell") == plain) >= 0.94


def test_says_and_draws_where_a_patch_of_shell_was_felt():
    rng, hits = np.random.default_rng(2), []
    while len(hits) < 30:
        body = simulator.draw_body(rng)
        if body.shell_mm and np.ptp(body.shell_mm) < 20:
            force = simulator.stroke_force(body, 50, 200, 2500)
            stroke = simulator.Rig.draw(rng).record(rng, force, 0)
            verdict = trained().inspect(Piece({"stroke": stroke}, {"rate_hz": 1300}))
            spans_mm = [200 * np.array(span) - 50 for span in verdict.values["shell_spans_s"]]
            front_mm, back_mm = body.shell_mm
            near = [front_mm - 15 < start and end < back_mm + 15 for start, end in spans_mm]
            hits.append(bool(near) and all(near))
            assert [mark.kind for mark in verdict.panels[0].marks].count("span") == len(spans_mm)
    assert np.mean(hits) >= 0.7


def test_a_worn_whisker_shows_in_the_watched_values():
    rng = np.random.default_rng(0)
    worn = [trained().inspect(simulator.simulate(rng, drift=0.7).piece) for _ in range(40)]
    sound, _ = inspect_all(trained(), 40)
    for name in ("contact_level", "noise_floor"):
        assert name in SHRIMP.watched
        assert stats.mannwhitneyu(column(worn, name), column(sound, name)).pvalue < 1e-3


def test_deciding_imports_nothing_heavy(tmp_path):
    trained().save(tmp_path / "m")
    np.save(tmp_path / "s.npy", specimens(60, 0)[0].piece.arrays["stroke"])
    script = (
        "import sys, catchline\n"
        "piece = catchline.read('shrimp', file='s.npy', rate_hz=1300)\n"
        "assert 'shell' in catchline.load('m').inspect(piece).values\n"
        "assert not {'scipy.stats', 'sklearn', 'pywt'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    ("task", "stride", "accuracy"),
    [("slides/hard", 5, 0.78), ("pvdf/forged", 1, 0.93), ("holds/hard", 1, 0.85)],
)
def test_real_touch(shared, task, stride, accuracy):
    real = from_sheet(SHRIMP, shared / "touch" / f"{task}.csv")[::stride]
    trial = cross_validate(SHRIMP, real, cross_validation(SHRIMP, real, 5, 0), "default", {}, 0)
    assert trial.scores["labels"]["shell"]["measures"]["balanced_accuracy"]["value"] >= accuracy
    assert trial.scores["status"]["invalid"]["value"] == 0
