import cv2
import numpy as np
import pytest

from benchmarks.crab_shell import grey, score_backs, turned
from catchline.core.errors import InputError
from catchline.formats.images import read_image
from catchline.stations.crab.shell import measure_shell
from catchline.stations.crab.shell.geometry import Pose, mapped
from catchline.stations.crab.shell.pyramid import Pyramid
from catchline.stations.crab.shell.surface import blur_px, shell_rgb
from catchline.stations.crab.simulator import simulate


@pytest.fixture(scope="module")
def crabs():
    rng = np.random.default_rng(11)
    return [simulate(rng) for _ in range(30)]


@pytest.fixture(scope="module")
def back(crabs):
    return crabs[0].piece.arrays["back"]


def test_rig_photos_are_measured_to_half_a_millimetre(crabs):
    shells = [measure_shell(crab.piece.arrays["back"]) for crab in crabs]
    scale = crabs[0].piece.facts["mm_per_px"]
    found = scale * np.array([(shell.length_px, shell.width_px) for shell in shells])
    stated = scale * np.array([(shell.length_error_px, shell.width_error_px) for shell in shells])
    truth = [(c.labels["carapace_length_mm"], c.labels["carapace_width_mm"]) for c in crabs]
    errors = np.abs(found - truth)
    assert errors[:, 0].mean() < 0.5
    assert errors[:, 1].mean() < 2
    covered = errors < 2 * stated
    assert covered[:, 0].mean() >= 0.9
    assert covered.mean() >= 0.8
    assert np.median(stated[:, 0]) < 1
    assert sum(bool(shell.doubts) for shell in shells) <= 1


def test_outline_axes_and_area_agree(back):
    shell = measure_shell(back)
    outline = shell.outline.astype(np.float32)
    assert cv2.contourArea(outline) == pytest.approx(shell.area_px, rel=0.03)
    for point in (*shell.length_axis, *shell.width_axis):
        assert abs(cv2.pointPolygonTest(outline, tuple(point), True)) < 0.04 * shell.length_px


