"""What every method asks of a stroke before measuring it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.core.method import State
from catchline.core.piece import Piece
from catchline.core.reasons import Reason, as_reasons
from catchline.core.units import split_unit, unit_factor
from catchline.stations.shrimp import text
from catchline.stations.shrimp.measure.touch import limits

# Channels x samples.
Signal = NDArray[np.float32]

_HUGE = 1e15


@dataclass(frozen=True)
class Sensor:
    """The channels, units and rate that a model was trained on."""

    channel_count: int
    channel_names: tuple[str, ...]
    rate_hz: float
    # One for each channel, or none at all. "" is a unit that the training files did not state.
    channel_units: tuple[str, ...] = ()

    @classmethod
    def from_state(cls, state: State) -> "Sensor":
        units = tuple(state.get("channel_units", ()))
        return cls(state["channel_count"], tuple(state["channel_names"]), state["rate_hz"], units)

    def to_state(self) -> State:
        return {
            "channel_count": self.channel_count,
            "channel_names": self.channel_names,
            "rate_hz": self.rate_hz,
            "channel_units": self.channel_units,
        }

    def name(self, channel: int) -> str:
        return self.channel_names[channel] if self.channel_names else str(channel + 1)

    def signal(self, piece: Piece) -> Signal:
        """The piece's samples in the model's channel order and units, less each channel's first."""
        samples = samples_of(piece)
        columns = self._columns(piece.facts.get("channel_names", ()), samples.shape[1])
        channels = np.array([samples[:, column] for column in columns], dtype=float)
        lows, highs = channels.min(axis=1, keepdims=True), channels.max(axis=1, keepdims=True)
        extreme = (channels == lows) | (channels == highs)
        allowed = limits.MAX_CLIPPED_SHARE * len(samples)
        for channel, (low, high) in enumerate(zip(lows.flat, highs.flat, strict=True)):
            if np.count_nonzero(extreme[channel]) > allowed or not -_HUGE < low < high < _HUGE:
                _check_channel(channels, channel, self.name(channel), piece.facts.get("full_scale"))
        if self.channel_units and (units := piece.facts.get("channel_units")):
            channels *= [[self._factor(own, units[column])] for own, column in enumerate(columns)]
        # Single precision is enough once the offset has gone.
        channels -= channels[:, :1].copy()
        return channels.astype(np.float32)

    def rate_of(self, piece: Piece) -> tuple[float, list[Reason]]:
        """The piece's rate, and the doubt if it had to be assumed."""
        if rate_hz := piece.facts.get("rate_hz"):
            return rate_hz, []
        assumed = text.RATE_ASSUMED(rate_hz=self.rate_hz)
        return self.rate_hz, list(as_reasons(assumed, piece.facts.get("rate_doubt")))

    def _factor(self, channel: int, unit: str) -> float:
        wanted = self.channel_units[channel]
        factor = unit_factor(unit, wanted) if unit and wanted else 1.0
        if factor is None:
            name = self.name(channel)
            raise InputError(text.WRONG_UNIT(channel=name, unit=unit, model_unit=wanted))
        return factor

    def _columns(self, names: Sequence[str], count: int) -> Sequence[int]:
        if tuple(names) == self.channel_names and count == self.channel_count:
            return range(count)
        own, wanted = (
            [split_unit(name)[0].casefold() for name in each]
            for each in (names, self.channel_names)
        )
        if wanted and all(own.count(name) == 1 == wanted.count(name) for name in wanted):
            return [own.index(name) for name in wanted]
        if count != self.channel_count:
            needed = ", ".join(map(self.name, range(self.channel_count)))
            raise InputError(
                text.WRONG_CHANNELS(needed=self.channel_count, names=needed, count=count)
            )
        return range(count)


def samples_of(piece: Piece) -> NDArray[Any]:
    if "stroke" not in piece.arrays:
        raise InputError(text.NO_STROKE())
    samples = piece.arrays["stroke"]
    if len(samples) < limits.MIN_SAMPLES:
        raise InputError(text.TOO_FEW_SAMPLES(count=len(samples), least=limits.MIN_SAMPLES))
    return samples.reshape(len(samples), -1)


def _check_channel(
    channels: NDArray[Any], channel: int, name: str, full_scale: Sequence[float] | None
) -> None:
    values = channels[channel]
    low, high = values.min(), values.max()
    if not -_HUGE < low <= high < _HUGE:
        raise InputError(text.NOT_FINITE(channel=name))
    if low == high:
        raise InputError(text.DEAD_CHANNEL(channel=name, value=low))
    recorded = _without_padding(channels, channel)
    railed = sum(
        np.count_nonzero(values == extreme)
        for extreme in (low, high)
        if (full_scale and not full_scale[0] < extreme < full_scale[1])
        or _is_rail(recorded, extreme)
    )
    if (share := railed / len(values)) > limits.MAX_CLIPPED_SHARE:
        raise InputError(text.CLIPPED(channel=name, share=share, most=limits.MAX_CLIPPED_SHARE))


def _without_padding(channels: NDArray[Any], channel: int) -> NDArray[Any]:
    """A channel, less the ends where every channel merely repeats its first or last sample."""
    values = channels[channel]
    moves = np.flatnonzero((channels[:, 1:] != channels[:, :-1]).any(axis=0))
    first, last, jump = moves[0], moves[-1], np.ptp(values) / 4
    start = first if abs(values[first + 1] - values[first]) < jump else 0
    end = last + 2 if abs(values[last + 1] - values[last]) < jump else len(values)
    return np.asarray(values[start:end])


def _is_rail(values: NDArray[Any], extreme: float) -> bool:
    """Whether samples pile up at this extreme, as they do at no level near it.

    A slow, coarsely quantised channel dwells on its highest level too, but also on the next ones.
    """
    spread = np.ptp(values)
    if spread <= 16 and len(np.unique(values)) < 6:
        return False
    moved = np.flatnonzero(values != extreme)
    if extreme == values.min() and moved[0] and values[moved[0]] - extreme < spread / 4:
        # A pressure sensor rests at its lowest before and after the contact.
        values = values[moved[0] : moved[-1] + 1]
    levels, counts = np.unique(values, return_counts=True)
    distances = np.abs(levels - extreme)
    near = counts[(distances > 0) & (distances < 0.25 * spread)]
    piled = counts[distances == 0].sum()
    if piled < 60:
        # In a short stroke one level top is a large share, but only a steep approach is cut off.
        edges = np.diff(values == extreme)
        if np.abs(np.diff(values))[edges].max(initial=0) < 0.05 * spread:
            return False
    return bool(piled > max(3, 4 * near.max(initial=0)))


def known_rate_hz(piece: Piece) -> float:
    """Training assumes no rate."""
    if not piece.facts.get("rate_hz"):
        raise InputError(*as_reasons(text.NO_RATE(), piece.facts.get("rate_doubt")))
    return float(piece.facts["rate_hz"])
