"""Simulated fish under a simulated line-laser profiler."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field

from catchline.core.declaration.station import Specimen
from catchline.core.declaration.stream import Block, Passage
from catchline.core.piece import Piece
from catchline.stations.fish.simulator.anatomy import NEWCOMER, PAPER_CARP, SPECIES, Fish, Grid

BELT_DISTANCE_MM = 250.0
FIELD_MM = 192.0
RATE_HZ = 2000.0
MM_PER_COUNT = 0.05
_MARGIN_MM = 20.0
# The least belt that a streamed fish has to itself.
_SLOT_MM = 375.0


@dataclass(frozen=True)
class Pose:
    """Where a fish's middle lies, where its tail points, and how it is bent."""

    along_mm: float
    across_mm: float
    yaw_rad: float = 0.0
    # The sideways sag of the ends, as a share of the length.
    bend: float = 0.0
    left_side_up: bool = True

    @classmethod
    def random(cls, rng: Generator, along_mm: float) -> "Pose":
        return cls(
            along_mm,
            FIELD_MM / 2 + rng.uniform(-8, 8),
            rng.uniform(-0.2, 0.2) + np.pi * (rng.random() < 0.5),
            rng.uniform(-0.04, 0.04),
            bool(rng.random() < 0.5),
        )


def lay(fish: Fish, pose: Pose, along_mm: Grid, across_mm: Grid) -> Grid:
    """The fish's height above the belt, at each profile's position and each point's."""
    x, y = along_mm - pose.along_mm, across_mm - pose.across_mm
    cosine, sine = float(np.cos(pose.yaw_rad)), float(np.sin(pose.yaw_rad))
    # Most of the belt lies outside the box round the fish, its fins and its bend.
    long_mm = (0.51 + 1.5 * abs(pose.bend)) * fish.length_mm
    wide_mm = fish.depth_mm / 2 + (0.055 + abs(pose.bend)) * fish.length_mm
    rows = np.abs(x) < long_mm * abs(cosine) + wide_mm * abs(sine)
    columns = np.abs(y) < long_mm * abs(sine) + wide_mm * abs(cosine)
    x, y = x[rows, None], y[columns]
    along, across = x * cosine + y * sine, y * cosine - x * sine
    if pose.bend:
        # The body follows a circle, and the skull stays straight.
        radius = fish.length_mm / (8 * pose.bend)
        sign = float(np.sign(radius))
        angle = np.maximum(
            np.arctan2(along, sign * (radius - across)),
            (1.1 * fish.head_mm - fish.length_mm / 2) / abs(radius),
        )
        cosines, sines, inward = np.cos(angle), np.sin(angle), sign * (radius - across)
        along, across = (
            abs(radius) * angle + along * cosines - inward * sines,
            radius - sign * (along * sines + inward * cosines),
        )
    height_mm = np.zeros((len(rows), len(columns)), np.float32)
    dorsal = across if pose.left_side_up else -across
    height_mm[np.ix_(rows, columns)] = fish.height_mm(along + fish.length_mm / 2, dorsal)
    return height_mm


