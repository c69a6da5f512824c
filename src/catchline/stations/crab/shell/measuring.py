"""From a photo to the carapace's sizes, with their errors and any doubts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from catchline.core.errors import InputError
from catchline.core.reasons import Reason
from catchline.stations.crab import limits, text
from catchline.stations.crab.shell.evidence import rim_signs, suspicion
from catchline.stations.crab.shell.geometry import CROP_PX, CROP_SHELL_PX, Points, Pose, mapped
from catchline.stations.crab.shell.locating import locate
from catchline.stations.crab.shell.networks import Candidate, Trace, screen, sharpen, trace
from catchline.stations.crab.shell.pyramid import Pyramid, finer
from catchline.stations.crab.shell.surface import LUMA, Mask, blur_px, shell_rgb
from catchline.vision.images import Image

# Each view of the shell: its zoom, its turn in radians, and whether it is mirrored.
VIEWS = ((1.0, 0.0, True), (0.94, 0.05, False), (1.06, -0.05, True))
SECOND_SCREENING_ZOOM = 1.22
# Outline, colour and blur are read from a view this much finer than the tracer's crop.
CLOSE_UP = 2
CLOSE_UP_PX = (CLOSE_UP * CROP_PX[0], CLOSE_UP * CROP_PX[1])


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
    # With any of these, the sizes are only best guesses.
    doubts: tuple[Reason, ...]


class _Tracing(NamedTuple):
    """What several views of one shell say together."""

    traces: list[Trace]
    landmarks: Points
    outline: Points
    # A close view, the map from it to the photo, and the shell in it.
    close_up: Image
    from_close_up: Points
    inside: Mask

    @property
    def is_blurred(self) -> bool:
        blur = blur_px(self.close_up, _grown(self.inside, 8)) / (CLOSE_UP * CROP_SHELL_PX)
        return blur > max(limits.MAX_BLUR, limits.SHARP_EDGE_PX / Pose.of(self.landmarks).size_px)


def measure_shell(image: Image) -> Shell:
    """Measures the carapace in an 8-bit grey or RGB photo of one crab's back.

    Raises InputError for an empty frame, no crab, two crabs, or a shell cut off by the frame.
    """
    stride = max(max(image.shape[:2]) // 100, 1)
    sample = np.atleast_3d(image[::stride, ::stride])
    greys = sample[..., 0] if image.ndim == 2 else sample @ LUMA
    if np.ptp(greys) < limits.MIN_CONTRAST_GREY:
        raise InputError(text.EMPTY_BACK(grey=greys.mean()))
    photo = Pyramid(image)
    crab, *others = _lone_crab(photo)
    tracing = _trace_views(photo, crab.pose, VIEWS)
    traces, close_up, inside = tracing.traces, tracing.close_up, tracing.inside

    rough_errors_px = _errors_px(traces, _sizes_px(tracing.landmarks))
    landmarks, end_errors_px = sharpen(
        photo, tracing.landmarks, rough_errors_px.repeat(2) / np.sqrt(2)
    )
    sizes_px = _sizes_px(landmarks)
    errors_px = np.hypot(end_errors_px[::2], end_errors_px[1::2])
    screening = []
    if np.mean([traced.belly_chance for traced in traces]) < 0.5:  # The screener knows backs only.
        ends = mapped(_inverse(tracing.from_close_up), landmarks[:2])
        screening = _screening_doubts(photo, Pose.of(landmarks), rim_signs(close_up, inside, ends))
    rgb = shell_rgb(close_up, _grown(inside, -4))
    crab_chance = np.mean([crab.chance, *(traced.crab_chance for traced in traces)])
    size_px = Pose.of(tracing.landmarks).size_px
    doubts = {
        text.BACK_IS_BELLY(): max(each.belly_chance for each in traces) > limits.MAX_BELLY_CHANCE,
        text.BACK_BLURRED(): tracing.is_blurred,
        text.SHELL_TOO_SMALL(length_px=sizes_px[0]): size_px < limits.MIN_SHELL_PX,
        text.MAYBE_TWO_IN_BACK(): bool(others),
        text.OUTLINE_UNRELIABLE(): (
            crab_chance < limits.SURE_CHANCE
            or np.mean([traced.errors[0] for traced in traces]) > limits.MAX_EXPECTED_ERROR
            or rough_errors_px[0] > limits.MAX_LENGTH_ERROR * sizes_px[0]
        ),
    }
    has_colour = np.ptp(close_up[::4, ::4], axis=2).max() > 2
    return Shell(
        length_px=float(sizes_px[0]),
        width_px=float(sizes_px[1]),
        area_px=float(inside.sum() * np.linalg.det(tracing.from_close_up[:, :2])),
        length_error_px=float(errors_px[0]),
        width_error_px=float(errors_px[1]),
        outline=tracing.outline,
        length_axis=landmarks[:2],
        width_axis=landmarks[2:],
        grey=float(rgb @ LUMA),
        rgb=(float(rgb[0]), float(rgb[1]), float(rgb[2])) if has_colour else None,
        background_grey=float(np.median(np.hstack([*greys[[0, -1]], *greys.T[[0, -1]]]))),
        doubts=tuple(dict.fromkeys([*(each for each in doubts if doubts[each]), *screening])),
    )


def glance_at_shell(image: Image) -> tuple[Points, bool]:
    """The rough front and rear, and whether the photo is blurred, in half the time of measuring.

    Raises InputError for no crab, two crabs, or a shell cut off by the frame.
    """
    photo = Pyramid(image)
    tracing = _trace_views(photo, _lone_crab(photo)[0].pose, VIEWS[:1])
    return tracing.landmarks[:2], tracing.is_blurred


def _lone_crab(photo: Pyramid) -> list[Candidate]:
    """The crab, and then whatever may be a claw of it."""
    crab, *others = found = locate(photo)
    if any(_is_second_crab(other, crab) for other in others):
        raise InputError(text.TWO_CRABS_IN_BACK())
    return found


def _trace_views(
    photo: Pyramid, pose: Pose, views: Sequence[tuple[float, float, bool]]
) -> _Tracing:
    traces = []
    for zoom, turn_rad, mirror in views:
        view = Pose(pose.centre_px, pose.size_px / zoom, pose.heading_rad + turn_rad)
        traces.append(trace(photo, view, mirror=mirror))
        landmarks = np.mean([traced.landmarks for traced in traces], axis=0)
        pose = Pose.of(landmarks)
    from_close_up = finer(pose.from_crop(), CLOSE_UP)
    inside, contour = _region(traces, from_close_up)
    outline = mapped(from_close_up, contour)
    belly_chance = np.mean([traced.belly_chance for traced in traces])
    # From below, legs hide the shell's edge, so its outline proves nothing.
    margin_px = photo.margin_px(np.vstack([outline, landmarks]))
    if margin_px < limits.MIN_FRAME_MARGIN * pose.size_px and belly_chance < limits.SURE_CHANCE:
        raise InputError(text.SHELL_CUT_OFF())
    close_up = photo.view(from_close_up, CLOSE_UP_PX)
    return _Tracing(traces, landmarks, outline, close_up, from_close_up, inside)


def _screening_doubts(photo: Pyramid, pose: Pose, signs: dict[str, float]) -> list[Reason]:
    """A good crab is alone, and its whole rim is in plain view."""
    log_odds = screen(photo, pose)
    if log_odds.max() > limits.PLAINLY_SOUND_LOG_ODDS:
        closer = replace(pose, size_px=pose.size_px / SECOND_SCREENING_ZOOM)
        log_odds = (log_odds + screen(photo, closer, mirror=True)) / 2
    second_crab, hidden_end, covered = log_odds
    if second_crab > limits.SECOND_CRAB_LOG_ODDS:
        raise InputError(text.TWO_CRABS_IN_BACK())
    doubts = {
        text.MAYBE_TWO_IN_BACK(): second_crab > limits.MAYBE_SECOND_CRAB_LOG_ODDS,
        text.END_HIDDEN(): (
            hidden_end > limits.HIDDEN_END_LOG_ODDS
            or suspicion(signs | {"hidden_end": hidden_end}) > limits.MAX_RIM_SUSPICION
        ),
        text.SHELL_COVERED(): covered > limits.COVERED_LOG_ODDS,
    }
    return [doubt for doubt, holds in doubts.items() if holds]


def _is_second_crab(other: Candidate, first: Candidate) -> bool:
    may_be_claw = other.pose.size_px <= limits.MAX_CLAW_SIZE * first.pose.size_px
    return other.chance > (limits.SURE_CHANCE if may_be_claw else limits.LIKELY_CHANCE)


def _sizes_px(landmarks: Points) -> Points:
    sizes: Points = np.linalg.norm(landmarks[::2] - landmarks[1::2], axis=1)
    return sizes


def _errors_px(traces: list[Trace], sizes_px: Points) -> Points:
    """What the tracer expects to miss by, and how far its views disagree."""
    expected_px = 1.25 * sizes_px * np.mean([traced.errors for traced in traces], axis=0)
    scatter_px = np.std([_sizes_px(traced.landmarks) for traced in traces], axis=0, ddof=1)
    errors: Points = np.hypot(expected_px, scatter_px)
    return errors


def _region(traces: list[Trace], from_view: Points) -> tuple[Mask, Points]:
    """The shell in a view, by the traces' vote, and its contour."""
    to_view = _inverse(from_view)
    logits = np.zeros(CLOSE_UP_PX[::-1], np.float32)
    for traced in traces:
        affine = to_view @ np.vstack([traced.from_mask, (0, 0, 1)])
        logits += cv2.warpAffine(traced.mask, affine, CLOSE_UP_PX, borderValue=-10)
    contours, _ = cv2.findContours(
        (logits > 0).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    contour = max(contours, key=cv2.contourArea, default=None)
    if contour is None or cv2.contourArea(contour) < 0.1 * (CLOSE_UP * CROP_SHELL_PX) ** 2:
        raise InputError(text.NO_OUTLINE())
    inside = cv2.fillPoly(np.zeros(logits.shape, np.uint8), [contour], 1)
    return inside > 0, contour[:, 0].astype(float)


def _inverse(affine: Points) -> Points:
    return np.asarray(cv2.invertAffineTransform(affine), dtype=float)


def _grown(mask: Mask, by_px: int) -> Mask:
    square = np.ones((2 * abs(by_px) + 1,) * 2, np.uint8)
    return (cv2.dilate if by_px > 0 else cv2.erode)(mask.astype(np.uint8), square) > 0
