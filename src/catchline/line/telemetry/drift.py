"""An alarm for when a lane's pieces stop resembling those that its model was trained on.

Each test is Page's CUSUM. A watched value is first replaced by the normal score of its rank among
the training values, so neither its distribution nor one wild piece matters.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from statistics import NormalDist

from catchline.core.model import Card
from catchline.core.station import Station
from catchline.core.verdict import Status, Verdict

_FEWEST_REFERENCE_VALUES = 10
_THRESHOLD = 20.0
# Shifts under this many standard deviations are the ordinary difference between lots.
_SLACK = 0.5
# The mean and standard deviation of |z|, for a standard normal z.
_MEAN_DISTANCE = math.sqrt(2 / math.pi)
_DISTANCE_SPREAD = math.sqrt(1 - 2 / math.pi)


class _Cusum:
    """Raised at the threshold, and cleared once the evidence has drained away."""

    def __init__(self) -> None:
        self.raised = False
        self._sum = 0.0

    def add(self, evidence: float) -> None:
        # Capped, so that the alarm clears soon after a repair, however long it stood.
        self._sum = min(max(self._sum + evidence, 0.0), 2 * _THRESHOLD)
        self.raised = self._sum >= _THRESHOLD or (self.raised and self._sum > 0)


class _ValueWatch:
    def __init__(self, reference: Sequence[float]) -> None:
        self._reference = sorted(reference)
        count = len(reference)
        # By doubled mid-rank, which treats ties evenly.
        ranks = range(2 * count + 1)
        self._scores = [NormalDist().inv_cdf((rank + 1) / (2 * count + 2)) for rank in ranks]
        # A small reference is itself off by up to two standard errors.
        self._slack = _SLACK + 2 / math.sqrt(count)
        self.tests = (_Cusum(), _Cusum(), _Cusum())

    def add(self, value: float) -> None:
        reference, (higher, lower, wider) = self._reference, self.tests
        score = self._scores[bisect_left(reference, value) + bisect_right(reference, value)]
        higher.add(score - self._slack)
        lower.add(-score - self._slack)
        # Scaled down for its long tail.
        wider.add(0.6 * ((abs(score) - _MEAN_DISTANCE) / _DISTANCE_SPREAD - self._slack))


class _UnsureWatch:
    """Weighs a share at the top of what training allows against one with three times the odds."""

    def __init__(self, share: float, animal_count: int) -> None:
        count = max(animal_count, _FEWEST_REFERENCE_VALUES)
        usual = min(max(share + math.sqrt(share * (1 - share) / count) + 1 / count, 0.02), 0.99)
        self._if_sure = -math.log(1 + 2 * usual)
        self._if_unsure = self._if_sure + math.log(3)
        self.test = _Cusum()

    def add(self, unsure: bool) -> None:
        self.test.add(self._if_unsure if unsure else self._if_sure)


class DriftMonitor:
    """For one lane and one model. `invalid` pieces say nothing of drift, and are passed over."""

    def __init__(self, station: Station, card: Card) -> None:
        self._values = {
            name: _ValueWatch(card.reference[name])
            for name in station.watched
            if len(card.reference.get(name, ())) >= _FEWEST_REFERENCE_VALUES
        }
        share = card.unsure_share
        self._unsure = None if share is None else _UnsureWatch(share, card.animal_count)

    def add(self, verdict: Verdict) -> None:
        if verdict.status is Status.INVALID:
            return
        for name, watch in self._values.items():
            if (value := verdict.values.get(name)) is not None:
                watch.add(value)
        if self._unsure:
            self._unsure.add(verdict.status is Status.UNSURE)

    @property
    def drifted(self) -> tuple[str, ...]:
        """The watched values' names, and "unsure" for that share."""
        names = [name for name, watch in self._values.items() if any(t.raised for t in watch.tests)]
        return (*names, "unsure") if self._unsure and self._unsure.test.raised else tuple(names)
