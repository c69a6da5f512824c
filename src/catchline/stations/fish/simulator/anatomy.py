"""Simulated fish: a body lying on its side, with gill cover, eye and fins.

The species are caricatures with invented proportions, apart from the carp's size, which is the
paper's. Lengths are shares of the total length unless a name says otherwise.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Grid = NDArray[np.float32]

_TAIL_START = 0.84
_FIN_MM = 1.6
_G_PER_ML = 1.04


@dataclass(frozen=True)
class Species:
    length_mm: float
    length_spread: float
    head: float
    depth: float
    thickness: float
    deepest_at: float
    # Lower is blunter.
    snout_taper: float
    # How far the trailing edge lies behind the groove's floor, as a share of the head.
    flap: float
    # How much each varies in fish of one length. The body gives away only part of the head's.
    head_spread: float = 0.04
    depth_spread: float = 0.04
    thickness_spread: float = 0.05


SPECIES = {
    "carp": Species(223.6, 0.04, 0.244, 0.42, 0.21, 0.38, 0.75, 0.030),
    "trout": Species(265.0, 0.05, 0.195, 0.22, 0.115, 0.42, 0.65, 0.025),
    "mackerel": Species(250.0, 0.05, 0.225, 0.18, 0.115, 0.44, 0.80, 0.028),
    "bream": Species(215.0, 0.07, 0.205, 0.38, 0.12, 0.42, 0.85, 0.036),
    "perch": Species(205.0, 0.08, 0.275, 0.28, 0.14, 0.36, 0.70, 0.034),
}
# The paper's Table 1. The head varies by 4.6% and the length by 4.0%, which leaves the head 2.3% of
# its own. Depth and thickness vary no more than the length does, so they get none of their own.
PAPER_CARP = replace(
    SPECIES["carp"],
    depth=100.9 / 223.6,
    thickness=47.49 / 223.6,
    head_spread=0.023,
    depth_spread=0.0,
    thickness_spread=0.0,
)
NEWCOMER = Species(280.0, 0.03, 0.26, 0.155, 0.095, 0.52, 0.95, 0.024)


class Fish:
    """One animal, drawn at random from its species."""

    def __init__(self, species: Species, rng: Generator) -> None:
        def vary(mean: float, spread: float) -> float:
            return mean * float(np.exp(spread * np.clip(rng.normal(), -2.5, 2.5)))

        self.length_mm = vary(species.length_mm, species.length_spread)
        head_factor = vary(1.0, species.head_spread)
        self.head_mm = species.head * self.length_mm * head_factor
        self.depth_mm = vary(species.depth * self.length_mm, species.depth_spread)
        self.thickness_mm = vary(species.thickness * self.length_mm, species.thickness_spread)
        self._deepest_at = vary(species.deepest_at, 0.03) * head_factor**0.5
        self._snout_taper = vary(species.snout_taper, 0.05)
        self._floor_mm = self.head_mm * (1 - vary(species.flap, 0.15))
        faint = rng.random() < 0.06
        self._groove_mm = vary(0.0018 * self.length_mm, 0.3) * (0.15 if faint else 1.0)
        # At its trailing edge the cover meets a rising shoulder, or gapes above it.
        self._shoulder_mm = self._groove_mm * rng.uniform(0, 1.5)
        if rng.random() < 0.15:
            self._shoulder_mm = -self._groove_mm * rng.uniform(2, 5)
            self._groove_mm *= 0.2
        self._apex = rng.uniform(-0.1, 0.3)
        self._sweep = rng.uniform(0.15, 0.32)
        self._preopercle = (rng.uniform(0.66, 0.76), vary(0.0008 * self.length_mm, 0.4))
        self._pectoral = (rng.uniform(1.04, 1.14), vary(0.003 * self.length_mm, 0.4))
        self._scale_mm = vary(0.022 * self.length_mm, 0.2)

    @property
    def weight_g(self) -> float:
        half_depth_mm, _, _, half_thickness_mm, _ = self._sections()[:, 1:-1]
        mean_area_mm2 = np.pi * float(np.mean(half_depth_mm * half_thickness_mm))
        return _G_PER_ML * mean_area_mm2 * self.length_mm / 1000

    def height_mm(self, along_mm: Grid, dorsal_mm: Grid) -> Grid:
        """The upper surface above the belt, at distances from the snout and from the midline."""
        table = self._sections()
        index = np.clip(along_mm * ((table.shape[1] - 3) / self.length_mm) + 1.5, 0, None)
        index = np.minimum(index.astype(np.intp), table.shape[1] - 1)
        half_depth, back_fin, belly_fin = (row[index] for row in table[:3])
        fins = (dorsal_mm < back_fin) & (dorsal_mm > -belly_fin)
        height: Grid = fins * np.float32(_FIN_MM)
        body = np.abs(dorsal_mm) < half_depth
        along, dorsal = along_mm[body], dorsal_mm[body]
        stations_mm = (np.arange(table.shape[1]) - 1) * self.length_mm / (table.shape[1] - 3)
        half_depth, half_thickness, middle = (
            np.interp(along, stations_mm, table[row]).astype(np.float32) for row in (0, 3, 4)
        )
        dome = np.sqrt(np.maximum(1 - (dorsal / np.maximum(half_depth, 0.1)) ** 2, 0))
        surface = middle + half_thickness * dome
        scales = np.sin((along + dorsal) * (4.4 / self._scale_mm))
        scales *= np.sin((along - dorsal) * (4.4 / self._scale_mm))
        surface += 0.05 * scales * (along > self.head_mm)
        front = along < 2.2 * self.head_mm
        gill_half_depth_mm = float(np.interp(self.head_mm, stations_mm, table[0]))
        surface[front] += self._relief_mm(along[front], dorsal[front], gill_half_depth_mm)
        height[body] = np.maximum(surface, _FIN_MM)
        return height

    def _sections(self) -> Grid:
        """Half depth, the fins' reach, half thickness and mid height, with empty end columns."""
        at = np.linspace(0, 1, 1000)

        def spindle(peak: float, taper: float, end: float) -> NDArray[np.float64]:
            rise = np.sin(np.pi / 2 * np.minimum(at / peak, 1)) ** taper
            fall = np.cos(np.pi / 2 * np.clip((at - peak) / (_TAIL_START - peak), 0, 1)) ** 2
            return np.asarray(rise * (end + (1 - end) * fall))

        def fin(start: float, end: float, reach: float) -> NDArray[np.float64]:
            return np.interp(at, [start, start + 0.03, end], [0, reach * self.length_mm, 0])

        tail = np.clip((at - _TAIL_START) / (1 - _TAIL_START), 0, 1)
        half_depth = self.depth_mm / 2 * spindle(self._deepest_at, self._snout_taper, 0.36)
        half_depth += 0.06 * self.length_mm * tail
        half_thickness = self.thickness_mm / 2 * spindle(0.85 * self._deepest_at, 0.55, 0.25)
        half_thickness *= (1 - tail) ** 3
        # The stiff head stands clear of the belt, and the tail sags onto it.
        middle = np.where(at < 0.85 * self._deepest_at, self.thickness_mm / 2, half_thickness)
        back, belly = half_depth + fin(0.42, 0.64, 0.05), half_depth + fin(0.64, 0.76, 0.04)
        table = np.array([half_depth, back, belly, half_thickness, middle], np.float32)
        return np.pad(table, ((0, 0), (1, 1)))

    def _relief_mm(self, along: Grid, dorsal: Grid, half_depth_mm: float) -> Grid:
        head = self.head_mm
        across = dorsal / half_depth_mm
        sweep_mm = self._sweep * head * (across - self._apex) ** 2
        behind = (along + sweep_mm - self._floor_mm) / (0.025 * head)
        relief = -self._groove_mm * _bell(behind) * _bell(across**2)
        behind = (along + sweep_mm - head) / (0.025 * head)
        relief += self._shoulder_mm * 0.5 * np.tanh(behind) * _bell(behind / 10)

        place, depth_mm = self._preopercle
        behind = (along + 0.8 * sweep_mm - place * head) / (0.025 * head)
        relief -= depth_mm * _bell(behind) * _bell((across + 0.2) / 0.45)

        from_eye = np.hypot(along - 0.33 * head, dorsal - 0.2 * half_depth_mm) / (0.09 * head)
        relief += 0.012 * head * (_bell(from_eye * 1.6) - 0.7 * _bell((from_eye - 1.1) * 4))

        place, height_mm = self._pectoral
        on_fin = (along - place * head) / (0.65 * head)
        beside = (across + 0.5 + 0.1 * on_fin) / (0.1 + 0.12 * np.clip(on_fin, 0, 1))
        blade = (np.tanh(on_fin * 25) - np.tanh((on_fin - 1) * 15)) / 2
        return np.asarray(relief + height_mm * blade * _bell(beside**2), np.float32)


def _bell(x: NDArray[np.floating]) -> Grid:
    return np.asarray(np.exp(-0.5 * np.minimum(x * x, 60)), np.float32)
