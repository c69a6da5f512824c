"""The rate and the units that an instrument states above its samples, or beside them."""

import re
from collections.abc import Sequence
from itertools import pairwise
from unicodedata import normalize

from catchline.core.units import UNITS, plain, signal_unit
from catchline.formats.tables.dialect import Dialect, find_dialect, sample_of
from catchline.formats.waveforms.timing import roundest_rate

_RATE = (
    r"(?:sampl(?:e|ing)|scan|acquisition)[ _]?(?:rate|freq(?:uency)?)|samples per second|"
    r"fs|abtast(?:rate|frequenz)|采样(?:频|速)?率"
)
_STEP = (
    r"(?:sampl(?:e|ing)|time)[ _]?(?:interval|period|step)|(?:[tx][ _]?)?inc(?:rement)?|"
    r"dt|delta[ _]?[tx]|hresolution|clock(?==)|采样(?:间隔|周期)"
)
_UNIT = r"[^\W\d_]+(?:(?:/| per )(?!ch)[^\W\d_]+)?"
_NUMBER = r"(?:\d{1,3}(?:[_' ]\d{3})+|\d{1,3},\d{3}\.\d+|\d*[.,]?\d+)(?:e[-+]?\d+)?"
_SETTING = re.compile(
    rf"(?<![a-z])(?:(?P<rate>{_RATE})|(?P<step>{_STEP})|rate)(?:(?:\W{{1,2}}|_)(?:in |is\b)?"
    rf"(?P<before>(?!is\b|ch\d){_UNIT})?)?[\W_]{{0,40}}?(?:ch\d:)?\+?"
    rf"(?<![-.\d])(?P<number>{_NUMBER})(?![.,_]?\d)"
    rf"(?:(?P<gap>\s*)[(\[]?(?P<after>{_UNIT})(?!\w|\s*[:=]))?",
    re.I,
)
_UNITS_LINE = re.compile(r"\W*(vertical ?units?|[vy][ _]?units?|units?|单位)\W", re.I)
# No sensor is sampled so slowly: such a number is in another unit, or its point sets off thousands.
_SLOWEST_BARE_HZ = 10
_SETTINGS_LINES = 50


def stated_rate(lines: Sequence[str], dialect: Dialect) -> float | None:
    """The rate in Hz, from a line such as "Sample rate: 1.3 kS/s" or "Sample Interval,7.7e-4"."""
    lines = [normalize("NFKC", line[:300]) for line in lines[:_SETTINGS_LINES]]
    rows = [dialect.split(line) for line in lines]
    texts = [
        "\t".join(row) if dialect.delimiter and row and not row[0][-1:].isdigit() else line
        for line, row in zip(lines, rows, strict=True)
    ]
    # A setting's value may also stand below its name.
    texts += [
        f"{name}\t{value}"
        for names, values in pairwise(rows)
        for name, value in zip(names[1:], values[1:], strict=False)
    ]
    found = [setting for text in texts for setting in _SETTING.finditer(text)]
    # An oscilloscope's rate is its converter's, but its step is that of the rows that it saved.
    found.sort(key=lambda setting: not setting["step"])
    return next(filter(None, (_rate_hz(setting, dialect) for setting in found)), None)


def _rate_hz(setting: re.Match[str], dialect: Dialect) -> float | None:
    units = UNITS["s" if setting["step"] else "hz"]
    before, after = (plain(setting[place] or "") for place in ("before", "after"))
    # In the next cell, a word that is no unit begins the next setting.
    unit = after if after in units or (after and "\t" not in setting["gap"]) else before
    # A bare "rate" may be the baud rate.
    if (unit not in units) if unit else not (setting["rate"] or setting["step"]):
        return None
    digits, factor = re.sub(r"[_' ]|,(?=.*\.)", "", setting["number"]), units.get(unit, 1.0)
    thousands = r"[1-9]\d{0,2}\.\d{3}" if dialect.decimal_comma else r"[1-9]\d{0,2},\d{3}"
    if factor == 1 and re.fullmatch(thousands, digits):
        digits = re.sub("[.,]", "", digits)
    number = float(digits.replace(",", ".")) * factor
    if setting["step"]:
        places, _, exponent = digits.lower().replace(",", ".").partition("e")
        rounding = 0.5 * float(f"1e{int(exponent[:5] or 0) - len(places.partition('.')[2])}")
        rate_hz = roundest_rate(number, min(rounding * factor, number / 400))
    else:
        rate_hz = roundest_rate(1 / number) if number else None
    return rate_hz if rate_hz and (rate_hz >= _SLOWEST_BARE_HZ or factor != 1) else None


def stated_units(lines: Sequence[str], channels: int) -> tuple[str, ...]:
    """Each channel's unit, from a line such as "Vertical Units,V,mV", or () if none says."""
    for line in lines[:_SETTINGS_LINES]:
        if key := _UNITS_LINE.match(line):
            units = tuple(filter(None, map(signal_unit, re.findall(r"\w+", line[key.end() : 999]))))
            if len(units) in (1, channels):
                return units * (channels // len(units))
    return ()


def split_side_header(lines: list[str]) -> tuple[list[str], list[str]]:
    """The table's lines, and the settings that stand beside its first rows, as on a Tektronix."""
    sample = sample_of(lines)
    if not any(re.search(r"([,;\t])\1", line) for line in sample[-2:]):
        return lines, []
    dialect = find_dialect(lines, sample)
    rows = [dialect.split(line) for line in sample[len(sample) // 2 :]]
    used = {at for row in rows for at, cell in enumerate(row) if cell.strip()}

    def part(line: str, in_table: bool) -> list[str]:
        return [cell for at, cell in enumerate(dialect.split(line)) if (at in used) == in_table]

    def has_setting_beside_numbers(line: str) -> bool:
        numbers = [cell for cell in part(line, True) if cell and dialect.number(cell) is not None]
        return len(numbers) == len(used) and sum(map(bool, part(line, False))) > 1

    if not dialect.delimiter or not any(map(has_setting_beside_numbers, lines[:3])):
        return lines, []
    join = dialect.delimiter.join
    settings = [join(part(line, False)) for line in lines[:_SETTINGS_LINES]]
    return [join(part(line, True)) for line in lines], settings
