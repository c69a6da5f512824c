import numpy as np
import pytest

from catchline.core.model import Card
from catchline.core.verdict import Status, Verdict
from catchline.line.telemetry.drift import DriftMonitor, Reference
from tests.toy import TOY


@pytest.fixture
def rng():
    return np.random.default_rng(0)


class Watch(DriftMonitor):
    def __init__(self, card):
        super().__init__(TOY)
        self.reference = Reference(card)

    def add(self, verdict):
        return super().add(verdict, self.reference)


def watching(reference, unsure_share=0.05):
    card = Card(animal_count=200, reference={"meat_g": list(reference)}, unsure_share=unsure_share)
    return Watch(card)


def feed(monitor, values, unsure_share=0.05):
    """The name of every alarm that was raised meanwhile."""
    rng, names = np.random.default_rng(1), set()
    for value in values:
        status = Status.UNSURE if rng.random() < unsure_share else Status.OK
        monitor.add(Verdict(status, values={"meat_g": value}))
        names.update(monitor.drifted)
    return names


@pytest.mark.parametrize("kind", ["normal", "lognormal", "standard_cauchy", "poisson"])
def test_unchanged_pieces_raise_no_alarm_whatever_their_distribution(rng, kind):
    draw = getattr(rng, kind)
    assert not feed(watching(draw(size=200)), draw(size=20_000))


@pytest.mark.parametrize(("mean", "spread"), [(1.5, 1), (-1.5, 1), (0, 3)])
def test_a_change_is_named_and_clears_after_a_repair(rng, mean, spread):
    monitor = watching(rng.normal(size=200))
    assert feed(monitor, rng.normal(mean, spread, 90)) == {"meat_g"}
    feed(monitor, rng.normal(mean, spread, 2000))
    assert monitor.drifted == ("meat_g",)
    feed(monitor, rng.normal(size=300))
    assert not monitor.drifted


def test_a_few_wild_pieces_are_not_drift(rng):
    assert not feed(watching(rng.normal(size=200)), [1e9] * 3)


def test_a_constant_value_is_quiet_until_it_moves():
    monitor = watching([5.0] * 50)
    assert not feed(monitor, [5.0] * 500)
    assert "meat_g" in feed(monitor, [6.0] * 20)


def test_a_rising_unsure_share():
    monitor = watching([])
    assert not feed(monitor, [0] * 5000)
    assert "unsure" in feed(monitor, [0] * 220, unsure_share=0.35)


def test_invalid_pieces_and_untrained_models_say_nothing(rng):
    assert not feed(Watch(Card()), [1e9] * 100, unsure_share=1)
    monitor = watching(rng.normal(size=200))
    for _ in range(100):
        monitor.add(Verdict(Status.INVALID, values={"meat_g": 1e9}))
    assert not monitor.drifted
