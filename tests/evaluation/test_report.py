import numpy as np

from catchline.evaluation.report.plots import calibration_points
from catchline.stations import STATIONS


def test_equal_confidences_are_one_point_whatever_their_order():
    confidences = np.repeat([0.8, 0.9], 40)
    right = np.concatenate([np.arange(40) < 30, np.ones(40)])
    np.testing.assert_allclose(calibration_points(confidences, right), [[0.8, 0.75], [0.9, 1]])


def test_the_crab_grade_declares_its_confidence():
    (grade,) = (label for label in STATIONS["crab"].labels if label.name == "grade")
    assert grade.confidence == "grade_confidence"
