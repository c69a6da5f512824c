"""What makes a belly photo unfit to tell the sex, whatever the model has learned."""

import numpy as np

from catchline.core.errors import InputError
from catchline.stations.crab.photo import Image
from catchline.stations.crab.sex.window import Window

# A body whose centre is nearer the frame than this share of its window is not all in view.
_EDGE_SHARE = 0.3
_APRON_SHARE = 0.4
_WHITE, _MOST_WHITE_SHARE = 250, 0.5


def framing_doubt(grey: Image, body: Window) -> str | None:
    if min(*body.centre_px, *(grey.shape[::-1] - body.centre_px)) < _EDGE_SHARE * body.side_px:
        return "The belly is cut off by the frame. Check the trigger's delay."
    apron = Window(body.centre_px, _APRON_SHARE * body.side_px).cut(grey, 16)
    if np.mean(apron >= _WHITE) > _MOST_WHITE_SHARE:
        return "The belly photo is overexposed. Shorten the exposure, or dim the lamp."
    return None


def subject_doubt(image: Image) -> str | None:
    """Asks the shell's networks, which know a back from a belly."""
    from catchline.stations.crab.shell import glance, measure_shell

    crabs = glance(image)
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
