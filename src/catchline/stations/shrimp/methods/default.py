"""The `default` method: position-free features, a calibrated answer, and a rule for doubt."""

from collections.abc import Sequence

from pydantic import Field

from catchline.core.method import Example, Inspector, Method, Options, State
from catchline.stations.shrimp.methods.touch.inspector import TouchInspector


class DefaultOptions(Options):
    catch_share: float = Field(
        0.99,
        ge=0.5,
        le=0.9999,
        description="The share of shell-on shrimp that must be caught. "
        "A higher share sends more good shrimp back as unsure.",
    )


def fit(examples: Sequence[Example], options: DefaultOptions, seed: int) -> State:
    from catchline.stations.shrimp.methods.touch.training import (
        train,  # Only training needs scikit-learn.
    )

    return train(examples, seed)


def build(state: State, options: DefaultOptions) -> Inspector:
    return TouchInspector(state, options.catch_share)


DEFAULT = Method(
    "Quantiles of vibration at every scale, wherever the contact falls; calibrated.",
    DefaultOptions,
    fit,
    build,
    adjustable=frozenset({"catch_share"}),
)
