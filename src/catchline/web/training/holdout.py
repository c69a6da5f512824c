"""The holdout split: labelled pieces that are kept from training, to compare models on."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence, Set

from catchline.core.declaration.station import Station
from catchline.core.method import Example
from catchline.evaluation.splits import strata

# Of all pieces, and of those with each answer.
_LEAST_SHARE, _WANTED_SHARE, _MOST_SHARE = 0.1, 0.25, 0.4


def choose_holdout(
    station: Station, examples: Sequence[Example], seen_lots: Set[str | None]
) -> set[Example]:
    """Whole lots if they allow it, and otherwise every fourth piece, always the same ones.

    `seen_lots` are those that the model in charge learned from, which would favour it.
    """
    return _whole_lots(station, examples, seen_lots) or {
        example for example in examples if hashlib.sha256(example.id.encode()).digest()[0] % 4 == 0
    }


def _whole_lots(
    station: Station, examples: Sequence[Example], seen_lots: Set[str | None]
) -> set[Example]:
    """The oldest go first, so they stay held back. The newest may be the reason to train again."""
    lots: defaultdict[str | None, Counter[str | None]] = defaultdict(Counter)
    answers = strata(station, examples) or ["None"] * len(examples)
    for example, answer in zip(examples, answers, strict=True):
        # Every piece counts under None, and one with an answer under that too.
        lots[example.group].update({None, answer} - {"None"})
    totals, held = sum(lots.values(), Counter[str | None]()), Counter[str | None]()
    chosen = set()
    for lot, counts in list(lots.items())[:-1]:
        fits = all(held[kind] + counts[kind] <= _MOST_SHARE * totals[kind] for kind in counts)
        needed = any(held[kind] < _WANTED_SHARE * totals[kind] for kind in counts)
        if fits and needed and lot not in seen_lots:
            held += counts
            chosen.add(lot)
    if any(held[kind] < _LEAST_SHARE * total for kind, total in totals.items()):
        return set()
    return {example for example in examples if example.group in chosen}
