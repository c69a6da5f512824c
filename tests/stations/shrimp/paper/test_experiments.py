import numpy as np
import pytest

import catchline
from catchline.stations.shrimp.paper import experiments, quoted
from tests.reports import cell, exhibit, numbers


@pytest.fixture(scope="module")
def reproduction(tmp_path_factory):
    folder = tmp_path_factory.mktemp("strokes")
    sheet = catchline.simulate("shrimp", folder, count=120, options={"paper": True})
    return catchline.reproduce("shrimp", sheet, seeds=1, report=folder / "report.html")


def test_strokes_give_every_table_and_figure_but_the_camera_s(reproduction):
    figures = [f"Figure {number}" for number in (2, 3, 4, 6, 7)]
    assert numbers(reproduction) == [*figures, "Table 2", "Table 3", "Table 4"]
    assert "no photos" in exhibit(reproduction, "Table 4").note


def test_each_species_stands_beside_the_paper_s_figure_for_it(reproduction):
    table = exhibit(reproduction, "Table 3")
    rows = {row[0]: index for index, row in enumerate(table.rows)}
    assert cell(table, rows["Panulirus argus"], "ensv-arbm", "paper") == "89.5"
    ours = [cell(table, rows[name], "dwt-knn", "ours") for name in quoted.SPECIES]
    assert cell(table, rows["mean"], "dwt-knn", "ours") == pytest.approx(np.mean(ours))


def test_the_boundary_is_a_circle_on_equal_axes(reproduction):
    plot = exhibit(reproduction, "Figure 6").plots[1]
    *_, circle = plot.series
    assert plot.equal_axes
    assert np.ptp(circle.x) == pytest.approx(np.ptp(circle.y))


def test_the_means_that_the_paper_prints_follow_from_its_rows():
    means = {method: scores[0] for method, scores in quoted.scores_on(None).items()}
    assert list(means.values()) == [88.2, 75.3, 73.1, 72.3, 77.9, 85.3, 82.8]


def test_table_4_says_which_methods_were_not_trained(monkeypatch):
    def untrainable(self, method, animals, seed, **options):
        self.trained_count += 1

    monkeypatch.setattr("catchline.evaluation.reproduction.lab.StationLab.train", untrainable)
    monkeypatch.setattr(experiments, "_STROKES", (2, 1))
    monkeypatch.setattr(experiments, "_PHOTOS", (1, 1))
    table = exhibit(catchline.reproduce("shrimp", seeds=1), "Table 4")
    assert "yolov3; rcnn" in table.note
    assert cell(table, -4, "yolov3", "paper") == "85.3"
