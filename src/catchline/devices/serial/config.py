"""The keys of serial devices. Reading them imports no driver."""

import re
from typing import Literal, Self

from pydantic import (
    Field,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from catchline.devices.base import Rows, Weighing
from catchline.devices.config import DriverConfig, Text


class SerialConfig(DriverConfig):
    identified_by = ("port",)

    port: Text = Field(
        description="COM3, a name under /dev/serial/by-id/ or by-path/, or socket://HOST:PORT "
        "for TCP."
    )
    baud: PositiveInt = Field(
        default=115200, description="With 8 data bits, no parity and 1 stop bit."
    )
    # Bounded, so that no sequence number can come full circle unnoticed.
    silence_s: float = Field(
        default=3.0, gt=0, le=30, description="This long without a valid sample is a fault."
    )


class SerialFramesConfig(SerialConfig):
    """A whisker with the sketch in firmware/. Needs the extra `line`.

    Tested against the compiled firmware in simavr. A frame is 8 bytes. Byte 0 is 0xA5. Bytes 1
    to 5 are little-endian, and hold from the lowest bit: A0 (10 bits), A1 (10), the trigger (1)
    and a sequence number (19). Bytes 6 and 7 are the CRC-16/CCITT-FALSE of the others,
    big-endian. The sequence starts at 0 and wraps to 4096, so a reset cannot pass for a wrap.
    A1 is sampled about 0.1 ms after A0. 115200 baud carries at most 1440 frames a second.
    """

    driver = "catchline.devices.serial.frames:FrameReader"
    gives = Rows

    rate_hz: PositiveFloat = Field(
        default=1300.0,
        description="The sketch's RATE_HZ. A real rate that is over 5% off is a fault.",
    )


class SerialTextConfig(SerialConfig):
    """A whisker with your own sketch, which prints one sample a line. Needs the extra `line`.

    Tested against a pseudo-terminal. It reads `512,488`, `512 488`, `512;488` or `left:512
    right:488`. The first three lines that agree fix the layout, and any other line is a gap.
    Two channels at 1300 Hz need 500000 baud.

    Print `sequence` and `sum` if you can, because they show every loss. Without `sum`, a lost
    digit is found only where it makes the signal jump. Without `sequence`, whole lines that are
    lost for under 0.25 s leave no trace.
    """

    driver = "catchline.devices.serial.text:TextReader"
    gives = Rows

    rate_hz: PositiveFloat = Field(
        description="Samples a second. A real rate that is over 5% off is a fault."
    )
    columns: tuple[Text, ...] = Field(
        default=(),
        description="A name for each number of a line, in place of its own labels. Each is a "
        "channel, but for trigger (1 while in the beam), sequence (a counter of 16 "
        "bits or more), sum (of the line's other numbers) and skip.",
    )
    full_scale: tuple[float, float] | None = Field(
        default=None,
        description="The converter's range, such as [0, 1023], so that clipping is noticed.",
    )


class ScaleConfig(SerialConfig):
    """A scale, over a serial port or TCP. Needs the extra `line`.

    Tested against a pseudo-terminal and a TCP stand-in. Set the scale to MT-SICS, in g, kg, mg,
    lb or oz, at 20 readings a second or more. Catchline asks for a stream with SIR, and never
    zeroes or tares. It subtracts the last stable reading of the empty platform, which removes
    water.

    A live crab may never read stable, so its weight is the 20% trimmed mean of its stay,
    without the ramps. There is no weight if the load changed level, went out of range, or gave
    too few steady readings. The platform must read empty twice between animals.
    """

    driver = "catchline.devices.serial.mt_sics:Scale"
    gives = Weighing

    baud: PositiveInt = Field(
        default=9600, description="With 8 data bits, no parity and 1 stop bit."
    )
    empty_g: PositiveFloat = Field(
        default=20.0, description="The platform is empty below this weight."
    )
    longest_s: PositiveFloat = Field(
        default=2.0, description="An animal that stays on the platform is weighed after this long."
    )
    tolerance: float = Field(
        default=0.03,
        gt=0,
        lt=1,
        description="The largest 95% margin of error that is accepted, as a share of the weight.",
    )


class IndicatorConfig(ScaleConfig):
    """Any weight indicator that prints a number a line. Needs the extra `line`.

    Tested against a simulated port. It reads `245.0` or `ST,GS,+ 0.245kg`. `US` or `?` means
    unsteady, and `OL`, `over`, `under` or `err` means out of range. With `once`, either makes
    the piece `invalid`, and `after_s` is the time of printing. One line has no check against a
    lost digit, so prefer `continuously`, which is averaged as for `mt-sics`.
    """

    driver = "catchline.devices.serial.indicator:indicator"

    prints: Literal["continuously", "once"] = Field(
        default="continuously", description="All the time, or one line for each animal."
    )
    unit: Literal["g", "kg", "mg", "lb", "oz"] | None = Field(
        default=None, description="For lines that name no unit. Without it, they are refused."
    )
    pattern: re.Pattern[str] | None = Field(
        default=None, description="For lines with several numbers: its one group is the weight."
    )

    @property
    def silence_limit_s(self) -> float:
        return self.silence_s if self.prints == "continuously" else 0.0

    @model_validator(mode="after")
    def _has_one_group(self) -> Self:
        if self.pattern and self.pattern.groups != 1:
            raise ValueError("pattern should have exactly one (group), round the weight")
        return self
