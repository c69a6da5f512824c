"""From a photo to the carapace's sizes, with their errors and any doubts."""

from dataclasses import dataclass

import cv2
import numpy as np

from catchline.core.errors import InputError
from catchline.stations.crab.shell.geometry import CROP_PX, CROP_SHELL_PX, Points, Pose, mapped
from catchline.stations.crab.shell.locating import LIKELY, SURE, locate
from catchline.stations.crab.shell.networks import Sighting, Trace, sharpen, trace
from catchline.stations.crab.shell.photo import Photo, finer
from catchline.stations.crab.shell.surface import LUMA, Mask, blur_px, shell_rgb
from catchline.vision.images import Image

# Each look at the shell: its zoom, its turn in radians, and whether it is mirrored.
LOOKS = ((1.0, 0.0, True), (0.94, 0.05, False), (1.06, -0.05, True))
# Outline, colour and blur are read from a view this much finer than the tracer's crop.
CLOSE_UP = 2
CLOSE_UP_PX = (CLOSE_UP * CROP_PX[0], CLOSE_UP * CROP_PX[1])
# A frame whose levels span less than this shows nothing.
LEAST_CONTRAST = 8
LEAST_SHELL_PX = 40
# In any one look. Low, because real bellies look less like bellies to the tracer than drawn ones.
MOST_BELLY_CHANCE = 0.06
# A sharp photo's edges are up to this wide, however few pixels the shell has.
SHARP_EDGE_PX = 1.0
# These four are shares of the shell's size.
LEAST_MARGIN = 0.02
MOST_BLUR = 0.0135
MOST_LENGTH_ERROR = 0.045
MOST_EXPECTED_ERROR = 0.032


@dataclass(frozen=True, eq=False)
class Shell:
    """Points are (x, y) in the photo's pixels. Errors are one standard deviation."""

    length_px: float
    width_px: float
    area_px: float
    length_error_px: float
    width_error_px: float
    outline: Points
    # Front then rear, and left then right.
    length_axis: Points
    width_axis: Points
    grey: float
    # None in a photo without colour.
    rgb: tuple[float, float, float] | None
    background_grey: float
    # Whole sentences. With any of them, the sizes are only best guesses.
    doubts: tuple[str, ...]


