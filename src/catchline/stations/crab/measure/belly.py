"""What makes a belly photo unfit to tell the sex, whatever the model has learned."""

import math

import numpy as np

from catchline.core.errors import InputError
from catchline.stations.crab import limits, text
from catchline.stations.crab.measure.frame import require_subject
from catchline.stations.crab.measure.window import Window, cell_centres
from catchline.stations.crab.shell import QuickSearch, glance_at_shell, measure_shell
from catchline.vision.images import Image, shrunk, to_grey

_MAX_SIDE_PX = 2048
# The side of a body's window, in shell lengths.
_WINDOW_LENGTHS = 1.5
# Near enough to the centre to lie inside the frame, however the window is turned.
_APRON_POINTS = 0.4 * cell_centres(12, 12)


def belly_grey(image: Image) -> tuple[Image, float]:
    """The photo in grey, and how many of its own pixels each of those spans."""
    grey, step = to_grey(image), 1.0
    if max(grey.shape) > _MAX_SIDE_PX:
        grey, step = shrunk(grey, _MAX_SIDE_PX // 2)
    require_subject(grey, "belly")
    return grey, step


def clipped_share(grey: Image) -> float:
    return float(np.mean(grey[::16, ::16] >= limits.CLIPPED_GREY))


def framing_doubt(grey: Image, body: Window, max_clipped_share: float) -> str | None:
    """A belt may be white, so the whole frame's limit comes from training."""
    if (
        min(*body.centre_px, *(grey.shape[::-1] - body.centre_px))
        < limits.MIN_BELLY_MARGIN * body.side_px
    ):
        return text.BELLY_CUT_OFF()
    x_px, y_px = body.to_photo(_APRON_POINTS).astype(int).T
    if (
        np.mean(grey[y_px, x_px] >= limits.CLIPPED_GREY) > limits.MAX_CLIPPED_APRON_SHARE
        or clipped_share(grey) > max_clipped_share
    ):
        return text.BELLY_OVEREXPOSED()
    return None


def subject_doubt(image: Image, shells: QuickSearch, *, vouched: bool = False) -> str | None:
    """Asks the shell's networks. They must see a belly, unless the backbone `vouched` for it."""
    crabs = shells.plain_crabs()
    if len(crabs) > 1:
        return text.MAYBE_TWO_IN_BELLY()
    if crabs[0].belly_chance >= 0.5 if crabs else vouched:
        return None
    try:
        codes = {doubt.code for doubt in measure_shell(image).doubts}
    except InputError:
        return None if vouched else text.BELLY_NOT_SEEN()
    if not codes & {text.BACK_IS_BELLY.code, text.OUTLINE_UNRELIABLE.code}:
        return text.BELLY_IS_BACK()
    return None if vouched or text.BACK_IS_BELLY.code in codes else text.BELLY_NOT_SEEN()


def belly_doubts(image: Image) -> list[str]:
    """For a method that has not learned what its belly photos look like."""
    grey, _ = belly_grey(image)
    if doubt := subject_doubt(image, QuickSearch(grey)):
        return [doubt]
    try:
        (front, rear), is_blurred = glance_at_shell(grey)
    except InputError:
        return [text.BELLY_NOT_SEEN()]
    if is_blurred:
        return [text.BELLY_BLURRED()]
    body = Window((front + rear) / 2, _WINDOW_LENGTHS * math.dist(front, rear))
    return [doubt] if (doubt := framing_doubt(grey, body, 1)) else []
