"""An alarm for when a lane's pieces stop resembling those that its model was trained on.

Each test is Page's CUSUM. A watched value is first replaced by the normal score of its rank among
the training values, so neither its distribution nor one wild piece matters.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from statistics import NormalDist

from catchline.core.declaration.station import Station
from catchline.core.model import Card
from catchline.core.reasons import Reason
from catchline.core.verdict import Status, Verdict
from catchline.line import reasons
from catchline.line.record.monitoring import AlarmState

_FEWEST_REFERENCE_VALUES = 10
_THRESHOLD = 20.0
# Shifts under this many standard deviations are the ordinary difference between lots.
_SLACK = 0.5
# One piece is doubted if a sensor's value lies outside the training range by more than both of
# these: so many widths of that range, and this share of its larger end.
_OUTLIER_RANGES, _OUTLIER_SHARE = 1.0, 0.1
# The mean and standard deviation of |z|, for a standard normal z.
_MEAN_DISTANCE = math.sqrt(2 / math.pi)
_DISTANCE_SPREAD = math.sqrt(1 - 2 / math.pi)


def _cusum(test: tuple[float, bool], evidence: float) -> tuple[float, bool]:
    """A test's sum, and its alarm: raised at the threshold, and cleared once the sum is gone."""
    # Capped, so that the alarm clears soon after a repair, however long it stood.
    total = min(max(test[0] + evidence, 0.0), 2 * _THRESHOLD)
    return total, total >= _THRESHOLD or (test[1] and total > 0)


class _ValueReference:
    def __init__(self, values: Sequence[float]) -> None:
        self.values = sorted(values)
        count = len(values)
        # By doubled mid-rank, which treats ties evenly.
        ranks = range(2 * count + 1)
        self._scores = [NormalDist().inv_cdf((rank + 1) / (2 * count + 2)) for rank in ranks]
        # A small reference is itself off by up to two standard errors.
        self._slack = _SLACK + 2 / math.sqrt(count)

    def evidence(self, value: float) -> tuple[float, ...]:
        """That values are higher, lower, and more widely spread."""
        score = self._scores[bisect_left(self.values, value) + bisect_right(self.values, value)]
        # Scaled down for its long tail.
        wider = 0.6 * ((abs(score) - _MEAN_DISTANCE) / _DISTANCE_SPREAD - self._slack)
        return score - self._slack, -score - self._slack, wider

    def is_far_from(self, value: float) -> bool:
        low, high = self.values[0], self.values[-1]
        margin = max(_OUTLIER_RANGES * (high - low), _OUTLIER_SHARE * max(abs(low), abs(high)))
        return not low - margin <= value <= high + margin


class Reference:
    """What one model saw in training."""

    def __init__(self, card: Card) -> None:
        self.values = {
            name: _ValueReference(values)
            for name, values in card.reference.items()
            if len(values) >= _FEWEST_REFERENCE_VALUES
        }
        # Weighs a share at the top of what training allows against one with three times the odds.
        self.evidence_if_sure: float | None = None
        if (share := card.unsure_share) is not None:
            count = max(card.animal_count, _FEWEST_REFERENCE_VALUES)
            usual = share + math.sqrt(share * (1 - share) / count) + 1 / count
            self.evidence_if_sure = -math.log(1 + 2 * min(max(usual, 0.02), 0.99))


class DriftMonitor:
    """For one lane. Its alarms outlast a restart and a change of model, until pieces clear them."""

    def __init__(self, station: Station, saved: Mapping[str, AlarmState] | None = None) -> None:
        self._station = station
        names = (*station.watched, "unsure")
        self._tests = {name: state.tests for name, state in (saved or {}).items() if name in names}
        self._accepted_by: dict[str, str | None] = {}
        # What the record has yet to be told.
        self.unsaved: dict[str, AlarmState] = {}

    @property
    def drifted(self) -> tuple[str, ...]:
        """The watched values' names, and "unsure" for that share."""
        return tuple(name for name, tests in self._tests.items() if any(on for _, on in tests))

    @property
    def sensor_alarms(self) -> dict[str, str | None]:
        """Each with who accepted it, if anyone has."""
        names = (name for name in self.drifted if name in self._station.sensor_health)
        return {name: self._accepted_by.get(name) for name in names}

    def note_accepted(self, accepted_by: Mapping[str, str | None]) -> None:
        self._accepted_by = dict(accepted_by)

    def unaccepted_alarms(self) -> list[Reason]:
        alarms = self.sensor_alarms
        return [reasons.SENSOR_ALARM(name=name) for name in alarms if not alarms[name]]

    def add(self, verdict: Verdict, reference: Reference) -> tuple[Reason, ...]:
        """Returns why the sensor is in doubt for this piece. An `invalid` one says nothing."""
        if verdict.status is Status.INVALID:
            return ()
        outliers = []
        for name in self._station.watched:
            trained, value = reference.values.get(name), verdict.values.get(name)
            if trained is None or value is None:
                continue
            self._test(name, trained.evidence(value))
            # An alarm takes some ten pieces to rise, and a sudden failure must not wait for it.
            is_sensors = name in self._station.sensor_health
            if is_sensors and name not in self.drifted and trained.is_far_from(value):
                low, high = trained.values[0], trained.values[-1]
                outliers.append(reasons.SENSOR_OUTLIER(name=name, value=value, low=low, high=high))
        if (evidence := reference.evidence_if_sure) is not None:
            self._test("unsure", [evidence + math.log(3) * (verdict.status is Status.UNSURE)])
        return (*self.unaccepted_alarms(), *outliers)

    def _test(self, name: str, evidence: Sequence[float]) -> None:
        before = self._tests.get(name, ((0.0, False),) * len(evidence))
        self._tests[name] = tests = tuple(map(_cusum, before, evidence))
        if tests != before:
            self.unsaved[name] = AlarmState(name in self._station.sensor_health, tests)
        if not any(on for _, on in tests):
            self._accepted_by.pop(name, None)
