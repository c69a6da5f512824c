from dataclasses import replace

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
    def __init__(self, card, station=TOY):
        super().__init__(station)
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


def accepted_at(rng, mean, spread):
    """A sensor that changed so, and whose alarm Ann has accepted."""
    card = Card(reference={"meat_g": list(rng.normal(size=200))})
    monitor = Watch(card, replace(TOY, sensor_health=("meat_g",)))
    feed(monitor, rng.normal(size=100))
    while not monitor.drifted:
        feed(monitor, [rng.normal(mean, spread)])
    monitor.note_accepted({"meat_g": "Ann"})
    return monitor


@pytest.mark.parametrize(
    ("accepted", "later", "who"),
    [
        ((4, 1), (4, 1), "Ann"),
        ((9, 3), (9, 3), "Ann"),
        ((0, 4), (0, 4), "Ann"),
        ((9, 1), (4, 1), "Ann"),
        ((4, 1), (7, 1), None),
        ((-4, 1), (-7, 1), None),
        ((4, 1), (-4, 1), None),
        ((0, 4), (0, 40), None),
    ],
)
def test_an_acceptance_ends_when_the_sensor_gets_worse(rng, accepted, later, who):
    monitor = accepted_at(rng, *accepted)
    feed(monitor, rng.normal(*later, 2000 if who else 100))
    monitor.note_accepted({"meat_g": "Ann"})  # The record has not been told yet.
    assert monitor.sensor_alarms == {"meat_g": who}


def test_a_sudden_failure_under_an_accepted_alarm_is_doubted_at_once(rng):
    monitor = accepted_at(rng, 20, 1)
    assert not monitor.add(Verdict(Status.OK, values={"meat_g": 20.0}))
    (doubt,) = monitor.add(Verdict(Status.OK, values={"meat_g": 90.0}))
    assert doubt.code == "sensor_outlier"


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


def test_an_unsure_share_that_few_held_out_animals_allow_is_no_alarm():
    monitor = Watch(Card(animal_count=40, validation={"rows": 10}, unsure_share=0.2))
    assert not feed(monitor, [0] * 5000, unsure_share=0.45)
    assert "unsure" in feed(monitor, [0] * 200, unsure_share=0.95)


def test_invalid_pieces_and_untrained_models_say_nothing(rng):
    assert not feed(Watch(Card()), [1e9] * 100, unsure_share=1)
    monitor = watching(rng.normal(size=200))
    for _ in range(100):
        monitor.add(Verdict(Status.INVALID, values={"meat_g": 1e9}))
    assert not monitor.drifted
