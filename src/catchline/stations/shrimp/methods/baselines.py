"""The naive answer to compare the methods with."""

from collections.abc import Sequence

from catchline.core.method import Example, Inspector, Method, Options, State
from catchline.core.verdict import Verdict
from catchline.stations.shrimp import text


def _fit_majority(examples: Sequence[Example], options: Options, seed: int) -> State:
    shell = [example.labels["shell"] for example in examples if "shell" in example.labels]
    return {"shell_share": sum(shell) / max(1, len(shell))}


def _build_majority(state: State, options: Options) -> Inspector:
    share = state["shell_share"]
    values = {"shell": share >= 0.5, "confidence": max(share, 1 - share)}
    return lambda piece: Verdict.judged(dict(values), [text.BASELINE()])


MAJORITY = Method("Always the commoner answer.", Options, _fit_majority, _build_majority)
