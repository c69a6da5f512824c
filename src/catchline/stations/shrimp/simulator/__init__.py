"""A ringing whisker with two PVDF films, stroked by shrimp of five species.

The body lifts the whisker, and its surface shakes it. Shell is stiffer and rougher than flesh and
has grooves and edges, but flesh has segments, tears and stick-slip of its own. Lengths are the
paper's; every other figure is a plausible guess, not a measurement.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Annotated, Any, Literal

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from pydantic import Field

from catchline.core.declaration.station import Specimen
from catchline.core.declaration.stream import Block, Passage
from catchline.core.piece import Piece

RATE_HZ = 1300.0
STROKE_SAMPLES = 2500
CHANNEL_NAMES = ("texture", "hardness")
STREAM_BELT_MM_S = 200.0
_FULL_SCALE_COUNTS = 1023
_SURFACE_STEP_MM = 0.05
_FILM_LEAK_S = 0.02
# Each mode's frequency in Hz, its damping ratio, and how strongly each film feels it.
_MODES = ((32.0, 0.3, (0.3, 1.0)), (140.0, 0.08, (0.8, 0.3)), (390.0, 0.05, (0.7, 0.1)))


@dataclass(frozen=True)
class Species:
    name: str
    length_mm: tuple[float, float]
    # Relative to the first species.
    height: float
    flesh_firmness: float
    shell_roughness: float
    grain_mm: float


SpeciesName = Literal[
    "Macrobrachium rosenbergii",
    "Panulirus argus",
    "Penaeus chinensis",
    "Oratosquilla oratoria",
    "Metapenaeus ensis",
]
SPECIES = (
    Species("Macrobrachium rosenbergii", (82, 98), 1.0, 1.0, 1.0, 0.30),
    Species("Panulirus argus", (131, 159), 1.3, 1.15, 1.25, 0.45),
    Species("Penaeus chinensis", (107, 128), 0.9, 0.9, 0.75, 0.24),
    Species("Oratosquilla oratoria", (113, 131), 0.85, 0.8, 1.2, 0.38),
    Species("Metapenaeus ensis", (73, 84), 0.8, 1.05, 0.8, 0.26),
)


@dataclass(frozen=True)
class Body:
    """The force on the whisker's tip, every 0.05 mm from the front of the body."""

    species: str
    force: NDArray[np.float64]
    shell_mm: tuple[float, float] | None

    @property
    def length_mm(self) -> float:
        return len(self.force) * _SURFACE_STEP_MM


@dataclass(frozen=True)
class Rig:
    """What stays the same from one shrimp to the next."""

    gains: NDArray[np.float64]
    offsets_counts: NDArray[np.float64]
    hum_counts: NDArray[np.float64]
    hum_hz: float
    phase: float
    noise_counts: float
    wear: float

    @classmethod
    def draw(cls, rng: Generator, wear: float = 0.0) -> "Rig":
        return cls(
            gains=rng.lognormal(0, 0.12, 2),
            offsets_counts=rng.normal((500, 530), 15),
            hum_counts=rng.uniform(1, 7, 2),
            hum_hz=rng.normal(50, 0.05),
            phase=rng.uniform(0, 2 * np.pi),
            noise_counts=rng.uniform(0.7, 1.0),
            wear=wear,
        )

    def record(self, rng: Generator, force: NDArray[np.float64], first_index: int) -> NDArray[Any]:
        """The ADC's counts for a force sampled at its rate."""
        count = len(force)
        padded = 1 << (count + 512).bit_length()
        spectrum = np.fft.rfft(force, padded)[:, None] * _response(padded, self.wear)
        films = np.fft.irfft(spectrum, axis=0)[:count]
        time_s = (first_index + np.arange(count))[:, None] / RATE_HZ
        mains = 2 * np.pi * self.hum_hz * time_s + self.phase
        counts = (
            self.offsets_counts
            + 220 * (1 - 0.55 * self.wear) * self.gains * films
            + self.hum_counts * (np.sin(mains) + 0.15 * np.sin(3 * mains))
            + 12 * np.sin(0.6 * time_s + self.phase * np.array([1, 2]))
            + rng.normal(0, self.noise_counts * (1 + self.wear), (count, 2))
        )
        return np.asarray(np.clip(np.rint(counts), 0, _FULL_SCALE_COUNTS), np.int16)


