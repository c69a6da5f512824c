"""Open, in-line inspection for seafood plants."""

from catchline.api import (
    evaluate,
    features,
    inspect_sheet,
    load,
    read,
    reproduce,
    simulate,
    train,
    untrained,
)
from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.core.reasons import Reason
from catchline.core.verdict import Status, Verdict

__all__ = [
    "InputError",
    "Piece",
    "Reason",
    "Status",
    "Verdict",
    "evaluate",
    "features",
    "inspect_sheet",
    "load",
    "read",
    "reproduce",
    "simulate",
    "train",
    "untrained",
]
