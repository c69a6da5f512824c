"""Global searches with one signature: a genetic algorithm and a particle swarm."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from pydantic import Field

from catchline.core.method import Options
from catchline.learn.arrays import Floats

Cost = Callable[[Floats], float]


class SearchSettings(Options):
    population: int = Field(default=20, ge=2, description="Individuals or particles")
    iterations: int = Field(default=100, ge=1, description="Generations or moves")
    goal: float = Field(default=1e-5, ge=0, description="The cost at which the search stops")
    crossover: float = Field(default=0.8, ge=0, le=1, description="GA: chance for each pair")
    mutation: float = Field(default=0.1, ge=0, le=1, description="GA: chance for each gene")
    own_pull: float = Field(default=2.0, ge=0, description="PSO: c1")
    swarm_pull: float = Field(default=2.0, ge=0, description="PSO: c2")
    first_inertia: float = Field(default=0.9, ge=0, description="PSO: inertia at the start")
    last_inertia: float = Field(default=0.3, ge=0, description="PSO: inertia at the end")
    top_speed: float = Field(default=0.25, gt=0, description="PSO: as a share of the range")


class Found(NamedTuple):
    best: Floats
    cost: float
    # The least cost so far, at the start and after each generation or move.
    history: Floats


def roulette_chances(costs: Floats) -> Floats:
    """p_j = F_j / sum(F), with the fitness F = 1 / cost."""
    fitness = 1 / np.maximum(costs, 1e-300)
    return np.asarray(fitness / fitness.sum())


def cross(first: Floats, second: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """Arithmetic crossover: h1' = s h1 + (1 - s) h2, and h2' likewise."""
    return shares * first + (1 - shares) * second, shares * second + (1 - shares) * first


def mutate(genes: Floats, bounds: Floats, shares: Floats, progress: float) -> Floats:
    """Non-uniform mutation towards a bound: h' = h + (bound - h) s (1 - r / r_max)."""
    return genes + (bounds - genes) * shares * (1 - progress)


def genetic(
    cost: Cost, low: Floats, high: Floats, rng: np.random.Generator, settings: SearchSettings
) -> Found:
    """Minimises a non-negative cost. The best individual always survives."""
    size, pairs = settings.population, settings.population // 2
    genes = rng.uniform(low, high, (size, len(low)))
    costs = np.array([cost(individual) for individual in genes])
    history = [costs.min()]
    for generation in range(settings.iterations):
        if costs.min() <= settings.goal:
            break
        elite = genes[costs.argmin()]
        genes = genes[rng.choice(size, size, p=roulette_chances(costs))]
        crossing = rng.random((pairs, 1)) < settings.crossover
        genes[:pairs], genes[pairs : 2 * pairs] = cross(
            genes[:pairs],
            genes[pairs : 2 * pairs],
            np.where(crossing, rng.random((pairs, len(low))), 1.0),
        )
        genes = mutate(
            genes,
            np.where(rng.random(genes.shape) < 0.5, low, high),
            rng.random(genes.shape) * (rng.random(genes.shape) < settings.mutation),
            generation / settings.iterations,
        )
        genes[0] = elite
        costs = np.array([cost(individual) for individual in genes])
        history.append(costs.min())
    return Found(genes[costs.argmin()], float(costs.min()), np.array(history))


def particle_swarm(
    cost: Cost, low: Floats, high: Floats, rng: np.random.Generator, settings: SearchSettings
) -> Found:
    """Minimises a cost by v' = w v + c1 r1 (own best - x) + c2 r2 (swarm's best - x)."""
    top_speed = settings.top_speed * (high - low)
    positions = rng.uniform(low, high, (settings.population, len(low)))
    speeds = rng.uniform(-top_speed, top_speed, positions.shape)
    bests = positions.copy()
    best_costs = np.array([cost(position) for position in positions])
    history = [best_costs.min()]
    for inertia in np.linspace(settings.first_inertia, settings.last_inertia, settings.iterations):
        if best_costs.min() <= settings.goal:
            break
        own_luck, swarm_luck = rng.random((2, *positions.shape))
        speeds = np.clip(
            inertia * speeds
            + settings.own_pull * own_luck * (bests - positions)
            + settings.swarm_pull * swarm_luck * (bests[best_costs.argmin()] - positions),
            -top_speed,
            top_speed,
        )
        positions = np.clip(positions + speeds, low, high)
        costs = np.array([cost(position) for position in positions])
        better = costs < best_costs
        bests[better], best_costs[better] = positions[better], costs[better]
        history.append(best_costs.min())
    return Found(bests[best_costs.argmin()], float(best_costs.min()), np.array(history))


SEARCHES = {"ga": genetic, "pso": particle_swarm}
