import numpy as np
import pytest

from benchmarks._fish_scans import BELT_HEAD_MM, CHANGES, belt_scan, real_scans
from benchmarks.fish import landmark_errors
from catchline.core.model import Model
from catchline.core.piece import Piece
from catchline.stations.fish import FISH
from catchline.stations.fish.measure.isolate import isolate
from catchline.stations.fish.measure.scan.cloud import level_cloud


@pytest.fixture(scope="module")
def scans(shared):
    return real_scans(shared)


def outcomes(scans):
    verdicts = [Model(FISH).inspect(piece) for piece, _ in scans]
    errors_mm = [v.values["head_mm"] - head for v, (_, head) in zip(verdicts, scans, strict=True)]
    return np.abs(errors_mm), np.array([verdict.status == "ok" for verdict in verdicts])


def test_six_fish_with_no_model(scans):
    errors_mm, ok = outcomes(scans)
    assert errors_mm.mean() < 2
    assert errors_mm.max() < 5
    assert ok.all()


@pytest.mark.parametrize(
    ("change", "least_ok"),
    [
        ("rotated", 5),
        ("mirrored", 5),
        ("thinned to a half", 3),
        ("thinned to a quarter", 2),
        ("with 0.15 mm noise", 3),
    ],
)
def test_the_answer_holds(scans, change, least_ok):
    rng = np.random.default_rng(0)
    errors_mm, ok = outcomes([(CHANGES[change](piece, rng), head) for piece, head in scans])
    assert errors_mm.mean() < 2.5
    assert errors_mm[ok].max() < 5
    assert ok.sum() >= least_ok


def test_a_floor_below_the_table_is_not_the_belt(scans):
    rng = np.random.default_rng(0)
    piece, head_mm = scans[1]
    floor = np.column_stack([rng.uniform(-200, 700, (6000, 2)), np.full(6000, -900)])
    errors_mm, ok = outcomes(
        [(Piece({"points": np.vstack([piece.arrays["points"], floor])}), head_mm)]
    )
    assert ok[0]
    assert errors_mm[0] < 2


def without_table(piece):
    points = piece.arrays["points"]
    (scene,) = level_cloud(points, None, {})
    laid = (points - scene.to_scan[:, 3]) @ scene.to_scan[:, :3]
    rows = np.array_split(laid, len(laid) // 10_000)
    fish_mm = np.concatenate([isolate(scene).at(*row.T[:2, None])[0] for row in rows])
    return Piece({"points": points[fish_mm > 0]})


def test_fish_cut_out_from_their_tables(scans):
    errors_mm, ok = outcomes([(without_table(piece), head) for piece, head in scans[:5]])
    # The third has two weak arcs 7 mm apart, and may be doubted.
    assert ok[[0, 1, 3, 4]].all()
    assert errors_mm.max() < 5


def test_the_belt_scan(shared):
    errors_mm, ok = outcomes([(belt_scan(shared), BELT_HEAD_MM)])
    assert ok[0]
    assert errors_mm[0] < 2


@pytest.mark.parametrize("name", ["bluegill", "arctic_cod"])
@pytest.mark.usefixtures("shared")
def test_the_outline_says_more_than_the_length(name):
    by_shape_mm, by_ratio_mm = landmark_errors(name)
    assert by_shape_mm < 0.9 * by_ratio_mm
