"""A station's own words for the operator page."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec

from catchline.core.station import Station


@dataclass(frozen=True)
class Wording:
    """What has no entry here is shown by its own name."""

    # English and Chinese for the station's name and each value, option, panel, axis and mark.
    # The key for one answer of a value or option is `name=answer`, such as `sex=male`.
    titles: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    # English and Chinese for what an option does, or what to do when a watched value drifts.
    advice: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    # Chinese for the reasons of `unsure` and `invalid`, by a phrase that the English contains.
    reasons: Mapping[str, str] = field(default_factory=dict)


def wording_of(station: Station) -> Wording:
    """`WORDING`, if a module `wording` lies beside the one that decodes the station's files."""
    package, dot, _ = station.decode.target.partition(":")[0].rpartition(".")
    name = f"{package}{dot}wording"
    return import_module(name).WORDING if find_spec(name) else Wording()
