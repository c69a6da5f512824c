"""What the answers cost on the line, and the naive answer to compare them with."""

from collections.abc import Mapping, Sequence
from typing import Any

from catchline.core.method import Example, Inspector, Method, Options, State
from catchline.core.verdict import Status, Verdict


def row_scores(labels: Mapping[str, Any], verdict: Verdict) -> dict[str, float]:
    """Only an `ok` peeled answer passes; everything else is sent back."""
    if "shell" not in labels:
        return {}
    sent_back = verdict.status is not Status.OK or bool(verdict.values["shell"])
    return {"shell_on_caught" if labels["shell"] else "good_sent_back": float(sent_back)}


def _fit_majority(examples: Sequence[Example], options: Options, seed: int) -> State:
    return {"shell_share": sum(example.labels["shell"] for example in examples) / len(examples)}


def _build_majority(state: State, options: Options) -> Inspector:
    share = state["shell_share"]
    values = {"shell": share >= 0.5, "confidence": max(share, 1 - share)}
    doubt = "This baseline never looks at the stroke. Use another method to act on."
    return lambda piece: Verdict.judged(dict(values), [doubt])


MAJORITY = Method("Always the commoner answer.", Options, _fit_majority, _build_majority)
