import numpy as np
import pytest

from catchline.stations.crab.simulator import GRADE_LIMITS, simulate
from catchline.stations.crab.simulator.appearance import draw_appearance
from catchline.stations.crab.simulator.body import draw_body
from catchline.stations.crab.simulator.canvas import Canvas
from catchline.stations.crab.simulator.carapace import FAMILIES, draw_carapace
from catchline.stations.crab.simulator.painting import paint

SMALL = (200, 136)


def test_a_crab_has_two_photos_a_weight_and_a_scale():
    piece = simulate(np.random.default_rng(0)).piece
    for name in ("back", "belly"):
        assert piece.arrays[name].shape == (1088, 1600, 3)
        assert piece.arrays[name].dtype == np.uint8
    assert set(piece.facts) == {"weight_g", "mm_per_px"}


def test_the_same_seed_gives_the_same_crab():
    first, second = (simulate(np.random.default_rng(3), size_px=SMALL) for _ in range(2))
    assert first.labels == second.labels
    assert np.array_equal(first.piece.arrays["belly"], second.piece.arrays["belly"])


def test_drift_dims_the_lamp():
    bright, dim = (
        simulate(np.random.default_rng(3), drift=drift, size_px=SMALL).piece.arrays["back"].mean()
        for drift in (0, 1)
    )
    assert dim < 0.6 * bright


def test_a_lot_has_the_contest_crabs_fatness_and_every_grade():
    rng = np.random.default_rng(1)
    lot = [simulate(rng, size_px=SMALL) for _ in range(120)]
    for sex, usual in (("female", 62.9), ("male", 75.9)):
        fatness = [
            1e5 * crab.piece.facts["weight_g"] / crab.labels["carapace_length_mm"] ** 3
            for crab in lot
            if crab.labels["sex"] == sex
        ]
        assert np.mean(fatness) == pytest.approx(usual, abs=2)
    by_share = sorted((crab.labels for crab in lot), key=lambda labels: -labels["edible_share"])
    grades = [labels["grade"] for labels in by_share]
    assert grades == sorted(grades)
    assert set(grades) == set(GRADE_LIMITS)


def test_a_female_apron_is_the_wider():
    rng = np.random.default_rng(2)
    female, male = (
        [
            draw_body(rng, FAMILIES["mitten"], female=female, tied=False).apron[:, 0].max()
            for _ in range(20)
        ]
        for female in (True, False)
    )
    assert min(female) > max(male)


def test_the_painted_shell_is_as_long_as_its_label():
    outline = draw_carapace(np.random.default_rng(4), FAMILIES["mitten"]).outline
    _, inside = Canvas(outline, 160).stencil(outline)
    assert inside[:, inside.shape[1] // 2].sum() == pytest.approx(160, abs=0.4)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("belly", [False, True])
def test_every_family_paints(family, belly):
    rng = np.random.default_rng(5)
    body = draw_body(rng, FAMILIES[family], female=True, tied=belly)
    sprite = paint(rng, body, draw_appearance(rng), 60, belly=belly)
    column, row = sprite.origin_px.astype(int)
    assert np.isfinite(sprite.rgba).all()
    assert sprite.rgba[row, column, 3] == pytest.approx(1)
    assert sprite.rgba[0, 0, 3] == 0
