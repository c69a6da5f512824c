"""Belt time: the belt's travel, as the seconds that it would take at top speed.

Windows and deadlines are kept in belt time, so they stretch when the belt slows and wait when it
stops. It starts at the clock's time, and with no encoder it stays so.
"""

import math
from bisect import bisect_right

from pydantic import Field, PositiveFloat, field_validator

from catchline.core.reasons import Reason
from catchline.devices.config import Table
from catchline.line import reasons
from catchline.line.plc.registers import signed

# The belt's place is lost after this long with no count, or three trigger tolerances if longer.
SILENT_S = 1.0
# A belt may settle back this far when it stops, and run this much above its top speed.
ROLLBACK_MM, OVERSPEED = 10.0, 1.05
# So many triggers with no travel between them mean that the encoder has come off the belt.
STUCK_TRIGGERS = 5
_KEPT_COUNTS = 20_000


class Encoder(Table):
    """The belt's encoder, whose count the PLC writes all the time."""

    mm_per_count: float = Field(description="Travel for one count. Negative if it counts down.")
    top_speed_mm_s: PositiveFloat = Field(description="The belt never runs faster than this.")
    longest_stop_s: float = Field(
        default=300.0, gt=0, le=3600, description="A piece that waits longer goes to recheck."
    )

    @field_validator("mm_per_count")
    @classmethod
    def _moves(cls, mm: float) -> float:
        if not mm:
            raise ValueError("should not be 0")
        return mm


class Belt:
    """One with no encoder, which is taken to run steadily."""

    fault: Reason | None = None
    # The belt time from which the speed has not changed.
    steady_since_s = -math.inf
    longest_stop_s = math.inf

    def note_count(self, count: int, time_s: float) -> None:
        pass

    def note_trigger(self) -> None:
        pass

    def advance(self, now_s: float) -> float:
        """Returns the belt time now."""
        return now_s

    def knows(self, time_s: float) -> bool:
        """Whether `at` can be asked about this moment yet."""
        return True

    def at(self, time_s: float) -> float:
        """The belt time at that moment of the clock."""
        return time_s

    def soonest_clock_s(self, belt_s: float) -> float:
        """The soonest, by the clock, that the belt can get there."""
        return belt_s

    def wake_s(self, belt_s: float) -> float:
        """When the loop must wake by itself for that belt time."""
        return belt_s


class EncoderBelt(Belt):
    """While the count cannot be trusted, belt time follows the clock and `fault` says why."""

    def __init__(self, encoder: Encoder, tolerance_s: float) -> None:
        self._encoder, self._tolerance_s = encoder, tolerance_s
        self._silent_s = max(SILENT_S, 3 * tolerance_s)
        self.longest_stop_s = encoder.longest_stop_s
        self.fault = reasons.ENCODER_SILENT()
        self._fault_ends_s = -math.inf
        self._times_s: list[float] = []
        self._belt_s: list[float] = []
        # The farthest count so far, or None while there is none.
        self._count: int | None = None
        # How far the belt has run ahead of its top speed, in belt time.
        self._ahead_s = 0.0
        self._trigger_count = 0
        self._steady_from_s = 0.0
        self._steady_speeds = (-math.inf, math.inf)

    def note_count(self, count: int, time_s: float) -> None:
        self.advance(time_s)
        last_count, self._count = self._count, count
        if last_count is None or time_s <= self._times_s[-1]:
            self._count = count if last_count is None else last_count
            return
        elapsed_s = time_s - self._times_s[-1]
        travel_mm = signed(count - last_count) * self._encoder.mm_per_count
        if -ROLLBACK_MM <= travel_mm <= 0:
            self._count, travel_mm = last_count, 0.0
        else:
            self._trigger_count = 0
        travel_s = travel_mm / self._encoder.top_speed_mm_s
        self._ahead_s = max(self._ahead_s + travel_s - OVERSPEED * elapsed_s, 0.0)
        if travel_mm < 0:
            self._lose(reasons.BELT_REVERSED(), time_s)
        elif self._ahead_s > 2 * self._tolerance_s:
            self._ahead_s = 2 * self._tolerance_s
            self._lose(reasons.BELT_TOO_FAST(speed_mm_s=self._encoder.top_speed_mm_s), time_s)
        elif self._trigger_count >= STUCK_TRIGGERS:
            self._lose(reasons.ENCODER_STUCK(), time_s)
        else:
            self._add(time_s, travel_s)
            if time_s >= self._fault_ends_s:
                self.fault = None

    def note_trigger(self) -> None:
        self._trigger_count += 1

    def advance(self, now_s: float) -> float:
        if not self._times_s:
            self._times_s, self._belt_s = [now_s], [now_s]
            self._restart_steady()
        elapsed_s = now_s - self._times_s[-1]
        if elapsed_s > (0 if self._count is None else self._silent_s):
            self._count = None
            self._lose(reasons.ENCODER_SILENT(), now_s)
        return self._belt_s[-1]

    def knows(self, time_s: float) -> bool:
        return time_s <= self._times_s[-1]

    def at(self, time_s: float) -> float:
        after = bisect_right(self._times_s, time_s)
        if after == 0:
            return self._belt_s[0] - (self._times_s[0] - time_s)
        if after == len(self._times_s):
            return self._belt_s[-1]
        first_s, last_s = self._times_s[after - 1 : after + 1]
        start_s, end_s = self._belt_s[after - 1 : after + 1]
        return start_s + (end_s - start_s) * (time_s - first_s) / (last_s - first_s)

    def soonest_clock_s(self, belt_s: float) -> float:
        return self._times_s[-1] + (belt_s - self._belt_s[-1]) / OVERSPEED

    def wake_s(self, belt_s: float) -> float:
        return math.inf  # Each count wakes it.

    def _lose(self, fault: Reason, time_s: float) -> None:
        self.fault, self._fault_ends_s = fault, time_s + SILENT_S
        self._add(time_s, time_s - self._times_s[-1])
        self._restart_steady()

    def _add(self, time_s: float, travel_s: float) -> None:
        belt_s = self._belt_s[-1] + travel_s
        if self._belt_s[-2:] == [belt_s, belt_s]:  # A stop needs only its two ends.
            self._times_s[-1] = time_s
        else:
            self._times_s.append(time_s)
            self._belt_s.append(belt_s)
        if len(self._times_s) > 2 * _KEPT_COUNTS:
            del self._times_s[:_KEPT_COUNTS], self._belt_s[:_KEPT_COUNTS]
        # The speed is steady while one straight line passes near every count: a swinging door.
        elapsed_s, moved_s = time_s - self._steady_from_s, belt_s - self.steady_since_s
        slowest = max(self._steady_speeds[0], (moved_s - self._tolerance_s / 2) / elapsed_s)
        fastest = min(self._steady_speeds[1], (moved_s + self._tolerance_s / 2) / elapsed_s)
        self._steady_speeds = slowest, fastest
        if slowest > fastest:
            self._restart_steady()

    def _restart_steady(self) -> None:
        self._steady_from_s, self.steady_since_s = self._times_s[-1], self._belt_s[-1]
        self._steady_speeds = (-math.inf, math.inf)