def measure_shell(image: Image) -> Shell:
    """Measures the carapace in an 8-bit grey or RGB photo of one crab's back.

    Raises InputError for an empty frame, no crab, two crabs, or a shell cut off by the frame.
    """
    stride = max(max(image.shape[:2]) // 100, 1)
    sample = np.atleast_3d(image[::stride, ::stride])
    greys = sample[..., 0] if image.ndim == 2 else sample @ LUMA
    if np.ptp(greys) < LEAST_CONTRAST:
        raise InputError(
            f"The back photo is an empty frame of grey level {greys.mean():.0f}, with no crab in "
            "it. Check the lamp, the lens cap and the trigger."
        )
    photo = Photo(image)
    crab, *others = locate(photo)
    if any(_is_second_crab(other, crab) for other in others):
        raise InputError("The back photo shows two crabs or more. Pass them one at a time.")

    pose, traces = crab.pose, []
    for zoom, turn_rad, mirror in LOOKS:
        look = Pose(pose.centre_px, pose.size_px / zoom, pose.heading_rad + turn_rad)
        traces.append(trace(photo, look, mirror=mirror))
        landmarks = np.mean([traced.landmarks for traced in traces], axis=0)
        pose = Pose.of(landmarks)
    from_close_up = finer(pose.from_crop(), CLOSE_UP)
    inside, contour = _region(traces, from_close_up)
    outline = mapped(from_close_up, contour)
    belly_chance = np.mean([traced.belly_chance for traced in traces])
    # From below, legs hide the shell's edge, so its outline proves nothing.
    margin_px = photo.margin_px(np.vstack([outline, landmarks]))
    if margin_px < LEAST_MARGIN * pose.size_px and belly_chance < SURE:
        raise InputError(
            "The shell is cut off by the edge of the back photo. Centre the crab in the frame, "
            "or check the trigger's delay."
        )

    rough_errors_px = _errors_px(traces, _sizes_px(landmarks))
    landmarks, end_errors_px = sharpen(photo, landmarks, rough_errors_px.repeat(2) / np.sqrt(2))
    sizes_px = _sizes_px(landmarks)
    errors_px = np.hypot(end_errors_px[::2], end_errors_px[1::2])
    close_up = photo.view(from_close_up, CLOSE_UP_PX)
    rgb = shell_rgb(close_up, _grown(inside, -4))
    blur = blur_px(close_up, _grown(inside, 8)) / (CLOSE_UP * CROP_SHELL_PX)
    crab_chance = np.mean([crab.chance, *(traced.crab_chance for traced in traces)])
    doubts = {
        "The back photo seems to show a belly. Turn the crab over, or swap the two photos.": (
            max(traced.belly_chance for traced in traces) > MOST_BELLY_CHANCE
        ),
        "The back photo is blurred. Check the focus, and shorten the exposure.": (
            blur > max(MOST_BLUR, SHARP_EDGE_PX / pose.size_px)
        ),
        f"The shell is only {sizes_px[0]:.0f} pixels long. Move the camera closer.": (
            pose.size_px < LEAST_SHELL_PX
        ),
        "The back photo may show a second crab. Pass them one at a time.": bool(others),
        "The shell's outline is unreliable. Uncover the shell, and use a plain ground.": (
            crab_chance < SURE
            or np.mean([traced.errors[0] for traced in traces]) > MOST_EXPECTED_ERROR
            or rough_errors_px[0] > MOST_LENGTH_ERROR * sizes_px[0]
        ),
    }
    has_colour = np.ptp(close_up[::4, ::4], axis=2).max() > 2
    return Shell(
        length_px=float(sizes_px[0]),
        width_px=float(sizes_px[1]),
        area_px=float(inside.sum() * np.linalg.det(from_close_up[:, :2])),
        length_error_px=float(errors_px[0]),
        width_error_px=float(errors_px[1]),
        outline=outline,
        length_axis=landmarks[:2],
        width_axis=landmarks[2:],
        grey=float(rgb @ LUMA),
        rgb=(float(rgb[0]), float(rgb[1]), float(rgb[2])) if has_colour else None,
        background_grey=float(np.median(np.hstack([*greys[[0, -1]], *greys.T[[0, -1]]]))),
        doubts=tuple(doubt for doubt, holds in doubts.items() if holds),
    )


def _is_second_crab(other: Sighting, first: Sighting) -> bool:
    """Something much smaller than the first crab may be its claw, so it needs more evidence."""
    return other.chance > (LIKELY if other.pose.size_px > 0.6 * first.pose.size_px else SURE)


def _sizes_px(landmarks: Points) -> Points:
    sizes: Points = np.linalg.norm(landmarks[::2] - landmarks[1::2], axis=1)
    return sizes


def _errors_px(traces: list[Trace], sizes_px: Points) -> Points:
    """What the tracer expects to miss by, and how far its looks disagree."""
    expected_px = 1.25 * sizes_px * np.mean([traced.errors for traced in traces], axis=0)
    scatter_px = np.std([_sizes_px(traced.landmarks) for traced in traces], axis=0, ddof=1)
    errors: Points = np.hypot(expected_px, scatter_px)
    return errors


def _region(traces: list[Trace], from_view: Points) -> tuple[Mask, Points]:
    """The shell in a view, by the looks' vote, and its contour."""
    to_view = np.asarray(cv2.invertAffineTransform(from_view), dtype=float)
    logits = np.zeros(CLOSE_UP_PX[::-1], np.float32)
    for traced in traces:
        affine = to_view @ np.vstack([traced.from_mask, (0, 0, 1)])
        logits += cv2.warpAffine(traced.mask, affine, CLOSE_UP_PX, borderValue=-10)
    contours, _ = cv2.findContours(
        (logits > 0).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    contour = max(contours, key=cv2.contourArea, default=None)
    if contour is None or cv2.contourArea(contour) < 0.1 * (CLOSE_UP * CROP_SHELL_PX) ** 2:
        raise InputError("No crab's shell could be traced in the back photo. Check the picture.")
    inside = cv2.fillPoly(np.zeros(logits.shape, np.uint8), [contour], 1)
    return inside > 0, contour[:, 0].astype(float)


def _grown(mask: Mask, by_px: int) -> Mask:
    square = np.ones((2 * abs(by_px) + 1,) * 2, np.uint8)
    return (cv2.dilate if by_px > 0 else cv2.erode)(mask.astype(np.uint8), square) > 0
