"""The default method: measure the gill cover's edge, and lean on the shape where it is faint."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

import numpy as np

from catchline.core.method import Example, Inspector, Method, State
from catchline.core.piece import Piece
from catchline.core.verdict import Verdict
from catchline.learn.arrays import Floats
from catchline.stations.fish.body import Body, find_sides
from catchline.stations.fish.cut import CutOptions, Estimate, plan
from catchline.stations.fish.groove import Edge
from catchline.stations.fish.margins import Margins
from catchline.stations.fish.shape import Guess, ShapeModel
from catchline.stations.fish.sighting import Sighting, sight
from catchline.stations.fish.training import measured

# An edge is clear if this much of its arc shows, and it is this likely to be the gill cover's.
_CLEAR, _SURE = 0.4, 0.88
# The widest half interval that is still `ok`, as a share of the head.
_MAX_HALF_WIDTH = 0.11
# A groove is a few hundredths of the head wide, and can fall between points further apart.
# A blurred edge needs them closer still: its blur times their spacing has a limit too.
_MAX_SPACING, _MAX_BLURRED_SPACING = 0.04, 0.05
# Fewer errors than this are pooled with the usual ones, not trusted alone.
_MIN_TO_CALIBRATE = 19


@dataclass(frozen=True)
class Flap:
    """The trailing edge lies (offset + gain * gape) of the head behind the groove's floor."""

    offset: float = 0.02
    gain: float = -0.045
    # The standard deviation of a clear edge's head length, as a share of it.
    spread: float = 0.025

    def head_mm(self, edge: Edge) -> float:
        return edge.apex_mm * (1 + self.offset + self.gain * edge.gape)


class Finding(NamedTuple):
    estimate: Estimate
    # The chance that the best edge is the gill cover's, and how much of its arc shows.
    chance: float = 0.0
    clarity: float = 0.0

    @property
    def is_clear(self) -> bool:
        return self.chance >= _SURE and self.clarity >= _CLEAR


def weigh(sighting: Sighting, guess: Guess, flap: Flap) -> Finding:
    """Groove and shape, each by its certainty. The estimate's unit is its standard deviation."""
    to_head = 1 + flap.offset
    chances = sighting.chances(Guess(guess.head_mm / to_head, guess.spread))
    heads_mm = sighting.along_mm * to_head
    claims = [(float(chances @ sighting.claim(edge)), edge) for edge in sighting.edges]
    chance, edge = max(claims, key=lambda claim: claim[0], default=(0.0, None))
    if edge is None or chance < 0.5:
        head_mm = float(chances @ heads_mm)
        sd_mm = math.sqrt(chances @ (heads_mm - head_mm) ** 2)
        estimate = Estimate(head_mm, max(sd_mm, 0.7 * guess.spread * head_mm))
        return Finding(estimate, chance, edge.clarity if edge else 0.0)

    seen_mm = flap.head_mm(edge)
    seen_variance = (flap.spread * _blur(edge) * seen_mm) ** 2 + (0.2 * sighting.spacing_mm) ** 2
    # A shape that is far from a sure edge is more likely an odd shape than a good guess.
    guess_variance = max((guess.spread * seen_mm) ** 2, (guess.head_mm - seen_mm) ** 2 / 4)
    pull = seen_variance / (seen_variance + guess_variance)
    head_mm = seen_mm + pull * (guess.head_mm - seen_mm)
    elsewhere = float((chances * ~sighting.claim(edge)) @ (heads_mm - head_mm) ** 2)
    variance = (1 - pull) * seen_variance + elsewhere * min((1 - chance) / (1 - _SURE), 1) ** 4
    finding = Finding(Estimate(head_mm, math.sqrt(variance)), chance, edge.clarity)
    if finding.is_clear:
        return finding._replace(estimate=finding.estimate._replace(edge=edge))
    return finding


def _blur(edge: Edge) -> float:
    """How many times less certain than a clear edge this one is."""
    return 1 + 2 * max(0.7 - edge.clarity, 0)


def _clearest(sides: list[Body]) -> tuple[Body, Sighting]:
    seen = [(body, sight(body)) for body in sides]
    if len(seen) == 1:
        return seen[0]
    findings = [weigh(sighting, sighting.guess, Flap()) for _, sighting in seen]
    return seen[int(np.argmax([finding.chance * finding.clarity for finding in findings]))]


def _sighting(sides: list[Body]) -> Sighting:
    return _clearest(sides)[1]


