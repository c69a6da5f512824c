import pytest

from catchline.stations.shrimp.sizes import USUAL_LIMITS, lot_figures, size_class


@pytest.mark.parametrize(
    ("count", "name"),
    [(4, "u10"), (16, "16/20"), (20.4, "16/20"), (20.6, "21/25"), (105, "91/110"), (400, "301+")],
)
def test_size_classes_are_counts_a_pound(count, name):
    assert size_class(453.59237 / count, USUAL_LIMITS, "lb") == name


def test_a_plant_may_have_its_own_classes_by_the_kilogram():
    assert size_class(20, (40, 60), "kg") == "41/60"


def test_a_lot_counts_only_its_peeled_shrimp():
    pieces = [{"shell": False, "weight_g": grams} for grams in (8, 9, *[10] * 16, 11, 12, None)]
    assert lot_figures([*pieces, {"shell": True, "weight_g": 30}]) == pytest.approx(
        {"count_per_lb": 45.359237, "count_per_kg": 100, "uniformity_ratio": 23 / 17}
    )
    assert lot_figures([{"shell": False, "weight_g": None}]) == {}
