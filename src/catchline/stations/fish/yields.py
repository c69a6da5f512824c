"""A lot's yield, from the scans' estimates. None of it has been checked against a scale."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

# The fixed knife is set to cut into the gill cover of this share of the lot: the default risk.
FIXED_KNIFE_RISK = 0.01


def lot_figures(pieces: Iterable[Mapping[str, Any]]) -> dict[str, float]:
    """The fixed knife is the best for this lot, at one distance from every snout."""
    fish = [each for each in pieces if each["weight_g"] and each["headed_g"]]
    if not fish:
        return {}

    def column(name: str) -> Any:
        return np.array([each[name] or 0.0 for each in fish])

    weights_g, trunks_g, heads_mm = column("weight_g"), column("trunk_g"), column("head_mm")
    figures = {"headed_yield_percent": 100 * column("headed_g").sum() / weights_g.sum()}
    if trunks_g.any():
        figures["trunk_yield_percent"] = 100 * trunks_g.sum() / weights_g[trunks_g > 0].sum()
    fixed_mm = np.quantile(heads_mm, 1 - FIXED_KNIFE_RISK, method="higher")
    # Where it cuts into the head, it gives no meat away.
    saved_g = (np.maximum(fixed_mm, heads_mm) - column("cut_mm")) * column("meat_g_per_mm")
    figures |= {
        "fixed_knife_mm": fixed_mm,
        "meat_saved_g": saved_g.mean(),
        "meat_saved_percent": 100 * saved_g.sum() / weights_g.sum(),
    }
    return {name: float(value) for name, value in figures.items()}
