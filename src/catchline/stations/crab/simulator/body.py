"""A posed crab: a carapace, and jointed parts made of tapered segments, in carapace lengths."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from catchline.stations.crab.simulator.carapace import (
    Carapace,
    Family,
    Points,
    draw_carapace,
    mirrored,
)


class Tissue(IntEnum):
    """What a segment is made of, which picks its colour."""

    LEG = 0
    TOE = 1
    ARM = 2
    PALM = 3
    FINGER = 4
    EYE = 5
    SHELL = 6
    PLATE = 7


class Segment(NamedTuple):
    x0: float
    y0: float
    x1: float
    y1: float
    start_radius: float
    end_radius: float
    swell: float
    spines: float
    start_tissue: Tissue
    end_tissue: Tissue


# Turn in degrees, length, radii at both ends, swell, spines, and the tissues at both ends.
Link = tuple[float, float, float, float, float, float, Tissue, Tissue]


@dataclass(frozen=True)
class Body:
    carapace: Carapace
    # Each list is in painting order. `trim` (eyes, feelers, tail) shows only from above, and
    # `plates` (ribs, mouth parts) only from below.
    legs: list[Segment]
    claws: list[Segment]
    trim: list[Segment]
    plates: list[Segment]
    breastplate: Points
    apron: Points
    strings: list[Points]


def draw_body(rng: Generator, family: Family, *, female: bool, tied: bool) -> Body:
    carapace = draw_carapace(rng, family)
    hip_x = min(0.62 * carapace.widest[0], 0.46)
    tucked = tied or rng.random() < 0.15
    return Body(
        carapace,
        _legs(rng, family, hip_x, tucked),
        _claws(rng, carapace, hip_x, tucked or rng.random() < 0.25),
        _trim(rng, carapace),
        _plates(rng, hip_x),
        _breastplate(rng, hip_x),
        _apron(rng, hip_x, female),
        _strings(rng, carapace) if tied else [],
    )


def _chain(side: int, x: float, y: float, links: list[Link]) -> list[Segment]:
    """Segments joined end to end. Headings start outward, and positive turns go rearward."""
    segments, heading = [], 0.0
    for turn_deg, length, *shape in links:
        heading += np.radians(turn_deg)
        end_x, end_y = x + length * np.cos(heading), y + length * np.sin(heading)
        segments.append(Segment._make([side * x, y, side * end_x, end_y, *shape]))
        x, y = end_x, end_y
    return segments


def _legs(rng: Generator, family: Family, hip_x: float, tucked: bool) -> list[Segment]:
    reach, r = rng.uniform(*family.leg_length), rng.uniform(0.045, 0.105)
    first_deg, last_deg = rng.uniform(-42, 5), rng.uniform(20, 70)
    curl_deg, scatter_deg = rng.uniform(10, 55), rng.uniform(2, 14)
    forward = rng.choice([0, 1, 2, 3, 4], p=[0.3, 0.2, 0.15, 0.25, 0.1])
    if tucked:
        first_deg, last_deg, curl_deg = rng.uniform(-65, -20), rng.uniform(-35, 25), 80
    spines, swell = r * rng.choice([0, 0, 0.3]), r * rng.uniform(0.1, 0.4)
    loss = rng.choice([0.02, 0.25], p=[0.9, 0.1])
    leg, toe = Tissue.LEG, Tissue.TOE
    segments = []
    for side in (-1, 1):
        for pair in range(4):
            if rng.random() < loss:
                continue
            share = pair / 3
            heading = first_deg + (last_deg - first_deg) * share**1.3 + rng.normal(0, scatter_deg)
            curl = (-1 if pair < forward else 1) * curl_deg + rng.normal(0, scatter_deg)
            size = reach * (0.95, 1.05, 1, 0.82)[pair] * rng.uniform(0.9, 1.05)
            # A leg that bends down to the ground looks shorter from above.
            shin = size * rng.uniform(0.55, 1) * (0.7 if tucked else 1)
            links: list[Link] = [
                (heading, 0.13, r, 0.85 * r, swell, 0, Tissue.PLATE, leg),
                (0, 0.38 * size, 0.8 * r, 0.7 * r, swell, spines, leg, leg),
                (curl, 0.17 * shin, 0.55 * r, 0.65 * r, swell / 2, 0, leg, leg),
                (0.6 * curl, 0.2 * shin, 0.6 * r, 0.45 * r, swell / 2, spines, leg, toe),
                (0.5 * curl, 0.22 * shin, 0.4 * r, 0.006, swell / 3, 0, leg, toe),
            ]
            if family.paddles and pair == 3:
                curl = rng.uniform(-35, 55)
                links[1:] = [
                    (0, rng.uniform(0.18, 0.3), r, r, swell, 0, leg, leg),
                    (curl, 0.12, 0.8 * r, r, swell, 0, leg, leg),
                    (curl, 0.22, r, r, 0.04, 0, leg, leg),
                    (rng.normal(20, 40), 0.3, 0.04, 0.04, rng.uniform(0.04, 0.09), 0, leg, toe),
                ]
            segments += _chain(side, hip_x * (1 - 0.42 * share**2), 0.03 + 0.37 * share, links)
    return segments


def _claws(rng: Generator, carapace: Carapace, hip_x: float, folded: bool) -> list[Segment]:
    half_width = carapace.widest[0]
    bulk, reach = rng.uniform(0.07, 0.18), rng.uniform(0.7, 1.25) * (0.35 + half_width)
    arm_deg, hand_deg = rng.uniform(-62, -5), rng.uniform(-185, -105)
    spines, scatter_deg = rng.choice([0, 0.02, 0.04]), rng.uniform(2, 16)
    if rng.random() < 0.1:
        # Small claws, mostly hidden beneath the shell.
        bulk, reach, half_width, folded = 0.7 * bulk, 0.7 * reach, 0.6 * half_width, True
    arm, palm, finger = Tissue.ARM, Tissue.PALM, Tissue.FINGER
    segments = []
    for side in (-1, 1):
        if rng.random() < 0.04:
            continue
        r = bulk * rng.uniform(0.85, 1.2)
        arm_heading = arm_deg + rng.normal(0, scatter_deg)
        hand_heading = hand_deg + rng.normal(0, scatter_deg)
        arm_length = reach * rng.uniform(0.42, 0.62)
        if folded:
            # The hand lies along the shoulder, and hides the shell's edge against the ground.
            arm_heading, hand_heading = rng.uniform(-42, -15), rng.uniform(-172, -140)
            arm_length = max(half_width - hip_x, 0) + rng.uniform(0.05, 0.25)
        turn = hand_heading - arm_heading
        links: list[Link] = [
            (arm_heading, arm_length, 0.7 * r, 0.8 * r, 0.2 * r, spines, arm, arm),
            (0.55 * turn, 0.2 * reach, 0.75 * r, 0.8 * r, 0.25 * r, spines, arm, arm),
            (0.45 * turn, 0.34 * reach, 0.7 * r, 0.85 * r, 0.3 * r, 0, palm, palm),
        ]
        limb = _chain(side, hip_x * 0.9, -0.11, links)
        gape_deg, length = rng.uniform(0, 22), reach * rng.uniform(0.12, 0.19)
        across = np.radians(hand_heading + 90)
        for jaw in (-1, 1):
            x = side * limb[2].x1 + jaw * 0.45 * r * np.cos(across)
            y = limb[2].y1 + jaw * 0.45 * r * np.sin(across)
            links = [
                (hand_heading + jaw * gape_deg, length, 0.45 * r, 0.3 * r, 0, 0, palm, finger),
                (-jaw * 20 - 8, length, 0.3 * r, 0.008, 0.004, 0.006, finger, finger),
            ]
            limb += _chain(side, x, y, links)
        segments += limb
    return segments


def _trim(rng: Generator, carapace: Carapace) -> list[Segment]:
    shell, segments = Tissue.SHELL, []
    # The first rings of the tail peep out behind the shell.
    shown, tail_x = rng.uniform(-0.04, 0.115), carapace.rear_corner[0] * rng.uniform(0.7, 1.4)
    tail = shell if rng.random() < 0.6 else Tissue.LEG
    for y, x in ((0.44 + shown, 0.8 * tail_x), (0.44 + 0.55 * shown, tail_x)):
        segments.append(Segment(-x, y, x, y, 0.03, 0.03, 0.03, 0, tail, tail))
    orbit_x, orbit_y = carapace.orbit
    r, stalk, feeler = rng.uniform(0.015, 0.05), rng.uniform(0.02, 0.11), rng.uniform(-0.2, 0.25)
    for side in (-1, 1):
        eye: Link = (rng.uniform(-70, -10), stalk, 0.7 * r, r, 0, 0, shell, Tissue.EYE)
        segments += _chain(side, 0.72 * orbit_x, orbit_y, [eye])
        if feeler > 0:
            hair: Link = (rng.uniform(-100, -40), feeler, 0.006, 0.002, 0, 0, shell, Tissue.TOE)
            segments += _chain(side, 0.3 * orbit_x, -0.47, [hair])
    return segments


def _plates(rng: Generator, hip_x: float) -> list[Segment]:
    plate, segments = Tissue.PLATE, []
    r = rng.uniform(0.058, 0.072)
    for side in (-1, 1):
        x = side * rng.uniform(0.06, 0.075)
        segments.append(Segment(x, -0.25, 1.1 * x, -0.4, 0.065, 0.06, 0, 0, plate, Tissue.ARM))
        for share in (1, 0.67, 0.33, 0):
            x, y = side * hip_x * (0.92 - 0.4 * share**2), 0.03 + 0.38 * share
            segments.append(Segment(0, 0.08 + 0.25 * share, x, y, r, r, 0.01, 0, plate, plate))
        x = side * hip_x * 0.62
        segments.append(Segment(0, -0.12, x, -0.07, 0.13, 0.085, 0, 0, plate, plate))
    return segments


def _breastplate(rng: Generator, hip_x: float) -> Points:
    """An oval, pointed at the mouth and scalloped where the legs join it."""
    along = np.linspace(0, 1, 48)
    x = np.interp(along, (0, 0.12, 0.3, 0.55, 0.8, 1), (0, 0.45, 0.85, 1, 0.9, 0.6))
    x *= hip_x * rng.uniform(0.75, 1) * (0.92 + 0.1 * np.abs(np.sin(5 * np.pi * along)))
    return mirrored(np.column_stack([x, np.linspace(rng.uniform(-0.3, -0.18), 0.48, 48)]))


def _apron(rng: Generator, hip_x: float, female: bool) -> Points:
    """A female's apron is a broad dome, and a male's a narrow bell."""
    along = np.linspace(0, 1, 24)
    if female:
        tip_y = rng.uniform(-0.2, -0.08)
        profile = np.sqrt(np.sin(np.pi * along * rng.uniform(0.7, 0.85)))
        x = hip_x * rng.uniform(0.8, 1.02) * profile
    else:
        tip_y = rng.uniform(-0.12, 0)
        profile = 0.3 * np.sqrt(np.minimum(5 * along, 1)) + 0.7 * along ** rng.uniform(1, 3.5)
        x = hip_x * rng.uniform(0.42, 0.66) * profile
    half = np.column_stack([x, tip_y + (0.48 - tip_y) * along])
    return mirrored(np.vstack([half, (0, 0.5)]))


def _strings(rng: Generator, carapace: Carapace) -> list[Points]:
    """Turns of string that hold the legs to each side, and one round the whole crab."""
    half_width, along = carapace.widest[0], np.linspace(-1, 1, 16)
    strings = []
    for side in (-1, 1):
        for _ in range(rng.integers(1, 4)):
            x = half_width * rng.uniform(0.85, 1.3) + rng.normal(0, 0.06) * along - 0.1 * along**2
            strings.append(np.column_stack([side * x, 0.52 * along - 0.05]))
    if rng.random() < 0.6:
        y = rng.uniform(-0.25, 0.2) + rng.normal(0, 0.06) * along + 0.04 * along**2
        strings.append(np.column_stack([(half_width + 0.35) * along, y]))
    return strings
