"""Units as people write them in headers and cells."""

import re
import unicodedata

# Each family gives its spellings, as `plain` leaves them, in its own first unit.
_FAMILIES: dict[str, dict[float, str]] = {
    "g": {
        1: "g gram grams 克",
        1e3: "kg 千克 公斤",
        1e-3: "mg 毫克",
        50: "liang 两",
        500: "jin 斤",
        28.349523125: "oz",
        453.59237: "lb lbs",
    },
    "mm": {
        1: "mm millimetres millimeters 毫米",
        10: "cm 厘米 公分",
        1e3: "m 米",
        1e-3: "um μm 微米",
        25.4: "in inch inches",
    },
    "mm_s": {1: "mms mmpers 毫米秒", 10: "cms", 1e3: "ms mpers 米秒", 1e3 / 60: "mmin 米分"},
    "mm_per_px": {1: "mm mmpx mmperpx mmpixel mmperpixel 毫米像素", 1e-3: "umpx μmpx"},
    "hz": {
        1: "hz hertz sps ss sas samples sampless samplessec samplespersecond 赫兹",
        1e3: "k khz kilohertz ksps kss ksas ksampless ksamplessec 千赫 千赫兹",
        1e6: "mhz msps mss msas",
    },
    "share": {1: "fraction ratio", 0.01: "% pct percent"},
    "s": {
        1: "s sec secs second seconds sekunden с 秒",
        1e-3: "ms msec millis milliseconds мс 毫秒",
        1e-6: "us μs usec micros microseconds мкс 微秒",
        1e-9: "ns nanoseconds",
    },
}
UNITS = {
    family: {word: float(factor) for factor, words in units.items() for word in words.split()}
    for family, units in _FAMILIES.items()
}


def plain(text: str) -> str:
    """Lower case, without spaces, punctuation or full-width forms."""
    return re.sub(r"[^\w%]|_", "", unicodedata.normalize("NFKC", text).casefold())


def split_brackets(header: str) -> tuple[str, str]:
    """The plain words before a bracket or slash, and those after: "Time (s)" gives time and s."""
    name, *rest = re.split(r"[(\[/（【]", header, maxsplit=1)
    return plain(name), plain("".join(rest))


# What a sensor's channel may be measured in. Here case matters: mPa is not MPa.
_PREFIXES = {"": 1.0, "M": 1e6, "k": 1e3, "m": 1e-3, "µ": 1e-6, "n": 1e-9, "p": 1e-12}
_SIGNAL_UNITS = {"counts": ("counts", 1.0)} | {
    prefix + base: (base, factor)
    for base in ("V", "A", "N", "Pa", "bar", "g", "m")
    for prefix, factor in _PREFIXES.items()
}
_SPELLED_OUT = (
    (r"^milli|^毫", "m"),
    (r"^micro|^[uμ微]", "µ"),
    (r"^kilo|^千", "k"),
    (r"(volts?|voltage|v|伏特?)$", "V"),
    (r"(newtons?|牛顿?)$", "N"),
    (r"(amps?|amperes?)$", "A"),
    (r"^(counts?|lsb)$", "counts"),
)


def signal_unit(typed: str) -> str:
    """The symbol, such as mV for "(millivolts)", or "" if it is no unit of a signal."""
    symbol = unicodedata.normalize("NFKC", typed).strip(" ()[]")
    for spelling, short in _SPELLED_OUT:
        symbol = re.sub(spelling, short, symbol, flags=re.I)
    # Instruments that write only capitals mean millivolts.
    return {"MV": "mV"}.get(symbol, symbol) if symbol in _SIGNAL_UNITS else ""


def split_unit(channel_name: str) -> tuple[str, str]:
    """A channel's own name and its unit, or "": "left (mV)" and "left_mv" give left and mV."""
    name = unicodedata.normalize("NFKC", channel_name)
    bracketed = re.fullmatch(r"(.*?)\s*[(\[/]([^(\[/]+)", name)
    # Without a bracket, only volts are sure: "Channel A" is not in amperes.
    suffixed = re.fullmatch(r"(.+?)(?:[_ ]+(?:in )?|(?<=\d))([muμ]?v(?:olts?)?)", name, re.I)
    for parts in (bracketed, suffixed):
        if parts and (unit := signal_unit(parts[2])):
            return parts[1], unit
    return channel_name, ""


def unit_factor(unit: str, wanted: str) -> float | None:
    """What turns a signal in `unit` into `wanted`, or None if they measure different things."""
    base, size = _SIGNAL_UNITS.get(unit, (unit, 1.0))
    wanted_base, wanted_size = _SIGNAL_UNITS.get(wanted, (wanted, 1.0))
    return size / wanted_size if base == wanted_base else None
