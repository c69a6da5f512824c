import numpy as np
import pytest

import catchline
from catchline.stations.fish.paper.figures import varimax
from tests.reports import cell, exhibit, numbers


@pytest.fixture(scope="module")
def reproduction(tmp_path_factory):
    folder = tmp_path_factory.mktemp("carp")
    options = {"species": "carp", "head_spread": 0}
    sheet = catchline.simulate("fish", folder, count=64, options=options)
    return catchline.reproduce("fish", sheet, seeds=1, report=folder / "report.html")


def test_every_table_and_figure_of_data_is_there(reproduction):
    figures = [f"Figure {number}" for number in (3, *range(7, 17))]
    assert numbers(reproduction) == [
        "Table 1",
        *figures[:4],
        "Table 2",
        *figures[4:],
        "Section 3.2.3",
    ]
    assert cell(exhibit(reproduction, "Table 2"), 2, "rotated: cumulative %", "paper") == "95.033"


@pytest.mark.parametrize("method", ["lssvm", "pso-bp", "lstm"])
def test_a_head_that_is_a_fixed_share_of_the_length_is_learned(reproduction, method):
    scores = exhibit(reproduction, "Section 3.2.3")
    assert scores.rows[3][0] == "test R2"
    assert cell(scores, 3, method, "ours") > 0.9


def test_varimax_undoes_a_turn():
    simple = np.array([[1, 0], [0.8, 0], [0, 0.9], [0, 0.5], [0, 0.7]])
    turn = np.array([[np.cos(0.5), -np.sin(0.5)], [np.sin(0.5), np.cos(0.5)]])
    assert np.abs(varimax(simple @ turn)) == pytest.approx(simple, abs=1e-3)