@lru_cache(maxsize=4)
def _response(count: int, wear: float) -> NDArray[np.complex128]:
    """Each film's response to force, at the frequencies of a transform of `count` samples."""
    laplace = 2j * np.pi * np.fft.rfftfreq(count, 1 / RATE_HZ)[:, None]
    response = np.zeros((len(laplace), 2), complex)
    for frequency_hz, damping, shares in _MODES:
        # A worn whisker is slacker, and the slime on it damps its ringing.
        natural = 2 * np.pi * frequency_hz * (1 - 0.15 * wear)
        friction = 2 * damping * (1 + wear) * natural * laplace
        response += np.array(shares) * natural**2 / (laplace**2 + friction + natural**2)
    response *= laplace / (laplace + 1 / _FILM_LEAK_S)
    return response


def draw_body(
    rng: Generator,
    species: Species | None = None,
    shell: bool | None = None,
    least_patch_mm: float = 6,
) -> Body:
    """Half are peeled. Of the rest, most keep only a patch of shell."""
    species = species or SPECIES[rng.integers(len(SPECIES))]
    length_mm = rng.uniform(*species.length_mm)
    along_mm = np.arange(0, length_mm, _SURFACE_STEP_MM)
    along = along_mm / length_mm
    lift = species.height * rng.lognormal(0, 0.12) * (1 - 0.45 * along)
    lift *= np.tanh(along_mm / 3) * np.tanh((length_mm - along_mm) / 4)

    shell_mm, covered = None, np.zeros_like(along)
    if rng.random() < 0.5 if shell is None else shell:
        patch_mm = least_patch_mm * (1.8 * length_mm / least_patch_mm) ** rng.random()
        patch_mm = min(length_mm, patch_mm)
        start_mm = rng.uniform(0, length_mm - patch_mm)
        shell_mm = (start_mm, start_mm + patch_mm)
        covered = np.clip(np.minimum(along_mm - start_mm, shell_mm[1] - along_mm) / 0.5, 0, 1)

    joints_mm = length_mm * (np.arange(1, 6) + rng.normal(0, 0.12, 5)) / 6
    tears_mm = rng.uniform(0, length_mm, rng.poisson(1.2))
    firmness = species.flesh_firmness * rng.lognormal(0, 0.12)
    flesh = firmness * (
        1
        - 0.15 * _dents(along_mm, joints_mm, 1.5)
        - rng.uniform(0.1, 0.35) * _dents(along_mm, tears_mm, rng.uniform(0.4, 1.2))
        + rng.uniform(0.03, 0.09) * _grain(rng, len(along), 2.5)
        + 0.03 * rng.lognormal(0, 0.2) * _grain(rng, len(along), 0.3)
    )
    roughness = 0.08 * species.shell_roughness * rng.lognormal(0, 0.2)
    stiffness = firmness * rng.uniform(1.25, 1.6)
    plate = stiffness * (
        1
        - 0.35 * _dents(along_mm, joints_mm, 0.4)
        + roughness * _grain(rng, len(along), species.grain_mm)
    )
    return Body(species.name, lift * (covered * plate + (1 - covered) * flesh), shell_mm)


def _dents(along_mm: NDArray[Any], centres_mm: NDArray[Any], width_mm: float) -> NDArray[Any]:
    # Beyond a few widths a dent is nothing, and the exponential is slow where it underflows.
    widths = np.minimum(np.abs(along_mm - centres_mm[:, None]) / width_mm, 10)
    return np.asarray(np.exp(-(widths**2)).sum(axis=0))


def _grain(rng: Generator, count: int, size_mm: float) -> NDArray[np.float64]:
    """A random surface of unit variance, whose bumps are about `size_mm` long."""
    kernel = np.hanning(round(2 * size_mm / _SURFACE_STEP_MM) + 1)
    kernel /= np.linalg.norm(kernel)
    return np.convolve(rng.normal(size=count + len(kernel) - 1), kernel, "valid")


