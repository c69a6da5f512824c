"""Simulated crabs that several test modules share."""

from dataclasses import replace
from functools import cache

import numpy as np

from catchline.evaluation.examples import from_piece
from catchline.stations.crab import CRAB
from catchline.stations.crab.simulator import simulate


@cache
def specimens():
    rng = np.random.default_rng(5)
    return [simulate(rng, size_px=(800, 544)) for _ in range(44)]


def only(piece, *photos, **facts):
    """The piece with just these photos, its scale and these facts."""
    arrays = {name: piece.arrays[name] for name in photos}
    return replace(piece, arrays=arrays, facts={"mm_per_px": piece.facts["mm_per_px"], **facts})


def examples(pairs):
    """From (piece, labels) pairs."""
    return [
        from_piece(CRAB, str(row), lambda piece=piece: piece, labels, {*piece.arrays, *piece.facts})
        for row, (piece, labels) in enumerate(pairs)
    ]


def training_examples(count=28):
    return examples((crab.piece, crab.labels) for crab in specimens()[:count])


def unseen():
    return specimens()[28:]
