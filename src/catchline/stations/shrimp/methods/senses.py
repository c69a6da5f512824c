"""One verdict from the whisker's and the camera's. A shrimp passes only if each allows it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from catchline.core.errors import InputError
from catchline.core.method import Inspector
from catchline.core.piece import Piece
from catchline.core.verdict import Status, Verdict
from catchline.stations.shrimp import sizes, text
from catchline.stations.shrimp.measure.camera import reasons
from catchline.stations.shrimp.panels import preview

# The piece's array that each sense reads.
ARRAYS = {"touch": "stroke", "camera": "photo"}
_ABSENT = {"touch": text.NO_STROKE, "camera": reasons.NO_PHOTO}
_MISSING = {"touch": reasons.ONLY_PHOTO, "camera": reasons.ONLY_STROKE}


@dataclass(frozen=True)
class JoinedInspector:
    inspectors: Mapping[str, Inspector]
    size_limits: Sequence[int]
    size_unit: str

    def __call__(self, piece: Piece) -> Verdict:
        given = [sense for sense in self.inspectors if ARRAYS[sense] in piece.arrays]
        if not given:
            raise InputError(*(_ABSENT[sense]() for sense in self.inspectors))
        verdicts = {sense: self.inspectors[sense](piece) for sense in given}
        if len(self.inspectors) == 1:
            verdict = verdicts[given[0]]
        else:
            verdict = _joined(verdicts, [each for each in self.inspectors if each not in given])
        if weight_g := verdict.values.get("weight_g"):
            size = sizes.size_class(weight_g, self.size_limits, self.size_unit)
            verdict.values["size_class"] = sizes.SHELL_CLASS if verdict.values["shell"] else size
        if len(piece.arrays) == len(given):
            return verdict
        # What no sense judged is still shown, so that a person can label a stroke by its photo.
        shown = {panel.name for panel in verdict.panels}
        unjudged = (panel for panel in preview(piece) if panel.name not in shown)
        return replace(verdict, panels=(*verdict.panels, *unjudged))


def _joined(verdicts: Mapping[str, Verdict], missing: Sequence[str]) -> Verdict:
    found = [verdict for verdict in verdicts.values() if verdict.values["shell"]]
    deciding = max(found or verdicts.values(), key=lambda each: each.values["shell_probability"])
    values: dict[str, Any] = {}
    for sense, verdict in verdicts.items():
        values |= verdict.values | {f"{sense}_shell": verdict.values["shell"]}
    values |= {name: deciding.values[name] for name in ("shell", "confidence", "shell_probability")}
    # One sense that is sure of shell is enough to send the shrimp back to the peeler.
    sure = any(verdict.status is Status.OK for verdict in found)
    doubts = [] if sure else [reason for each in verdicts.values() for reason in each.reasons]
    doubts += [_MISSING[sense]() for sense in missing]
    panels = tuple(panel for verdict in verdicts.values() for panel in verdict.panels)
    return Verdict.judged(values, doubts, panels)