def stroke_force(body: Body, arrival_mm: float, belt_mm_s: float, count: int) -> NDArray[Any]:
    """The force at each of `count` samples, for a body that starts `arrival_mm` upstream."""
    travel_mm = np.arange(count) * belt_mm_s / RATE_HZ - arrival_mm
    along_mm = np.arange(len(body.force)) * _SURFACE_STEP_MM
    return np.asarray(np.interp(travel_mm, along_mm, body.force, left=0, right=0))


def _facts(belt_mm_s: float) -> dict[str, Any]:
    return {"rate_hz": RATE_HZ, "belt_mm_s": belt_mm_s, "channel_names": list(CHANNEL_NAMES)}


def simulate(
    rng: Generator,
    *,
    drift: float = 0.0,
    senses: Annotated[
        Literal["touch", "camera", "both"],
        Field(description="Whether each shrimp has a stroke, a photo or both."),
    ] = "touch",
    species: Annotated[SpeciesName | None, Field(description="One species, not all five.")] = None,
    shell: Annotated[bool | None, Field(description="All shell-on, or all peeled.")] = None,
    paper: Annotated[
        bool, Field(description="The paper's belt speed, with each stroke begun by its laser.")
    ] = False,
) -> Specimen:
    """One shrimp. The camera alone also meets flakes of shell that are too small to feel."""
    kind = next((each for each in SPECIES if each.name == species), None)
    body = draw_body(rng, kind, shell, least_patch_mm=3 if senses == "camera" else 6)
    piece = Piece() if senses == "camera" else _stroke(rng, body, drift, paper)
    labels: dict[str, Any] = {"shell": body.shell_mm is not None}
    if senses != "touch":
        from catchline.stations.shrimp.simulator.photo import MM_PER_PX, photograph

        photo, weight_g = photograph(rng, body.species, body.length_mm, body.shell_mm, drift)
        piece = Piece({**piece.arrays, "photo": photo}, {**piece.facts, "mm_per_px": MM_PER_PX})
        labels["weight_g"] = round(weight_g, 2)
    return Specimen(piece, labels, body.species)


simulate_photo = partial(simulate, senses="camera")


def _stroke(rng: Generator, body: Body, drift: float, paper: bool) -> Piece:
    """In the paper's window, at a belt speed from the paper's to the stream's."""
    belt_mm_s = 100.0 if paper else float(rng.integers(100, 221))
    true_mm_s = belt_mm_s * rng.uniform(0.97, 1.03)
    spare_mm = true_mm_s * STROKE_SAMPLES / RATE_HZ - body.length_mm
    arrival_mm = rng.uniform(14, 16) if paper else spare_mm * rng.uniform(0.15, 0.7)
    force = stroke_force(body, arrival_mm, true_mm_s, STROKE_SAMPLES)
    return Piece({"stroke": Rig.draw(rng, drift).record(rng, force, 0)}, _facts(belt_mm_s))


def stream(rng: Generator, *, per_minute: float, drift: float = 0.0) -> Iterator[Passage]:
    """Mixed species at 0.2 m/s. The trigger is a beam at the whisker, true while it is broken.

    A body too long for its place on the belt delays the next, so shrimp never touch.
    """
    rig = replace(Rig.draw(rng, drift), gains=np.ones(2), noise_counts=0.85)
    samples_per_mm = RATE_HZ / STREAM_BELT_MM_S
    pitch_mm = 60 * STREAM_BELT_MM_S / per_minute
    index, idle_mm = 0, STREAM_BELT_MM_S
    while True:
        body = draw_body(rng)
        slack_mm = max(0.0, pitch_mm - body.length_mm - 40)
        arrival_mm = idle_mm + 5 + slack_mm * rng.random()
        count = round((idle_mm + body.length_mm + 40 + slack_mm) * samples_per_mm)
        force = stroke_force(body, arrival_mm, STREAM_BELT_MM_S, count)
        start, end = (round(mm * samples_per_mm) for mm in arrival_mm + np.r_[0, body.length_mm])
        trigger = np.zeros(count, bool)
        trigger[start:end] = True
        yield Passage(
            Block(rig.record(rng, force, index), index, trigger),
            _facts(STREAM_BELT_MM_S),
            {"shell": body.shell_mm is not None},
            index + start,
            index + end,
        )
        index, idle_mm = index + count, 0.0
