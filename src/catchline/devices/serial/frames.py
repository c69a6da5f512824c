"""The binary frames of firmware/tactile.

Eight bytes: 0xA5; 40 bits, little-endian, holding from the lowest the two 10-bit samples, the
trigger and a 19-bit sequence number; and a big-endian CRC-16/CCITT-FALSE of those six bytes.
"""

from binascii import crc_hqx
from collections.abc import Mapping
from typing import Any

from catchline.devices import reasons
from catchline.devices.serial.config import SerialFramesConfig
from catchline.devices.serial.stream import Sample, SerialStream

_SYNC = 0xA5
_FRAME_BYTES = 8
# The sequence wraps to this number: lower ones are sent only after a reset. A whole cycle takes
# 400 s, far more than the longest silence that the link allows.
_AFTER_WRAP = 4096
_CYCLE = (1 << 19) - _AFTER_WRAP


class FrameDecoder:
    exact = True

    def __init__(self, most_lost: int) -> None:
        self.facts: Mapping[str, Any] = {"channel_names": [], "full_scale": [0, 1023]}
        self._most_lost = most_lost
        self._rest = b""
        self._sequence: int | None = None
        self._skipped = False

    def feed(self, data: bytes) -> list[Sample]:
        data, at, samples = self._rest + data, 0, []
        while at + _FRAME_BYTES <= len(data):
            if data[at] != _SYNC or crc_hqx(data[at : at + _FRAME_BYTES], 0xFFFF):
                at, self._skipped = at + 1, True
                continue
            bits = int.from_bytes(data[at + 1 : at + 6], "little")
            values = (bits & 1023, bits >> 10 & 1023)
            samples.append(Sample(self._lost_before(bits >> 21), values, bool(bits >> 20 & 1)))
            at += _FRAME_BYTES
        self._rest = data[at:]
        return samples

    def _lost_before(self, sequence: int) -> int | None:
        previous, skipped = self._sequence, self._skipped
        self._sequence, self._skipped = sequence, False
        if previous is None:
            return None
        lost = sequence - previous - 1
        if lost < 0 and sequence >= _AFTER_WRAP:
            lost += _CYCLE
        return lost if int(skipped) <= lost <= self._most_lost else None


class FrameReader(SerialStream):
    def __init__(self, config: SerialFramesConfig) -> None:
        most_lost = round(config.rate_hz * config.silence_s)
        super().__init__(config, lambda: FrameDecoder(most_lost), reasons.NO_FIRMWARE_FRAMES)
