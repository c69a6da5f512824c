import numpy as np
import pytest

from catchline.stations.shrimp.measure.camera.outline import find_shrimp
from catchline.stations.shrimp.paper.detectors.boxes import overlap
from catchline.stations.shrimp.paper.detectors.proposals import propose
from catchline.stations.shrimp.paper.detectors.views import random_view
from catchline.vision.images import to_grey
from tests.stations.shrimp.photos import photo_of


def test_overlap_is_intersection_over_union():
    others = np.array([[0, 0, 4, 2], [2, 0, 6, 2], [5, 3, 6, 4]])
    assert overlap(others[0], others) == pytest.approx([1, 1 / 3, 0])


@pytest.mark.parametrize("change", [np.copy, to_grey])
def test_a_proposal_fits_the_shrimp(change):
    photo = photo_of(0)
    found = propose(change(photo), 16)
    assert len(found) <= 16
    assert overlap(found, np.array(find_shrimp(photo).box_px)).max() > 0.6


def test_a_flat_photo_gives_its_whole_frame():
    assert propose(np.zeros((96, 192), np.uint8), 16).tolist() == [[0, 0, 192, 96]]


def test_a_views_box_stays_on_its_shrimp():
    photo, rng = photo_of(1), np.random.default_rng(0)
    for _ in range(6):
        view, box = random_view(photo, find_shrimp(photo), 256, rng)
        rows, columns = np.nonzero(view[..., 0] > 0.6 * view[..., 0].max())
        seen = np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])
        assert overlap(box, seen) > 0.75
