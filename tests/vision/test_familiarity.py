import numpy as np

from catchline.vision.familiarity import distance, distance_limit, fit_familiarity


def test_only_a_new_kind_of_variation_is_unfamiliar():
    rng = np.random.default_rng(0)
    usual_axes, other_axes = rng.normal(size=(2, 3, 64))

    def draw(axes, count):
        return rng.normal(size=(count, 2, 3)) @ axes + rng.normal(0, 0.1, (count, 2, 64))

    familiarity = fit_familiarity(draw(usual_axes, 40))
    limit = distance_limit(distance(familiarity, draw(usual_axes, 40)))
    assert np.mean(distance(familiarity, draw(usual_axes, 100)) > limit) < 0.03
    assert np.mean(distance(familiarity, draw(other_axes, 100)) > limit) > 0.97
