"""Simulated strokes and models that the shrimp tests share."""

from dataclasses import replace
from functools import cache

import numpy as np

from catchline.core.method import Example
from catchline.evaluation.training import fit
from catchline.stations.shrimp import SHRIMP
from catchline.stations.shrimp.simulator import simulate

TOUCH_METHODS = [name for name in SHRIMP.methods if name not in ("yolov3", "rcnn")]


@cache
def specimens(count, seed):
    rng = np.random.default_rng(seed)
    return [simulate(rng) for _ in range(count)]


def example(piece, shell, group=None):
    return Example("row", lambda: piece, {"shell": shell}, group)


def examples(count, seed=0):
    return [example(s.piece, s.labels["shell"], s.group) for s in specimens(count, seed)]


@cache
def trained(method="default", count=400):
    return fit(SHRIMP, examples(count), method, {}, 0)


def changed(piece, change, **facts):
    stroke = change(piece.arrays["stroke"].astype(float))
    return replace(piece, arrays={"stroke": stroke}, facts={**piece.facts, **facts})
