"""Simulated crabs: the rig's photos and weights, and the drawings that train the shell networks."""

from catchline.stations.crab.simulator.rig import GRADE_LIMITS, simulate

__all__ = ["GRADE_LIMITS", "simulate"]
