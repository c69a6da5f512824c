from dataclasses import replace

import pytest

import catchline
from catchline.stations import STATIONS
from catchline.stations.crab.paper import experiments
from tests.reports import cell, exhibit, numbers


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    """One draw, and a template with few rotations."""
    monkeypatch.setitem(STATIONS, "crab", replace(STATIONS["crab"], paper_split=(0.3, 1)))
    usual = experiments._options_for

    def coarse(training):
        options = usual(training)
        measuring = options.measuring.model_copy(update={"turn_step_deg": 120, "scales": (1,)})
        return options.model_copy(update={"measuring": measuring})

    monkeypatch.setattr(experiments, "_options_for", coarse)


def test_photos_give_every_table_and_figure(tmp_path):
    sheet = catchline.simulate("crab", tmp_path, count=12, options={"size_px": (800, 544)})
    reproduction = catchline.reproduce("crab", sheet, seeds=1, report=tmp_path / "report.html")
    steps, networks = ([f"Figure {n}" for n in each] for each in (range(3, 7), range(12, 16)))
    assert numbers(reproduction) == [*steps, "Table 5", *networks, "Section 5.2"]
    # A network that is trained again from the measurements is the saved model's own.
    for method, number in (("ga-bp", 13), ("bp", 14), ("pso-bp", 15)):
        labelled, given = exhibit(reproduction, f"Figure {number}").plots[0].series
        right = 100 * (labelled.y == given.y).mean()
        assert cell(exhibit(reproduction, "Section 5.2"), 0, method, "ours") == pytest.approx(right)
    assert cell(exhibit(reproduction, "Section 5.2"), -2, "ga-bp", "paper") == "92.7"


def test_calliper_data_with_edible_shares_gives_the_networks_alone(tmp_path):
    rows = [f"{'mf'[n % 2]},{190 + 2 * n},68,{0.3 + n / 200}" for n in range(30)]
    sheet = tmp_path / "sheet.csv"
    sheet.write_text("\n".join(["sex,weight_g,carapace_length_mm,edible_share", *rows]))
    reproduction = catchline.reproduce("crab", sheet, seeds=1, report=tmp_path / "report.html")
    assert "no sound back photo" in exhibit(reproduction, "Figure 6").note
    assert cell(exhibit(reproduction, "Section 5.2"), -2, "ga-bp", "ours") > 70
