import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import catchline
from benchmarks._fish_scans import real_outlines
from catchline.core.model import Model
from catchline.core.piece import Piece
from catchline.stations.fish import FISH, limits
from catchline.stations.fish.measure import checks
from catchline.stations.fish.measure.isolate import isolate
from catchline.stations.fish.measure.scan.profiles import level_profiles
from catchline.stations.fish.measure.sections import cross_sections
from catchline.stations.fish.methods.shape import HeadPrior, ShapeModel
from catchline.stations.fish.simulator.anatomy import SPECIES, Fish
from tests.stations.fish.scenes import (
    RELEASED_MODEL,
    TROUT,
    heights,
    inspect,
    piece_of,
    row_at,
    scanned,
)

CARP = Fish(SPECIES["carp"], np.random.default_rng(0))


def box():
    height_mm = 0 * heights()
    height_mm[100:500, 200:300] = 30
    return height_mm


INVALID = {
    "empty belt": (lambda: 0 * heights(), "No fish"),
    "box": (box, "No single fish"),
    "apart": (lambda: heights(across_mm=80) + heights(across_mm=220), "Two fish lie"),
    "deep fish apart": (lambda: heights(140, fish=CARP) + heights(410, fish=CARP), "Two fish lie"),
    "side by side": (lambda: np.maximum(heights(), heights(210, 200)), "touching"),
    "nose to tail": (lambda: np.maximum(heights(), heights(390)), "touching"),
    "crossed": (lambda: np.maximum(heights(), heights(yaw_rad=1.0)), "touching"),
    "stacked": (lambda: heights() + heights(215, 168), "Two fish"),
    "no snout": (lambda: heights()[row_at(10) :], "cut off"),
    "no tail": (lambda: heights()[: row_at(0.93 * TROUT.length_mm)], "cut off"),
    "no back": (lambda: heights()[:, :270], "cut off"),
}


@pytest.mark.parametrize("case", INVALID)
def test_invalid(case):
    make, words = INVALID[case]
    verdict = inspect(scanned(make()))
    assert verdict.status == "invalid"
    assert words in verdict.reason


def test_a_fish_can_be_cut_off_where_no_belt_shows():
    profiles = np.where(heights() > 0, scanned(heights()), np.nan)
    assert "cut off" in inspect(profiles[row_at(15) :]).reason


def without(rows, columns=slice(200, 300)):
    profiles = scanned(heights())
    profiles[rows, columns] = np.nan
    return profiles


UNSURE = {
    "upright": (lambda: scanned(1.8 * heights()[:, ::2]), "not lying on its side"),
    "stacked in line": (lambda: scanned(1.9 * heights()), "may lie on another"),
    "glare": (lambda: without(slice(row_at(25), row_at(75)), slice(225, 275)), "missing"),
    "hidden edge": (lambda: without(slice(row_at(46), row_at(54))), "missing"),
    "hidden snout": (lambda: without(slice(row_at(-9), row_at(14))), "missing at the snout"),
}


@pytest.mark.parametrize("case", UNSURE)
def test_unsure_keeps_its_best_guess(case):
    make, words = UNSURE[case]
    verdict = inspect(make())
    assert verdict.status == "unsure"
    assert words in verdict.reason
    assert verdict.values.keys() == inspect(scanned(heights())).values.keys()
    assert [panel.name for panel in verdict.panels] == ["belt", "fish"]


def test_a_ledge_tells_two_thin_fish_from_one_plump_one():
    upper, lower = (Fish(SPECIES["bream"], np.random.default_rng(seed)) for seed in (1, 2))
    verdict = inspect(scanned(heights(fish=lower) + heights(203, 153, fish=upper)))
    assert verdict.status == "unsure"
    assert "may lie on another" in verdict.reason
    assert inspect(scanned(2 * heights(fish=lower))).status == "ok"


