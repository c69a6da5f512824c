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
from catchline.stations.shrimp import SHRIMP, simulator
from catchline.stations.shrimp.judge import Judge
from tests.stations.shrimp.strokes import changed, specimens, trained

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


def judge_with(held_out_shell):
    return replace(Judge(**trained().state["judges"][0]), held_out_shell=held_out_shell)


def test_with_enough_strokes_the_limit_is_an_order_statistic():
    assert judge_with(np.arange(-5.0, 194)).pass_limit(0.99) == -4


def test_with_few_strokes_the_limit_is_the_normal_prediction_bound_and_says_so():
    seen = np.linspace(-1, 5, 12)
    expected = seen.mean() - stats.t.ppf(0.99, 11) * seen.std(ddof=1) * (1 + 1 / 12) ** 0.5
    assert judge_with(seen).pass_limit(0.99) == pytest.approx(expected, rel=0.01)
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


def test_a_stroke_is_stretched_to_the_models_belt_speed():
    plain, verdicts = [], []
    for each in specimens(400, 1)[:80]:
        half_mm_s = each.piece.facts["belt_mm_s"] / 2
        slow = changed(
            each.piece, lambda x: signal.resample_poly(x, 2, 1, padtype="line"), belt_mm_s=half_mm_s
        )
        plain.append(trained().inspect(each.piece).values["shell"])
        verdicts.append(trained().inspect(slow).values.get("shell"))
    assert np.mean(np.equal(plain, verdicts)) >= 0.9


@pytest.mark.parametrize(
    ("change", "facts", "status", "reason"),
    [
        (lambda x: 10 * x, {}, Status.UNSURE, "unlike"),
        (lambda x: 30 * NOISE, {}, Status.UNSURE, "unlike"),
        (lambda x: np.column_stack([x[:, 0], NOISE[:, 0]]), {}, Status.UNSURE, "unlike"),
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
    for name in SHRIMP.watched:
        assert stats.mannwhitneyu(column(worn, name), column(sound, name)).pvalue < 1e-3


def test_deciding_imports_nothing_heavy(tmp_path):
    trained().save(tmp_path / "m")
    np.save(tmp_path / "s.npy", specimens(60, 0)[0].piece.arrays["stroke"])
    script = (
        "import sys, catchline\n"
        "piece = catchline.read('shrimp', file='s.npy', rate_hz=1300)\n"
        "assert 'shell' in catchline.load('m').inspect(piece).values\n"
        "assert not {'scipy', 'sklearn', 'pywt'} & set(sys.modules)"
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
