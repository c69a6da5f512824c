"""Sex by the paper's template: where the template comes from, and the score that means male."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit

from catchline.core.errors import InputError
from catchline.core.method import Example, State, measure_all
from catchline.core.piece import Piece
from catchline.formats.images import read_image
from catchline.learn.arrays import Floats
from catchline.stations.crab.paper import measuring
from catchline.stations.crab.paper.options import Measuring, PaperOptions
from catchline.stations.crab.paper.template import Template
from catchline.vision.images import Image

# The paper's limit, for when the training photos do not show both sexes.
_PAPER_LIMIT = 0.7
# How many males may give the template, and how many crabs of each sex choose between them.
_CANDIDATE_COUNT, _TRIAL_COUNT = 5, 8
# The least spread of one sex's scores, so that a few alike crabs do not promise certainty.
_LEAST_SCORE_SD = 0.03

_Region = tuple[Image, Sequence[float]]


class SexByTemplate:
    def __init__(self, state: State, options: Measuring) -> None:
        self.template = Template(state["belly"], state["region"], options)
        # Models of formats 1 and 2 hold their limit as an option, and give no confidence.
        self.limit: float = state.get("limit", options.match_threshold or 0.0)
        self._slope: float | None = state.get("slope")

    def values(self, score: float) -> dict[str, Any]:
        values = {"sex": "male" if score >= self.limit else "female", "template_score": score}
        if self._slope is not None:
            values["sex_confidence"] = float(expit(self._slope * abs(score - self.limit)))
        return values


def scores_of(
    examples: Sequence[Example], template: Template, options: Measuring
) -> list[float | None]:
    """None for a crab with no usable belly photo."""
    return measure_all(examples, _score, template, options)


def fit_sex(examples: Sequence[Example], options: PaperOptions) -> State:
    """Empty where there is neither a template nor a male's belly to cut one from."""
    source, settings = None, options.measuring
    if options.template:
        belly, region = _given_region(Path(options.template), examples, settings)
    elif chosen := _chosen_region(examples, settings):
        source, (belly, region) = chosen
    else:
        return {}
    # The template's own crab scores 1, which says nothing of other males.
    sexed = [each for each in examples if "sex" in each.labels and each is not source]
    scores = np.array(scores_of(sexed, Template(belly, region, settings), settings), dtype=float)
    is_male = np.array([each.labels["sex"] == "male" for each in sexed], dtype=bool)
    males, females = (scores[rows & np.isfinite(scores)] for rows in (is_male, ~is_male))
    state: State = {"belly": belly, "region": list(region), "limit": _PAPER_LIMIT}
    if len(males) and len(females):
        state["limit"] = best_limit(males, females)
        # The log-odds of two normal populations with one variance.
        variance = max((males.var() + females.var()) / 2, _LEAST_SCORE_SD**2)
        state["slope"] = max(float((males.mean() - females.mean()) / variance), 0.0)
    if settings.match_threshold is not None:
        state["limit"] = settings.match_threshold
    return state


def best_limit(males: Floats, females: Floats) -> float:
    """Halfway between two scores, where the two sexes' shares right have the highest mean."""
    scores = np.unique([*males, *females])
    limits = np.append((scores[1:] + scores[:-1]) / 2, scores[0])
    right = (males >= limits[:, None]).mean(axis=1) + (females < limits[:, None]).mean(axis=1)
    best = limits[np.isclose(right, right.max())]
    return float(best[np.abs(best - (males.mean() + females.mean()) / 2).argmin()])


def _given_region(path: Path, examples: Sequence[Example], options: Measuring) -> _Region:
    picture = read_image(path)
    shapes = (example.measure(_belly_shape) for example in examples)
    if (shape := next(filter(None, shapes), None)) is None:
        raise InputError(f"The template {path} needs belly photos to match. Add a belly column.")
    small = measuring.small_template(picture, str(path), shape, options)
    height_px, width_px = small.shape
    return small, ((width_px - 1) / 2, (height_px - 1) / 2, width_px, height_px)


def _chosen_region(
    examples: Sequence[Example], options: Measuring
) -> tuple[Example, _Region] | None:
    """Stands in for the paper's choice by hand: the male that best tells others from females."""
    males, females = (
        [each for each in examples if each.labels.get("sex") == sex] for sex in ("male", "female")
    )
    regions = ((male, male.measure(_apron, options)) for male in males)
    candidates = list(islice(((m, region) for m, region in regions if region), _CANDIDATE_COUNT))
    if not candidates:
        return None
    templates = tuple(Template(*region, options) for _, region in candidates)

    def trial_scores(crabs: Sequence[Example]) -> dict[Example, Floats]:
        scored = ((crab, crab.measure(_scores, templates, options)) for crab in crabs)
        return dict(islice(((c, each) for c, each in scored if each is not None), _TRIAL_COUNT))

    by_male, by_female = trial_scores(males), trial_scores(females)

    def margin(index: int) -> float:
        others = [
            scores[index] for male, scores in by_male.items() if male is not candidates[index][0]
        ]
        rivals = [scores[index] for scores in by_female.values()]
        return float(np.mean(others or [0.0]) - np.mean(rivals or [0.0]))

    return candidates[max(range(len(candidates)), key=margin)]


def _belly_shape(piece: Piece) -> tuple[int, ...] | None:
    return piece.arrays["belly"].shape[:2] if "belly" in piece.arrays else None


def _apron(piece: Piece, options: Measuring) -> _Region | None:
    if (photo := piece.arrays.get("belly")) is None:
        return None
    belly, region = measuring.small_belly(photo, options)[0], measuring.apron_region(photo)
    return None if region is None else (belly, region)


def _scores(piece: Piece, templates: Sequence[Template], options: Measuring) -> Floats | None:
    if "belly" not in piece.arrays:
        return None
    belly, _ = measuring.small_belly(piece.arrays["belly"], options)
    return np.array([template.match(belly).score for template in templates])


def _score(piece: Piece, template: Template, options: Measuring) -> float | None:
    scores = _scores(piece, [template], options)
    return None if scores is None else float(scores[0])
