"""Join windows, from the delays of a few pieces sent singly."""

import math
from typing import NamedTuple

from catchline.core.errors import InputError
from catchline.line.setup import reasons
from catchline.line.setup.samples import Timing
from catchline.line.setup.state import LaneDescription

MIN_PIECES = 5
# A sensor may lie this far ahead of the photo-eye.
LEAD_S = 0.5
# A few pieces do not show the whole spread, so each end gets the spread again, or at least this.
MIN_MARGIN_S = 0.05


class Window(NamedTuple):
    """In seconds after the trigger or, on a lane with an encoder, in mm."""

    key: str
    delays: list[float]
    ends: tuple[float, float]


def measure_windows(timing: Timing, lane: LaneDescription) -> dict[str, Window]:
    gap_s = lane.deadline_s + LEAD_S
    delays_s: dict[str, list[float]] = {name: [] for name in lane.timed}
    triggers_s = _triggers_s(timing, lane)
    neighbours = zip(
        [-math.inf, *triggers_s], triggers_s, [*triggers_s[1:], math.inf], strict=False
    )
    count = 0
    for number, (before_s, trigger_s, after_s) in enumerate(neighbours, 1):
        if min(trigger_s - before_s, after_s - trigger_s) < gap_s:
            continue
        own_s = {
            name: [
                time_s - trigger_s
                for time_s in timing.readings_s.get(name, ())
                if trigger_s - LEAD_S <= time_s < after_s - LEAD_S
            ]
            for name in lane.timed
        }
        if after_s == math.inf and not all(own_s.values()):
            break  # It is still on its way.
        count += 1
        for name, found_s in own_s.items():
            if len(found_s) != 1:
                raise InputError(
                    reasons.NOT_ONE_READING(number=number, count=len(found_s), input=name)
                )
            delays_s[name] += found_s
    if count < MIN_PIECES:
        gap_s = math.ceil(gap_s)
        raise InputError(reasons.TOO_FEW_SINGLES(count=count, needed=MIN_PIECES, gap_s=gap_s))
    return {name: _window(name, each_s, lane) for name, each_s in delays_s.items()}


def _triggers_s(timing: Timing, lane: LaneDescription) -> list[float]:
    if lane.trigger_input is None:
        return sorted(timing.triggers_s)
    # As the lane dates a piece that a reading starts.
    delay_s = sum(lane.configured[f"inputs.{lane.trigger_input}.after_s"]) / 2
    return sorted(time_s - delay_s for time_s in timing.readings_s.get(lane.trigger_input, ()))


def _window(name: str, delays_s: list[float], lane: LaneDescription) -> Window:
    margin_s = max(max(delays_s) - min(delays_s), MIN_MARGIN_S)
    first_s, last_s = min(delays_s) - margin_s, max(delays_s) + margin_s
    if (needed_s := last_s + 2 * lane.trigger_tolerance_s) >= lane.deadline_s:
        raise InputError(reasons.PAST_DEADLINE(input=name, needed_s=needed_s))
    key, digits = ("after_mm", 1) if lane.top_speed_mm_s else ("after_s", 3)
    first, last, *delays = (
        round(each_s * (lane.top_speed_mm_s or 1), digits)
        for each_s in (first_s, last_s, *delays_s)
    )
    return Window(f"inputs.{name}.{key}", delays, (first, last))
