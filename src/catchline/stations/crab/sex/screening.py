"""What makes a belly photo unfit to tell the sex, whatever the model has learned."""

import numpy as np

from catchline.core.errors import InputError
from catchline.stations.crab.sex.window import Window, cell_centres
from catchline.vision.images import Image

# A body whose centre is nearer the frame than this share of its window is not all in view.
_EDGE_SHARE = 0.3
# Near enough to the centre to lie inside the frame, however the window is turned.
_APRON_POINTS = 0.4 * cell_centres(12, 12)
_WHITE, _MOST_WHITE_APRON = 250, 0.5


def white_share(grey: Image) -> float:
    return float(np.mean(grey[::16, ::16] >= _WHITE))


def framing_doubt(grey: Image, body: Window, max_white_share: float) -> str | None:
    """A belt may be white, so the whole frame's limit comes from training."""
    if min(*body.centre_px, *(grey.shape[::-1] - body.centre_px)) < _EDGE_SHARE * body.side_px:
        return "The belly is cut off by the frame. Check the trigger's delay."
    x_px, y_px = body.to_photo(_APRON_POINTS).astype(int).T
    if (
        np.mean(grey[y_px, x_px] >= _WHITE) > _MOST_WHITE_APRON
        or white_share(grey) > max_white_share
    ):
        return "The belly photo is overexposed. Shorten the exposure, or dim the lamp."
    return None


def subject_doubt(image: Image, grey: Image) -> str | None:
    """Asks the shell's networks, which know a back from a belly."""
    from catchline.stations.crab.shell import glance, measure_shell

    crabs = glance(grey)
    if len(crabs) > 1:
        return "The belly photo may show a second crab. Pass them one at a time."
    try:
        if crabs and crabs[0].belly_chance < 0.5 and not measure_shell(image).doubts:
            return (
                "The belly photo seems to show a back. Turn the crab over, or check which photo "
                "is which."
            )
    except InputError:
        pass  # No sound back, then.
    return None
