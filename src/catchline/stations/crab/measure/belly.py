"""What makes a belly photo unfit to tell the sex, whatever the model has learned."""

import numpy as np

from catchline.core.errors import InputError
from catchline.stations.crab import limits, text
from catchline.stations.crab.measure.window import Window, cell_centres
from catchline.stations.crab.shell import measure_shell, quick_search
from catchline.vision.images import Image

# Near enough to the centre to lie inside the frame, however the window is turned.
_APRON_POINTS = 0.4 * cell_centres(12, 12)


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


def subject_doubt(image: Image, grey: Image) -> str | None:
    """Asks the shell's networks, which know a back from a belly."""
    crabs = quick_search(grey)
    if len(crabs) > 1:
        return text.MAYBE_TWO_IN_BELLY()
    try:
        if crabs and crabs[0].belly_chance < 0.5 and not measure_shell(image).doubts:
            return text.BELLY_IS_BACK()
    except InputError:
        pass  # No sound back, then.
    return None