@pytest.mark.parametrize("look_alike", [False, True])
def test_a_preopercle_does_not_pass_for_an_edge_that_is_invisible(look_alike, monkeypatch):
    """Nor under a model of a species with the same outline and a shorter head."""
    perch = Fish(SPECIES["perch"], np.random.default_rng(0))
    perch._preopercle = (0.74, 0.3)
    assert inspect(scanned(heights(fish=perch))).status == "ok"
    perch._groove_mm = perch._shoulder_mm = 0.0
    monkeypatch.setattr(ShapeModel, "prior", lambda *_: HeadPrior(0.75 * perch.head_mm, 0.05))
    model = catchline.load(RELEASED_MODEL) if look_alike else Model(FISH)
    assert model.inspect(piece_of(scanned(heights(fish=perch)))).status == "unsure"


def test_a_fishs_outline_with_a_crease_and_no_head_is_not_cut(monkeypatch):
    monkeypatch.setattr(Fish, "_relief_mm", lambda self, along, *_: -np.exp(-((along - 55) ** 2)))
    assert inspect(scanned(heights())).status != "ok"


def test_a_fish_that_slid_under_the_laser_is_unsure():
    height_mm = heights()
    height_mm[row_at(60) :] = np.roll(height_mm[row_at(60) :], 25, axis=1)
    assert "fish_odd_outline" in [reason.code for reason in inspect(scanned(height_mm)).reasons]


def test_real_outlines_of_many_species_are_a_fishs(shared):
    pieces = real_outlines(shared)
    assert len(pieces) == 21
    for species, piece in pieces.items():
        scan = level_profiles(piece.arrays["profiles"], piece.facts)
        height_map = isolate(scan)
        sections, tip_mm, axes = cross_sections(height_map)
        checks.check_shape(scan, height_map, sections, ())
        checks.check_sections(height_map, sections, tip_mm, axes)
        for name, value in checks.proportions(sections).items():
            least, most = limits.PROPORTIONS[name]
            assert 1.2 * least < value < most / 1.2, (species, name)


@pytest.mark.parametrize("units_per_mm", [0.001, 0.1, 100, 1000])
def test_heights_in_another_unit_are_named(units_per_mm):
    verdict = inspect(units_per_mm * scanned(heights()))
    assert verdict.status == "invalid"
    assert "heights" in verdict.reason


def test_a_coarse_scan_is_unsure():
    verdict = Model(FISH).inspect(piece_of(scanned(heights())[::5, ::5], 3.0))
    assert verdict.status == "unsure"
    assert "3.0 mm apart" in verdict.reason


@pytest.mark.parametrize(
    ("piece", "words"),
    [
        (Piece({"profiles": np.ones((99, 99))}, {"step_mm": 1}), "pitch_mm must be given"),
        (piece_of(np.ones((99, 99)), 0.0005), "millimetres"),
        (piece_of(np.ones((1, 640))), "at least 16 profiles"),
        (piece_of(np.zeros((99, 99))), "scan is empty"),
        (Piece({"points": np.ones((5, 3))}), "5 points"),
        (Piece(), "No scan"),
    ],
)
def test_bad_input_names_its_cause(piece, words):
    verdict = Model(FISH).inspect(piece)
    assert verdict.status == "invalid"
    assert words in verdict.reason


@given(
    seed=st.integers(0, 10**6),
    size_mm=st.sampled_from([0.0, 0.1, 5.0, 80.0, 5000.0]),
    cell_mm=st.sampled_from([0.3, 1.0, 4.0, 40.0]),
    blocks=st.sampled_from([1, 4, 20]),
    as_cloud=st.booleans(),
)
def test_rubbish_is_never_ok_and_never_a_crash(seed, size_mm, cell_mm, blocks, as_cloud):
    rng = np.random.default_rng(seed)
    z = 100 + rng.normal(0, size_mm, (160 // blocks, 80 // blocks))
    z[rng.random(z.shape) < rng.random()] = rng.choice([np.nan, np.inf, 100])
    z = z.repeat(blocks, axis=0).repeat(blocks, axis=1)
    points = np.column_stack([np.indices(z.shape).reshape(2, -1).T * cell_mm, z.ravel()])
    verdict = Model(FISH).inspect(Piece({"points": points}) if as_cloud else piece_of(z, cell_mm))
    assert verdict.status != "ok"
    assert not {"internal_fault", "other"} & {reason.code for reason in verdict.reasons}