def scan(height_mm: Grid, pitch_mm: float, tilt: float, rng: Generator) -> Grid:
    """Distances from the sensor, with a tilted and vibrating belt, noise, spikes and dropouts."""
    profile_count, point_count = height_mm.shape
    phases = np.arange(profile_count)[:, None] * rng.uniform(0.05, 0.5, 3) + rng.uniform(0, 7, 3)
    vibration_mm = np.sin(phases) @ rng.uniform(0.02, 0.12, 3)
    distance = rng.standard_normal(height_mm.shape, np.float32)
    distance *= rng.uniform(0.03, 0.08)
    distance -= height_mm
    distance += (BELT_DISTANCE_MM + tilt * pitch_mm * np.arange(point_count)).astype(np.float32)
    distance += vibration_mm[:, None].astype(np.float32)

    spikes = rng.integers(distance.size, size=distance.size // 1000)
    distance.flat[spikes] += rng.normal(0, 12, len(spikes))
    distance.flat[rng.integers(distance.size, size=distance.size // 150)] = np.nan
    # The camera cannot see behind a steep fall, nor into the glare of wet skin.
    distance[1:][np.diff(height_mm, axis=0) < -3] = np.nan
    wet_profiles = np.flatnonzero(height_mm[:, point_count // 2])
    for row in rng.choice(wet_profiles, rng.poisson(3) if len(wet_profiles) else 0):
        column = int(point_count * rng.uniform(0.35, 0.65))
        width = int(rng.uniform(1, 5) / pitch_mm)
        distance[row : row + rng.integers(2, 9), column : column + width] = np.nan
    return distance


def simulate(
    rng: Generator,
    *,
    drift: float = 0.0,
    species: Annotated[
        Literal["carp", "trout", "mackerel", "bream", "perch", "pike"] | None,
        Field(description="carp, trout, mackerel, bream, perch or pike; otherwise a mix"),
    ] = None,
    paper: Annotated[
        bool, Field(description="As in the paper: straight, head first, and carp of its Table 1")
    ] = False,
    head_spread: Annotated[
        float | None,
        Field(ge=0, le=0.1, description="Of the head's share of the length; 0 fixes that share"),
    ] = None,
) -> Specimen:
    """One fish. `drift` is the chance of a new species."""
    name = species or ("carp" if paper else str(rng.choice(list(SPECIES))))
    if rng.random() < drift:
        name = "pike"
    kind = PAPER_CARP if paper and name == "carp" else SPECIES.get(name, NEWCOMER)
    fish = Fish(kind if head_spread is None else replace(kind, head_spread=head_spread), rng)
    step_mm, pitch_mm = 0.6, 0.6
    span_mm = fish.length_mm + 2 * _MARGIN_MM
    height_mm = lay(
        fish,
        Pose(span_mm / 2, FIELD_MM / 2) if paper else Pose.random(rng, span_mm / 2),
        np.arange(0, span_mm, step_mm, dtype=np.float32),
        np.arange(0, FIELD_MM, pitch_mm, dtype=np.float32),
    )
    profiles = scan(height_mm, pitch_mm, rng.uniform(-0.03, 0.03), rng)
    piece = Piece({"profiles": profiles}, {"step_mm": step_mm, "pitch_mm": pitch_mm})
    return Specimen(piece, _labels(fish, rng), name)


def stream(rng: Generator, *, per_minute: float) -> Iterator[Passage]:
    """The belt runs at 1 m/s, or faster if the fish need room, and its speed wavers by 3%."""
    belt_mm_s = max(1000.0, _SLOT_MM * per_minute / 60)
    step_mm, pitch_mm = belt_mm_s / RATE_HZ, FIELD_MM / 640
    facts = {
        "rate_hz": RATE_HZ,
        "belt_mm_s": belt_mm_s,
        "step_mm": step_mm,
        "pitch_mm": pitch_mm,
        "mm_per_count": MM_PER_COUNT,
    }
    across_mm = np.arange(640, dtype=np.float32) * pitch_mm
    tilt = rng.uniform(-0.02, 0.02)
    profile_count = round(RATE_HZ * 60 / per_minute)
    first_index = 0
    while True:
        indices = first_index + np.arange(profile_count)
        travel_mm = step_mm * (indices + 0.03 * 200 * np.sin(indices / 200))
        along_mm = (travel_mm - travel_mm[0]).astype(np.float32)
        fish = Fish(SPECIES[rng.choice(list(SPECIES))], rng)
        pose = Pose.random(rng, float(along_mm[-1]) / 2 + rng.uniform(-8, 8))
        height_mm = lay(fish, pose, along_mm, across_mm)
        occupied = indices[height_mm.any(axis=1)]
        counts = np.round(travel_mm / MM_PER_COUNT).astype(np.int64)
        block = Block(scan(height_mm, pitch_mm, tilt, rng), first_index, encoder_counts=counts)
        yield Passage(block, facts, _labels(fish, rng), int(occupied[0]), int(occupied[-1]) + 1)
        first_index += profile_count


def _labels(fish: Fish, rng: Generator) -> dict[str, float]:
    """As callipers and a scale would give them."""
    return {
        "head_mm": round(fish.head_mm + rng.normal(0, 0.25), 1),
        "length_mm": round(fish.length_mm, 1),
        "weight_g": round(fish.weight_g, 1),
    }
