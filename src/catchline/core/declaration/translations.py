"""A station's own words for the operator page."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Translations:
    """What has no entry here is shown by its own name."""

    # English and Chinese for the station's name and each value, option, panel, axis and mark.
    # The key for one answer of a value or option is `name=answer`, such as `sex=male`.
    titles: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    # English and Chinese for what an option does, or what to do when a watched value drifts.
    advice: Mapping[str, tuple[str, str]] = field(default_factory=dict)
