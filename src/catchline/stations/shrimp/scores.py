"""What the answers cost on the line."""

from collections.abc import Mapping
from typing import Any

from catchline.core.verdict import Status, Verdict


def row_scores(labels: Mapping[str, Any], verdict: Verdict) -> dict[str, float]:
    """Only an `ok` peeled answer passes; everything else is sent back."""
    if "shell" not in labels:
        return {}
    sent_back = verdict.status is not Status.OK or bool(verdict.values["shell"])
    return {"shell_on_caught" if labels["shell"] else "good_sent_back": float(sent_back)}
