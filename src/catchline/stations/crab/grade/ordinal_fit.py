"""Learns the ordinal model from `edible_share` where it explains the grades, else from `grade`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import ndtr

from catchline.core.errors import InputError
from catchline.core.method import State
from catchline.stations.crab.grade import labels as grade_labels
from catchline.stations.crab.grade.ordinal import design
from catchline.stations.crab.traits import MEASURES, SEXES, Traits

MIN_CRABS = 6
# A measure is used if this share of the labelled crabs have it.
_MIN_COVERAGE = 0.8
_MIN_AGREEMENT = 0.9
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
    if len(graded) < MIN_CRABS:
        raise InputError(
            f"Learning grades takes at least {MIN_CRABS} weighed, labelled crabs, and "
            f"{len(graded)} could be measured. Add more, or leave out grade and edible_share."
        )
    traits, rows, grades = zip(*graded, strict=True)
    signs = np.array([{"male": 1.0, "female": -1.0, None: 0.0}[crab.sex] for crab in traits])
    measures, scaled = _standardise(traits, signs)
    shares = np.array([row.get("edible_share", np.nan) for row in rows])
    known = np.isfinite(shares)
    has_shares = known.mean() >= _MIN_COVERAGE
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
        names, limits = [str(rank + 1) for rank in range(len(stated) + 1)], stated
    else:
        limits = _share_limits(shares[known], ranks[known], len(names)) if share else []
    score, limits = (share, limits) if limits else _probit(signs, scaled, ranks)
    return {
        "names": names,
        "sexes": sorted({crab.sex for crab in traits if crab.sex} or SEXES),
        "measures": measures,
        "score": score,
        "score_name": "edible_share" if score is share else "quality score",
        "limits": limits,
        "share": share,
    }


def _standardise(traits: Sequence[Traits], signs: NDArray[Any]) -> tuple[State, NDArray[Any]]:
    """Z-scores of the logarithms about each sex's own mean; 0 for a missing one."""
    measures, columns = {}, []
    for name in MEASURES:
        logs = np.array(
            [np.log1p(c.measures[name].value) if name in c.measures else np.nan for c in traits]
        )
        known = np.isfinite(logs)
        if known.mean() < _MIN_COVERAGE:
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
        inputs = design(signs, scaled, curved)
        centred = inputs - inputs.mean(axis=0)
        gram = centred.T @ centred + _RIDGE_PENALTY * np.eye(inputs.shape[1])
        solver = np.linalg.solve(gram, centred.T)
        weights = solver @ shares
        leverage = np.einsum("ij,ji->i", centred, solver) + 1 / len(shares)
        errors = (shares - shares.mean() - centred @ weights) / (1 - leverage)
        return {
            "curved": curved,
            "weights": weights,
            "bias": float(shares.mean() - inputs.mean(axis=0) @ weights),
            "noise": max(float(np.sqrt(np.mean(errors**2))), 1e-6),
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
    limits = (falling[at_least - 1] + falling[at_least]) / 2
    agreement = np.mean((shares[:, None] < limits).sum(axis=1) == ranks)
    return list(limits.tolist()) if agreement >= _MIN_AGREEMENT else []


def probit_cost(
    parameters: NDArray[Any], inputs: NDArray[Any], ranks: NDArray[Any]
) -> tuple[float, NDArray[Any]]:
    """The ordered probit's penalised negative log likelihood, and its gradient.

    The parameters are the weights, the first limit, and the falls from each limit to the next.
    """
    weights, steps = np.split(parameters, [inputs.shape[1]])
    edges = np.concatenate([[np.inf], _limits(steps), [-np.inf]])
    above, below = edges[ranks] - inputs @ weights, edges[ranks + 1] - inputs @ weights
    # Mirrored in the upper tail, where a difference of two near-ones would lose its digits.
    chances = np.where(below > 0, ndtr(-below) - ndtr(-above), ndtr(above) - ndtr(below)) + 1e-300
    pull_above, pull_below = (
        np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) / chances for z in (above, below)
    )
    by_limit = (
        np.bincount(ranks + 1, pull_below, len(edges)) - np.bincount(ranks, pull_above, len(edges))
    )[1:-1]
    by_step = -np.cumsum(by_limit[::-1])[::-1]
    by_step[0] *= -1
    by_weight = (pull_above - pull_below) @ inputs + _PROBIT_PENALTY * weights
    cost = -np.log(chances).sum() + _PROBIT_PENALTY * (weights @ weights) / 2
    return float(cost), np.concatenate([by_weight, by_step])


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
            jac=True,
            bounds=[(None, None)] * (count + 1) + [(1e-3, None)] * falls,
        )
        score = {"curved": curved, "weights": found.x[:count], "bias": 0.0, "noise": 1.0}
        criterion = 2 * found.fun + count * np.log(len(ranks))
        fits.append((criterion, score, _limits(found.x[count:]).tolist()))
    return min(fits, key=lambda fit: fit[0])[1:]
