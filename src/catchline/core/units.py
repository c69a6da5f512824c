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
    "hz": {1: "hz sps ss 赫兹", 1e3: "khz ksps kss 千赫"},
    "share": {1: "fraction ratio", 0.01: "% pct percent"},
    "s": {
        1: "s sec secs second seconds 秒",
        1e-3: "ms msec millis milliseconds 毫秒",
        1e-6: "us μs usec micros microseconds 微秒",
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
