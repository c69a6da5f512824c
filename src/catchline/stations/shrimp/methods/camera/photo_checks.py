"""Whether a photo was taken as those in training were. Every method on photos asks this."""

from collections.abc import Sequence

import numpy as np

from catchline.core.method import State
from catchline.core.reasons import Reason
from catchline.stations.shrimp.measure.camera import reasons
from catchline.stations.shrimp.measure.camera.quality import Quality
from catchline.stations.shrimp.methods.camera import limits


def photo_limits(peeled: Sequence[Quality], lengths_mm: Sequence[float | None]) -> State:
    known_mm = [length_mm for length_mm in lengths_mm if length_mm]
    (darkest, *_), (brightest, _, whitest, blurriest) = np.quantile(peeled, (0.02, 0.98), axis=0)
    return {
        "body_grey": [darkest, brightest],
        "white_share": whitest,
        "blur": blurriest,
        "length_mm": [min(known_mm), max(known_mm)] if known_mm else None,
    }


def photo_doubts(state: State, quality: Quality, length_mm: float | None) -> list[Reason]:
    doubts = []
    darkest, brightest = state["body_grey"]
    if not limits.DARKER * darkest <= quality.body_grey <= limits.BRIGHTER * brightest:
        doubts.append(reasons.LIGHT(grey=quality.body_grey, darkest=darkest, brightest=brightest))
    whitest = limits.WHITER * state["white_share"] + limits.WHITER_STEP
    if quality.white_share > min(whitest, limits.MOST_WHITE):
        doubts.append(reasons.OVEREXPOSED(share=quality.white_share))
    if quality.blur > max(limits.BLURRIER * state["blur"], limits.HARMLESS_BLUR):
        doubts.append(reasons.BLURRED(ratio=quality.blur / state["blur"]))
    if length_mm and state["length_mm"]:
        shortest, longest = state["length_mm"]
        if not limits.SHORTER * shortest <= length_mm <= limits.LONGER * longest:
            doubts.append(
                reasons.LENGTH(length_mm=length_mm, shortest_mm=shortest, longest_mm=longest)
            )
    return doubts
