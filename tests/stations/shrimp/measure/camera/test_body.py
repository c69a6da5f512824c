import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catchline.core.errors import InputError
from catchline.stations.shrimp.measure.camera.body import find_body
from catchline.stations.shrimp.measure.camera.outline import find_shrimp
from catchline.stations.shrimp.simulator.photo import MM_PER_PX
from catchline.vision.images import to_grey
from tests.stations.shrimp.photos import photo_of, turned


@pytest.mark.parametrize("grey", [False, True])
@pytest.mark.parametrize("belt", [(20, 20, 20), (38, 72, 128), (40, 130, 80), (245, 245, 245)])
def test_length_follows_the_curve_on_any_belt(belt, grey):
    for seed in range(4):
        photo = photo_of(seed, belt_rgb=belt)
        body = find_body(to_grey(photo) if grey else photo)
        assert body.length_px * MM_PER_PX == pytest.approx(90, rel=0.04)
        assert body.widths_px[15] > 1.3 * body.widths_px[-15]


@pytest.mark.parametrize(("degrees", "zoom"), [(30, 1), (135, 0.7), (250, 1.5)])
def test_pose_and_scale_change_neither_size_nor_surface(degrees, zoom):
    photo = photo_of(1, (30, 45))
    body, other = find_body(photo), find_body(turned(photo[:, ::-1].copy(), degrees, zoom))
    assert other.length_px / zoom == pytest.approx(body.length_px, rel=0.02)
    assert other.area_px / zoom**2 == pytest.approx(body.area_px, rel=0.03)
    assert np.abs(other.surface.astype(int) - body.surface).mean() < 4


def test_a_rail_beside_the_belt_is_no_object():
    photo = photo_of(2)
    railed = photo.copy()
    railed[:25] = np.random.default_rng(0).integers(170, 180, (25, 640, 1))
    assert find_shrimp(railed).box_px == pytest.approx(find_shrimp(photo).box_px, abs=3)


def _cut_off():
    photo = photo_of(3)
    left, _, right, _ = find_shrimp(photo).box_px
    return photo[:, round((left + right) / 2) :]


@pytest.mark.parametrize(
    ("make", "code"),
    [
        (lambda: photo_of(3)[:50, :100], "no_shrimp_in_photo"),
        (lambda: np.zeros((300, 400), np.uint8), "no_shrimp_in_photo"),
        (
            lambda: np.random.default_rng(0).integers(0, 255, (300, 400, 3), np.uint8),
            "no_shrimp_in_photo",
        ),
        (lambda: np.hstack([photo_of(3), photo_of(4)]), "several_shrimp_in_photo"),
        (_cut_off, "shrimp_cut_off"),
        (
            lambda: cv2.circle(np.zeros((300, 400), np.uint8), (200, 150), 60, 200, -1),
            "not_a_shrimp_body",
        ),
        (lambda: photo_of(3)[::4, ::4], "shrimp_too_few_pixels"),
        (lambda: photo_of(3)[:5], "shrimp_photo_too_small"),
    ],
)
def test_refusals_name_their_cause(make, code):
    with pytest.raises(InputError) as refusal:
        find_body(make())
    assert refusal.value.reasons[0].code == code


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.integers(0, 200), st.integers(0, 150)), min_size=2, max_size=6),
    st.integers(1, 40),
)
def test_any_scribble_is_measured_or_refused(corners, thickness):
    photo = cv2.polylines(
        np.full((150, 200), 40, np.uint8), [np.array(corners)], False, 220, thickness
    )
    try:
        body = find_body(photo)
    except InputError:
        return
    assert np.isfinite(body.places_px).all()
    assert (body.widths_px > 0).all()