@pytest.mark.parametrize(
    ("change", "scale"),
    [
        pytest.param(grey, 1, id="grey"),
        pytest.param(lambda image: turned(image, 37), 1, id="turned"),
        pytest.param(np.rot90, 1, id="quarter turn"),
        pytest.param(lambda image: image[:, ::-1], 1, id="mirrored"),
        pytest.param(lambda image: image // 3, 1, id="dim"),
        pytest.param(lambda image: image[::3, ::3], 1 / 3, id="small"),
        pytest.param(
            lambda image: np.pad(image, ((1400, 1400), (1900, 1900), (0, 0)), constant_values=200),
            1,
            id="far away",
        ),
    ],
)
def test_the_length_does_not_depend_on_the_view(back, change, scale):
    shell = measure_shell(change(back))
    assert shell.length_px == pytest.approx(scale * measure_shell(back).length_px, rel=0.02)
    assert not shell.doubts


def test_a_grey_photo_has_no_colour(back):
    coloured, plain = measure_shell(back), measure_shell(grey(back))
    assert plain.rgb is None
    assert coloured.rgb[1] > coloured.rgb[2]
    assert plain.grey == pytest.approx(coloured.grey, abs=2)
    assert plain.background_grey == pytest.approx(205, abs=20)


@pytest.mark.parametrize("level", [0, 128, 255])
@pytest.mark.parametrize("shape", [(1, 1), (480, 640), (480, 640, 3)])
def test_an_empty_frame_is_refused(shape, level):
    with pytest.raises(InputError, match="empty frame"):
        measure_shell(np.full(shape, level, np.uint8))


def test_frames_without_a_crab_are_refused():
    rng = np.random.default_rng(0)
    belt = np.full((480, 640), 200, np.uint8)
    frames = [
        *(rng.integers(0, 256, shape, np.uint8) for shape in ((480, 640, 3), (2, 3), (1, 4000))),
        np.tile(np.linspace(40, 220, 640).astype(np.uint8), (480, 1)),
        cv2.circle(belt.copy(), (320, 240), 90, 60, -1),
        cv2.ellipse(belt.copy(), (320, 240), (130, 85), 20, 0, 360, 60, -1),
        cv2.rectangle(belt.copy(), (220, 160), (420, 320), 60, -1),
    ]
    for frame in frames:
        with pytest.raises(InputError, match="No crab"):
            measure_shell(frame)


def test_two_crabs_are_refused(crabs):
    with pytest.raises(InputError, match="two crabs"):
        measure_shell(np.hstack([crab.piece.arrays["back"] for crab in crabs[:2]]))


@pytest.mark.parametrize("lost", [0.05, 0.15, 0.3])
def test_a_cut_off_shell_is_refused(crabs, lost):
    for crab in crabs[:4]:
        back = crab.piece.arrays["back"]
        x = measure_shell(back).outline[:, 0]
        with pytest.raises(InputError, match="cut off"):
            measure_shell(back[:, : int(x.max() - lost * np.ptp(x))])


def test_cut_off_legs_do_no_harm(back):
    whole = measure_shell(back)
    left, top = (whole.outline.min(axis=0) - 0.2 * whole.length_px).astype(int)
    right, bottom = (whole.outline.max(axis=0) + 0.2 * whole.length_px).astype(int)
    close = measure_shell(back[top:bottom, left:right])
    assert close.length_px == pytest.approx(whole.length_px, rel=0.03)


def test_a_belly_is_doubted(crabs):
    for crab in crabs[:8]:
        assert "belly" in measure_shell(crab.piece.arrays["belly"]).doubts[0]


@pytest.mark.parametrize("smear_px", [(21, 21), (41, 1)], ids=["focus", "motion"])
def test_a_blurred_photo_is_doubted_and_still_measured(back, smear_px):
    shell = measure_shell(cv2.blur(back, smear_px))
    assert any("blurred" in doubt for doubt in shell.doubts)
    assert shell.length_px == pytest.approx(measure_shell(back).length_px, rel=0.1)


@pytest.mark.parametrize("sigma_px", [1.5, 3])
def test_blur_is_the_width_of_the_edges(sigma_px):
    disc = cv2.circle(np.full((200, 200, 3), 220, np.uint8), (100, 100), 60, (30, 30, 30), -1)
    found = blur_px(cv2.GaussianBlur(disc, (0, 0), sigma_px), np.ones((200, 200), bool))
    assert found == pytest.approx(sigma_px, rel=0.25)


def test_glare_and_string_are_left_out_of_the_colour():
    view = np.random.default_rng(0).normal((80, 70, 40), 4, (100, 100, 3)).astype(np.uint8)
    view[:15], view[15:25], view[90:] = 255, 170, 5
    assert shell_rgb(view, np.ones((100, 100), bool)) == pytest.approx((80, 70, 40), abs=1.5)


@pytest.mark.parametrize("size_px", [60, 250, 700])
def test_a_view_keeps_positions(size_px):
    image = cv2.circle(np.zeros((2401, 2399), np.uint8), (1210, 1190), size_px // 8, 255, -1)
    affine = Pose(np.array([1200.0, 1200.0]), size_px, 0.7).from_crop()
    moments = cv2.moments(Pyramid(image).view(affine, (128, 96))[..., 0])
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    assert mapped(affine, centre) == pytest.approx((1210, 1190), abs=0.3)


@pytest.mark.parametrize(
    "change",
    [lambda image: image, lambda image: turned(image, 125), lambda image: grey(turned(image, 290))],
    ids=["as given", "turned", "turned and grey"],
)
@pytest.mark.usefixtures("shared")
def test_real_backs(change):
    length_error, _, ok, far_off = (figure.value for figure in score_backs("", change, 1))
    assert length_error < 5
    assert ok >= 80
    assert far_off <= 1


@pytest.mark.parametrize("number", [11, 33, 42, 48, 49, 60])
def test_the_real_bellies_most_like_backs_are_doubted(shared, number):
    photo = read_image(shared / "crab" / "bellies" / "photos" / f"{number:03d}.jpg")
    assert measure_shell(photo).doubts


def test_the_real_belly_and_the_real_pair(shared):
    photos = shared / "crab" / "backs" / "photos"
    assert "belly" in measure_shell(read_image(photos / "belly_of_00.jpeg")).doubts[0]
    with pytest.raises(InputError, match="two crabs"):
        measure_shell(read_image(photos / "two_crabs.jpg"))
