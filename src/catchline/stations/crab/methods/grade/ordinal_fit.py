"""Learns the ordinal model from `edible_share` where it explains the grades, else from `grade`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import ndtr
from sklearn.linear_model import RidgeCV

from catchline.core.errors import InputError
from catchline.core.method import State
from catchline.stations.crab import limits, text
from catchline.stations.crab.measure.traits import MEASURES, SEXES, Traits
from catchline.stations.crab.methods.grade import labels as grade_labels
from catchline.stations.crab.methods.grade.ordinal import design

_MIN_LOG_SPREAD = 0.02
_RIDGE_PENALTY = 0.3
_PROBIT_PENALTY = 0.02


def fit_ordinal(
    crabs: Sequence[tuple[Traits, Mapping[str, Any]]], options: grade_labels.LabelOptions
) -> State:
    """From weighed crabs with their labels. Empty if they hold fewer than two grades."""
    named = grade_labels.grades_of([labels for _, labels in crabs], options)
    graded = [(*crab, grade) for crab, grade in zip(crabs, named, strict=True) if grade]
    if len({grade for *_, grade in graded}) < 2:
        return {}
    if len(graded) < limits.MIN_GRADED_CRABS:
        raise InputError(text.TOO_FEW_GRADED(needed=limits.MIN_GRADED_CRABS, count=len(graded)))
    traits, rows, grades = zip(*graded, strict=True)
    signs = np.array([{"male": 1.0, "female": -1.0, None: 0.0}[crab.sex] for crab in traits])
    measures, scaled = _standardise(traits, signs)
    shares = np.array([row.get("edible_share", np.nan) for row in rows])
    known = np.isfinite(shares)
    has_shares = known.mean() >= limits.MIN_MEASURE_COVERAGE
    sizes = scaled[:, [name != "shell_grey" for name in measures]].sum(axis=1)
    merit = np.where(known, shares, np.nanmean(shares)) if has_shares else sizes
    clues = np.column_stack([signs, scaled, merit])
    names = grade_labels.ordered(grades, clues, merit)
    ranks = np.array([names.index(grade) for grade in grades])

    share = _regress(signs[known], scaled[known], shares[known]) if has_shares else None
    stated = (
        [] if any("grade" in row for row in rows) else grade_labels.implied_limits(rows, options)
    )
    if stated:
        names, cuts = [str(rank + 1) for rank in range(len(stated) + 1)], stated
    else:
        cuts = _share_limits(shares[known], ranks[known], len(names)) if share else []
    score, cuts = (share, cuts) if cuts else _probit(signs, scaled, ranks)
    greys = [crab.background_grey for crab in traits if crab.background_grey is not None]
    return {
        "names": names,
        "sexes": sorted({crab.sex for crab in traits if crab.sex} or SEXES),
        "measures": measures,
        "score": score,
        "score_name": "edible_share" if score is share else "quality score",
        "limits": cuts,
        "share": share,
        "background_greys": [min(greys), max(greys)] if "shell_grey" in measures else None,
    }


def _standardise(traits: Sequence[Traits], signs: NDArray[Any]) -> tuple[State, NDArray[Any]]:
    """Z-scores of the logarithms about each sex's own mean; 0 for a missing one."""
    measures, columns = {}, []
    for name in MEASURES:
        logs = np.array(
            [np.log1p(c.measures[name].value) if name in c.measures else np.nan for c in traits]
        )
        known = np.isfinite(logs)
        if known.mean() < limits.MIN_MEASURE_COVERAGE:
            continue
        female, unsexed, male = (
            float(logs[own if (own := known & (signs == sign)).any() and sign else known].mean())
            for sign in (-1, 0, 1)
        )
        centred = logs - np.array([female, unsexed, male])[signs.astype(int) + 1]
        spread = max(float(np.nanstd(centred)), _MIN_LOG_SPREAD)
        measures[name] = [{"female": female, "male": male}, spread]
        columns.append(np.nan_to_num(centred / spread))
    return measures, np.column_stack(columns)


def _regress(signs: NDArray[Any], scaled: NDArray[Any], shares: NDArray[Any]) -> State:
    """Ridge regression. `noise` is its leave-one-out error."""

    def fit(curved: bool) -> State:
        ridge = RidgeCV([_RIDGE_PENALTY]).fit(design(signs, scaled, curved), shares)
        return {
            "curved": curved,
            "weights": ridge.coef_,
            "bias": float(ridge.intercept_),
            "noise": max(float(np.sqrt(-ridge.best_score_)), 1e-6),
        }

    straight, curved = fit(False), fit(True)
    # The products must win by more than chance would give them.
    return curved if curved["noise"] < (1 - 3 / len(shares)) * straight["noise"] else straight


def _share_limits(shares: NDArray[Any], ranks: NDArray[Any], count: int) -> list[float]:
    """The shares that part the grades, or none if the grades do not follow from the share."""
    at_least = np.cumsum(np.bincount(ranks, minlength=count))[:-1]
    if len(np.unique(ranks)) < count:
        return []
    falling = np.sort(shares)[::-1]
    cuts = (falling[at_least - 1] + falling[at_least]) / 2
    agreement = np.mean((shares[:, None] < cuts).sum(axis=1) == ranks)
    return list(cuts.tolist()) if agreement >= limits.MIN_SHARE_AGREEMENT else []


def probit_cost(parameters: NDArray[Any], inputs: NDArray[Any], ranks: NDArray[Any]) -> float:
    """The ordered probit's penalised negative log likelihood.

    The parameters are the weights, the first limit, and the falls from each limit to the next.
    """
    weights, steps = np.split(parameters, [inputs.shape[1]])
    edges = np.concatenate([[np.inf], _limits(steps), [-np.inf]])
    above, below = edges[ranks] - inputs @ weights, edges[ranks + 1] - inputs @ weights
    # Mirrored in the upper tail, where a difference of two near-ones would lose its digits.
    chances = np.where(below > 0, ndtr(-below) - ndtr(-above), ndtr(above) - ndtr(below)) + 1e-300
    return float(-np.log(chances).sum() + _PROBIT_PENALTY * (weights @ weights) / 2)


def _limits(steps: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(2 * steps[0] - np.cumsum(steps))


def _probit(
    signs: NDArray[Any], scaled: NDArray[Any], ranks: NDArray[Any]
) -> tuple[State, list[float]]:
    """With or without the products, whichever has the lower Bayesian information criterion."""
    fits = []
    for curved in (False, True):
        inputs = design(signs, scaled, curved)
        count, falls = inputs.shape[1], int(ranks.max()) - 1
        found = minimize(
            probit_cost,
            np.concatenate([np.zeros(count), [falls / 4], np.full(falls, 0.5)]),
            (inputs, ranks),
            bounds=[(None, None)] * (count + 1) + [(1e-3, None)] * falls,
        )
        score = {"curved": curved, "weights": found.x[:count], "bias": 0.0, "noise": 1.0}
        criterion = 2 * found.fun + count * np.log(len(ranks))
        fits.append((criterion, score, _limits(found.x[count:]).tolist()))
    return min(fits, key=lambda fit: fit[0])[1:]
