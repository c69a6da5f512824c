"""An alarm for when a lane's pieces stop resembling those that its model was trained on.

Each test is Page's CUSUM. A watched value is first replaced by the normal score of its rank among
the training values, so neither its distribution nor one wild piece matters.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from functools import lru_cache
from statistics import NormalDist

from catchline.core.declaration.station import Station
from catchline.core.model import Card
from catchline.core.reasons import Reason
from catchline.core.verdict import Status, Verdict
from catchline.learn.intervals import wilson
from catchline.line import reasons
from catchline.line.record.monitoring import AlarmState, Tests

_FEWEST_REFERENCE_VALUES = 10
# Accepting an alarm accepts the sensor as so many of the latest pieces show it.
_ACCEPTED_VALUES = 30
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


@lru_cache
def _normal_scores(count: int) -> list[float]:
    """By doubled mid-rank, which treats ties evenly."""
    return [NormalDist().inv_cdf((rank + 1) / (2 * count + 2)) for rank in range(2 * count + 1)]


class _ValueReference:
    def __init__(self, values: Sequence[float]) -> None:
        self.values = sorted(values)
        count = len(values)
        self._scores = _normal_scores(count)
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
            # The share was measured on the held-out animals alone, which may be few.
            count = card.validation.get("rows", card.animal_count)
            _, usual = wilson(share * count, count)
            self.evidence_if_sure = -math.log(1 + 2 * min(max(usual, 0.02), 0.99))


def _advanced(tests: Tests, evidence: Sequence[float]) -> Tests:
    return tuple(map(_cusum, tests or ((0.0, False),) * len(evidence), evidence))


def _is_raised(tests: Tests) -> bool:
    return any(raised for _, raised in tests)


def _evidence_of_worsening(
    value: float, trained: _ValueReference, accepted: _ValueReference
) -> tuple[float, ...]:
    """It must depart from both in the same way, so a sensor on its way back is not worse."""
    higher, lower, wider = map(min, trained.evidence(value), accepted.evidence(value))
    return higher, lower, wider if max(higher, lower) > 0 else min(wider, -_SLACK)


class DriftMonitor:
    """For one lane. Its alarms outlast a restart and a change of model, until pieces clear them.

    Accepting a sensor's alarm accepts the sensor as it is then. If it gets worse, that ends.
    """

    def __init__(self, station: Station, saved: Mapping[str, AlarmState] | None = None) -> None:
        self._station = station
        names = (*station.watched, "unsure")
        self._states = {name: state for name, state in (saved or {}).items() if name in names}
        self._accepted_by: dict[str, str | None] = {}
        # What the record has yet to be told: changed states, and acceptances that have ended.
        self.unsaved: dict[str, AlarmState] = {}
        self.worsened: set[str] = set()

    @property
    def drifted(self) -> tuple[str, ...]:
        """The watched values' names, and "unsure" for that share."""
        return tuple(name for name, state in self._states.items() if _is_raised(state.tests))

    @property
    def sensor_alarms(self) -> dict[str, str | None]:
        """Each with who accepted it, if anyone has."""
        names = (name for name in self.drifted if name in self._station.sensor_health)
        return {name: self._accepted_by.get(name) for name in names}

    def note_accepted(self, accepted_by: Mapping[str, str | None]) -> None:
        standing = self.sensor_alarms.keys() - self.worsened
        self._accepted_by = {name: accepted_by.get(name) for name in standing}

    def note_saved(self) -> None:
        self.unsaved.clear()
        self.worsened.clear()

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
            state = self._tested(name, trained.evidence(value))
            if state.sensor:
                state = self._with_sensor_value(name, state, value, trained)
            self._keep(name, state)
            # An alarm takes some ten pieces to rise, and a sudden failure must not wait for it.
            if state.sensor and trained.is_far_from(value) and _is_news(state, value):
                low, high = trained.values[0], trained.values[-1]
                outliers.append(reasons.SENSOR_OUTLIER(name=name, value=value, low=low, high=high))
        if (evidence := reference.evidence_if_sure) is not None:
            evidence += math.log(3) * (verdict.status is Status.UNSURE)
            self._keep("unsure", self._tested("unsure", [evidence]))
        return (*self.unaccepted_alarms(), *outliers)

    def _tested(self, name: str, evidence: Sequence[float]) -> AlarmState:
        is_sensors = name in self._station.sensor_health
        state = self._states.get(name, AlarmState(is_sensors))
        return state._replace(sensor=is_sensors, tests=_advanced(state.tests, evidence))

    def _with_sensor_value(
        self, name: str, state: AlarmState, value: float, trained: _ValueReference
    ) -> AlarmState:
        if not _is_raised(state.tests):
            self._accepted_by.pop(name, None)
        latest, accepted, worsening = state.latest, state.accepted, state.worsening
        if not self._accepted_by.get(name):
            accepted, worsening = (), ()
        else:
            if not accepted:
                accepted, latest = latest, ()
            if len(accepted) < _FEWEST_REFERENCE_VALUES:
                accepted += (value,)
            evidence = _evidence_of_worsening(value, trained, _ValueReference(accepted))
            worsening = _advanced(worsening, evidence)
        is_growing = any(total for total, _ in worsening or state.tests)
        latest = (*latest, value)[-_ACCEPTED_VALUES:] if is_growing else ()
        if _is_raised(worsening):
            del self._accepted_by[name]
            self.worsened.add(name)
            accepted, worsening = (), ()
        return state._replace(latest=latest, accepted=accepted, worsening=worsening)

    def _keep(self, name: str, state: AlarmState) -> None:
        if state != self._states.get(name):
            self._states[name] = self.unsaved[name] = state


def _is_news(state: AlarmState, value: float) -> bool:
    """Whether no alarm stands for a value like this one."""
    if state.accepted:
        return _ValueReference(state.accepted).is_far_from(value)
    return not _is_raised(state.tests)