def fit(examples: Sequence[Example], options: CutOptions, seed: int) -> State:
    sightings, heads_mm = measured(examples, _sighting)
    shape, guesses = ShapeModel.fit(
        np.array([sighting.outline for sighting in sightings]),
        np.array([sighting.length_mm for sighting in sightings]),
        heads_mm,
    )
    flap = _fit_flap(sightings, heads_mm)
    estimates = [weigh(*pair, flap).estimate for pair in zip(sightings, guesses, strict=True)]
    errors = (heads_mm - [e.head_mm for e in estimates]) / [e.unit_mm for e in estimates]
    return {"shape": asdict(shape), "flap": asdict(flap), "errors": errors}


def _fit_flap(sightings: list[Sighting], heads_mm: Floats) -> Flap:
    """Least squares on the edges that lie near their labels, drawn towards the usual flap."""
    usual = Flap()
    pairs = [
        (edge, head_mm)
        for sighting, head_mm in zip(sightings, heads_mm, strict=True)
        for edge in sighting.edges
        if edge.clarity >= _CLEAR and abs(usual.head_mm(edge) / head_mm - 1) < 0.12
    ]
    weights = np.array([1 / _blur(edge) for edge, _ in pairs])
    design = np.array([weights, weights * [edge.gape for edge, _ in pairs]]).T
    misses = weights * [(head_mm - usual.head_mm(edge)) / edge.apex_mm for edge, head_mm in pairs]
    change = np.linalg.solve(design.T @ design + np.diag([1.0, 0.2]), design.T @ misses)
    errors = misses - design @ change
    spread = math.sqrt((errors @ errors + 2 * usual.spread**2) / max(len(errors), 2))
    return Flap(usual.offset + float(change[0]), usual.gain + float(change[1]), spread)


def build(state: State, options: CutOptions) -> Inspector:
    shape, flap, stranger_flap = None, Flap(), Flap()
    margins = usual_margins = Margins.normal(options.risk)
    if state:
        shape, flap = ShapeModel(**state["shape"]), Flap(**state["flap"])
        # What was learned of the flap may not hold for another species.
        changes = (flap.offset - Flap.offset, (flap.gain - Flap.gain) / 2)
        stranger_flap = replace(flap, spread=math.hypot(max(flap.spread, Flap.spread), *changes))
        errors = state["errors"]
        if len(errors) < _MIN_TO_CALIBRATE:
            errors = np.append(errors, [-1.0, 1.0] * ((_MIN_TO_CALIBRATE - len(errors)) // 2))
        margins = Margins.from_errors(errors, options.risk)

    def inspect(piece: Piece) -> Verdict:
        body, sighting = _clearest(find_sides(piece))
        guess = shape.guess(sighting.outline, body.length_mm) if shape else None
        finding = weigh(sighting, guess or sighting.guess, flap if guess else stranger_flap)
        used, estimate = margins if guess else usual_margins, finding.estimate
        half_width_mm = used.half_width * estimate.unit_mm
        doubts = []
        blur = _blur(estimate.edge) if estimate.edge else 1.0
        widest_mm = min(_MAX_SPACING, _MAX_BLURRED_SPACING / blur) * estimate.head_mm
        if sighting.spacing_mm > widest_mm and not guess:
            doubts.append(
                f"The scan's points are {sighting.spacing_mm:.1f} mm apart, too far to show this "
                "fish's gill cover. Scan more finely."
            )
        elif not (finding.is_clear or guess):
            cause = "is faint" if finding.clarity < _CLEAR else "has a rival"
            doubts.append(
                f"The gill cover's edge {cause}, and no model knows this body shape. Check the "
                "sensor's resolution, or train on measured fish of this kind."
            )
        # A familiar outline is no excuse: another species may share it, with a longer head.
        elif estimate.edge in sighting.suspects:
            doubts.append(
                "The gill cover's edge may lie behind the groove that was found. Cut by hand."
            )
        elif not finding.is_clear and half_width_mm > _MAX_HALF_WIDTH * estimate.head_mm:
            doubts.append(
                f"The gill cover's edge is unclear, and the head is only known to within "
                f"{half_width_mm:.1f} mm. Scan again, or cut by hand."
            )
        return plan(body, estimate, used, options, doubts, {"groove_clarity": finding.clarity})

    return inspect


DEFAULT = Method(
    "Traces the gill cover's edge, and falls back on body shape where it is faint.",
    CutOptions,
    fit,
    build,
    works_untrained=True,
    adjustable=frozenset(CutOptions.model_fields),
)
