import cv2
import numpy as np
import pytest

from scripts.shell_faults import screener_sample
from scripts.shell_grounds import draw_ground
from scripts.shell_scenes import NEITHER, draw_crab, finder_sample, tracer_sample


@pytest.fixture(scope="module")
def pools():
    rng = np.random.default_rng(0)
    return [draw_crab(rng, 0.2, 0.2) for _ in range(12)], [draw_ground(rng) for _ in range(12)]


def test_landmarks_lie_on_the_edge_of_the_mask(pools):
    rng = np.random.default_rng(1)
    samples = [tracer_sample(rng, *pools, decoys=True) for _ in range(40)]
    shares = [
        cv2.getRectSubPix(mask, (1, 1), tuple(((point - 0.5) / 2).tolist())).item()
        for _, mask, landmarks, kind in samples
        if kind != NEITHER
        for point in landmarks[:2]
    ]
    assert np.median(shares) == pytest.approx(0.55, abs=0.15)


def test_a_shells_cells_point_at_one_centre(pools):
    rng, pairs = np.random.default_rng(2), 0
    for _ in range(20):
        _, truth = finder_sample(rng, *pools, decoys=True)
        for log_size in np.unique(truth[truth[..., 0] > 0, 3]):
            cells = truth[..., 3] == log_size
            centres = 8 * np.argwhere(cells)[:, ::-1] + 32 * np.exp(log_size) * truth[cells, 1:3]
            assert np.ptp(centres, axis=0).max() < 0.01
            pairs += len(centres) > 1
    assert pairs > 10


def test_the_screeners_faults_agree_with_its_maps(pools):
    rng = np.random.default_rng(0)
    _, maps, faults = map(
        np.array, zip(*(screener_sample(rng, *pools) for _ in range(80)), strict=True)
    )
    second, cover, _ = maps.sum(axis=(2, 3)).T
    assert second[faults[:, 0] == 1].min() > 3
    assert second[faults[:, 0] == 0].max() < 0.1
    assert cover[faults[:, 1] == 1].min() > 0.2
    assert 0.2 < np.mean((faults == 0).all(axis=1)) < 0.6
