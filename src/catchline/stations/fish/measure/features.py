"""Named numbers for a user's own estimator.

- `length_mm` and `trunk_mm`: the length, with and without the tail fin.
- `width_mm` and `thickness_mm`: as in a verdict.
- `groove_mm`: from the snout to the gill cover's groove, by the network alone.
- `width_05_mm` to `width_80_mm`: the width at each 5% of the length.
- `ridge_05_mm` to `ridge_80_mm`: the height of the highest point there.
"""

import numpy as np

from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.stations.fish.measure.fish import measure_sides

_PERCENTS = np.arange(5, 85, 5)


def features(piece: Piece) -> dict[str, float]:
    fish = min(measure_sides(piece), key=lambda side: len(side.doubts))
    if fish.doubts:
        raise InputError(*fish.doubts)
    sections = fish.sections
    named = {
        "length_mm": sections.length_mm,
        "trunk_mm": sections.trunk_mm,
        "width_mm": sections.max_width_mm,
        "thickness_mm": sections.top_mm,
        "groove_mm": float(fish.head.groove_chances @ fish.flank.along_mm),
    }
    for name, sizes_mm in (("width", sections.width_mm), ("ridge", sections.ridge_mm)):
        for percent, size_mm in zip(_PERCENTS, sections.at(sizes_mm, _PERCENTS / 100), strict=True):
            named[f"{name}_{percent:02d}_mm"] = float(size_mm)
    return named
