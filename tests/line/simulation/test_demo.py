from itertools import islice

import numpy as np
import pytest

import catchline
from catchline.line.config import plc_mapping_of
from catchline.line.simulation.demo import demo_lanes, specimens
from catchline.stations import STATIONS

LANES = demo_lanes({name: STATIONS[name] for name in ("shrimp", "crab", "fish")})


@pytest.mark.parametrize("lane", LANES)
def test_a_shipped_model_is_that_of_todays_simulator_and_options(lane):
    """If this fails, run scripts/train_demo_models.py."""
    station = LANES[lane]
    demo = plc_mapping_of(station).demo
    model = catchline.load(demo.model)
    assert model.card.simulated
    assert model.options == model.method.parse_options(demo.options)
    verdicts = [model.inspect(each.piece) for each in islice(specimens(station), 8)]
    assert sum(verdict.status == "ok" for verdict in verdicts) >= 5
    assert model.card.reference
    # These are the first of the animals that it was trained on.
    for name, trained in model.card.reference.items():
        for value in (verdict.values[name] for verdict in verdicts if name in verdict.values):
            assert np.isclose(trained, value, rtol=0.02, atol=0.002).any(), name
