from itertools import chain

import numpy as np
import pytest

from catchline.stations.shrimp.paper.detectors import yolo_network as network
from catchline.stations.shrimp.paper.detectors.boxes import overlap

ANCHORS_PX = np.geomspace((8, 6), (56, 60), 9).reshape(3, 3, 2)
# One for an anchor of each scale.
TRUTH_PX = np.array([[40, 10, 50, 18], [5, 30, 27, 50], [4, 2, 58, 60]], float)
SHELL = np.array([True, False, True])


def start():
    rng = np.random.default_rng(0)
    maps = [rng.normal(size=(3, side, side, 5)) for side in (8, 4, 2)]
    weights = network.initial_weights([5, 5, 5], rng)
    return rng, maps, [[layer.astype(float) for layer in scale] for scale in weights]


@pytest.mark.parametrize("scale", range(3))
@pytest.mark.parametrize("layer", range(3))
def test_the_gradient_agrees_with_finite_differences(scale, layer):
    rng, maps, weights = start()
    given = weights, maps, ANCHORS_PX, TRUTH_PX, SHELL
    before, gradient = network.loss_and_gradient(*given)
    step = rng.normal(0, 1e-7, weights[scale][layer].shape)
    weights[scale][layer] += step
    after, _ = network.loss_and_gradient(*given)
    assert after - before == pytest.approx(np.sum(gradient[scale][layer] * step), rel=1e-3)


def test_descent_brings_each_scale_to_its_box_and_class():
    _, maps, weights = start()
    for _ in range(250):
        _, gradient = network.loss_and_gradient(weights, maps, ANCHORS_PX, TRUTH_PX, SHELL)
        for layer, slope in zip(chain(*weights), chain(*gradient), strict=True):
            layer -= 0.004 * slope
    for scale, output in enumerate(network.predict(weights, maps)):
        best = output[scale, ..., network.OBJECTNESS].argmax()
        found = network.decode(output, ANCHORS_PX[scale], 8 * 2**scale)[scale].reshape(-1, 4)
        assert overlap(found[best], TRUTH_PX[scale]) > 0.6
        classes = output[scale, ..., network.CLASSES].reshape(-1, 2)
        assert classes[best].argmax() == SHELL[scale]
