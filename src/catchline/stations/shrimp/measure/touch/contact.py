"""Where in a recording the contact lies."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from catchline.core.method import State
from catchline.stations.shrimp.measure.touch import limits
from catchline.stations.shrimp.measure.touch.stroke import Signal

_BETWEEN_MAINS_HZ = 55.0


@dataclass(frozen=True, eq=False)
class Vibration:
    """Each channel's sharp vibration, as its power over the frame that starts at each sample."""

    power: Signal
    frame: int

    @classmethod
    def of(cls, signal: Signal, rate_hz: float, frame: int) -> "Vibration":
        # Passes the middle of the spectrum, with zeros at 0 Hz and between the two mains.
        sharp = signal[:, 2:] - signal[:, :-2]
        twice_cosine = 2 * math.cos(4 * math.pi * min(_BETWEEN_MAINS_HZ / rate_hz, 0.06))
        sharp = sharp[:, 4:] + sharp[:, :-4] - twice_cosine * sharp[:, 2:-2]
        power, width = sharp * sharp, 1
        while width < frame and 4 * width <= sharp.shape[1]:
            power, width = power[:, width:] + power[:, :-width], 2 * width
        power /= width
        return cls(power, width)

    @cached_property
    def floors(self) -> Signal:
        frames = np.sort(self.power[:, :: self.frame])
        # Stretches with no noise at all are padding, and say nothing of the floor.
        padded = (frames <= 1e-10 * frames[:, -1:]).sum(axis=1)
        ranks = np.minimum(padded + min(2, frames.shape[1] // 8), frames.shape[1] - 1)
        return np.asarray(np.maximum(frames[np.arange(len(frames)), ranks], 1e-30))

    def summary(self) -> tuple[Signal, float, bool]:
        """The floors, the peak as a multiple of its floor, and whether both ends are quiet."""
        loudness = (self.power / self.floors[:, None]).max(axis=0)
        return (
            self.floors,
            float(loudness.max()),
            bool(max(loudness[[0, -1]]) < limits.CONTACT_EDGE_POWER),
        )


@dataclass(frozen=True)
class Contact:
    start: int
    end: int
    # The longest quiet stretch inside it, in samples.
    pause: int
    # Whether there should have been a contact to feel, and was none.
    missing: bool = False
    # Whether it reaches an end of a recording that should be idle there.
    cut: bool = False
    # Whether every channel stands still in it or beside it, where a live sensor has noise.
    frozen: bool = False


@dataclass(frozen=True)
class ContactFinder:
    """What training showed of the quiet around a contact.

    A whisker is idle before and after a shrimp, and that quiet is cut off. Where the training
    strokes were contact throughout, only what is far quieter than any of them is cut off.
    """

    idle_around: bool
    always_clear: bool
    floors: tuple[float, ...]

    @classmethod
    def learn(cls, summaries: Sequence[tuple[Signal, float, bool]]) -> "ContactFinder":
        floors, peaks, quiet_ends = map(np.array, zip(*summaries, strict=True))
        idle_around = bool(
            np.mean(peaks > limits.CLEAR_CONTACT_POWER) >= 0.9 and quiet_ends.mean() >= 0.6
        )
        floor = np.quantile(floors, 0.5 if idle_around else 0.02, axis=0)
        # Rounded, so that similar training sets agree and can share their measurements.
        rounded = 2.0 ** np.round(np.log2(floor, dtype=float))
        return cls(
            idle_around,
            bool(np.mean(peaks > limits.CLEAR_CONTACT_POWER) > 0.98),
            tuple(rounded.tolist()),
        )

    @classmethod
    def from_state(cls, state: State) -> "ContactFinder":
        return cls(state["idle_around"], state["always_clear"], tuple(state["floors"]))

    def to_state(self) -> State:
        return {
            "idle_around": self.idle_around,
            "always_clear": self.always_clear,
            "floors": self.floors,
        }

    @cached_property
    def _usual(self) -> Signal:
        return np.array(self.floors, np.float32)

    def is_noisy(self, vibration: Vibration) -> bool:
        return self.idle_around and bool((vibration.floors > 3 * self._usual).any())

    def find(self, vibration: Vibration) -> Contact:
        usual = self._usual
        if self.idle_around:
            thresholds = limits.CONTACT_EDGE_POWER * np.minimum(
                np.maximum(vibration.floors, usual), 8 * usual
            )
        else:
            thresholds = usual / 4
        felt = (vibration.power > thresholds[:, None]).any(axis=0).nonzero()[0]
        reach = vibration.frame + 6
        if not len(felt):
            missing = self.idle_around and self.always_clear
            return Contact(0, vibration.power.shape[1] + reach - 1, 0, missing)
        start, end, pause = int(felt[0]), int(felt[-1]) + reach, 0
        if len(felt) <= felt[-1] - felt[0]:
            start, end, pause = self._without_clicks(felt, reach)
        if not self.idle_around:
            # The first frame to hear a contact only just reaches it, so most of it is padding.
            padded_start, padded_end = start > 0, felt[-1] + 1 < vibration.power.shape[1]
            if end - start > 4 * reach:
                start, end = start + (reach - 1) * padded_start, end - (reach - 1) * int(padded_end)
            return Contact(start, end, pause)
        cut = start == 0 or end - reach + 1 == vibration.power.shape[1]
        around = vibration.power[:, max(0, start - 2 * reach) : end + reach]
        frozen = bool((around <= 1e-6 * usual[:, None]).all(axis=0).any())
        return Contact(start, end, pause, cut=cut, frozen=frozen)

    def _without_clicks(self, felt: NDArray[np.intp], reach: int) -> tuple[int, int, int]:
        """The start, end and longest pause, leaving out lone clicks far from a long contact."""
        pauses = felt[1:] - felt[:-1] - 1
        breaks = (pauses > 2 * reach).nonzero()[0].tolist()
        runs = list(zip([0, *(at + 1 for at in breaks)], [*breaks, len(felt) - 1], strict=True))
        if self.idle_around and max(felt[last] - felt[first] for first, last in runs) > 4 * reach:
            runs = [(first, last) for first, last in runs if felt[last] - felt[first] > reach]
        first, last = runs[0][0], runs[-1][1]
        return int(felt[first]), int(felt[last]) + reach, int(pauses[first:last].max(initial=0))
