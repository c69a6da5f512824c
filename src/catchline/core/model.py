"""A model: the one path from a piece to a verdict."""

import io
import json
import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from catchline.core import model_file
from catchline.core.declaration.station import Station
from catchline.core.errors import InputError
from catchline.core.method import Options, State
from catchline.core.piece import Piece
from catchline.core.reasons import INTERNAL_FAULT, Reason
from catchline.core.verdict import Status, Verdict

_log = logging.getLogger(__name__)
_STRICT_JSON = json.JSONEncoder(allow_nan=False)


@dataclass(frozen=True)
class Card:
    """What a model was trained on, and how well it did on animals held out from that."""

    simulated: bool = False
    source: str = ""
    animal_count: int = 0
    group_count: int = 0
    seed: int = 0
    # The id and reason of each row that training could not use.
    refused: list[list[str]] = field(default_factory=list, repr=False)
    validation: dict[str, Any] = field(default_factory=dict, repr=False)
    # Of the recordings trained on, so that `evaluate` notices when it is shown them again.
    fingerprints: list[str] = field(default_factory=list, repr=False)
    # For the drift alarm: a sample of each watched value, and the held-out share of `unsure`.
    reference: dict[str, list[float]] = field(default_factory=dict, repr=False)
    unsure_share: float | None = None

    def to_json(self) -> dict[str, Any]:
        return {
            "simulated": self.simulated,
            "source": self.source,
            "animal_count": self.animal_count,
            "group_count": self.group_count,
            "seed": self.seed,
            "refused": self.refused,
            "validation": self.validation,
            "fingerprints": self.fingerprints,
            "reference": self.reference,
            "unsure_share": self.unsure_share,
        }


class Model:
    """A method with its options and what it learned. With no state, it is untrained."""

    def __init__(
        self,
        station: Station,
        method_name: str = "default",
        options: Mapping[str, Any] | None = None,
        state: State | None = None,
        card: Card | None = None,
    ) -> None:
        self.station = station
        self.method_name = method_name
        self.method = station.method(method_name)
        self.options = self.method.parse_options(options or {})
        self.state = state or {}
        self.card = card or Card()
        if not (self.state or self.method.works_untrained):
            raise InputError(
                f"The {station.name} method {method_name!r} needs a trained model. Make one with "
                f"`catchline train {station.name} SHEET --out MODEL`, and give it as --model."
            )
        self._inspector = self.method.build(self.state, self.options)

    def __repr__(self) -> str:
        kind = "simulated animals" if self.card.simulated else "animals"
        training = f"trained on {self.card.animal_count} {kind}" if self.state else "untrained"
        return f"<Model: {self.station.name}, method {self.method_name}, {training}>"

    def inspect(self, piece: Piece) -> Verdict:
        """Never raises: whatever goes wrong is `invalid`, so that no fault can be a pass."""
        try:
            if piece.faults:
                raise InputError(*piece.faults)
            verdict = self._inspector(piece)
            _STRICT_JSON.encode(verdict.values)
        except InputError as error:
            verdict = Verdict(Status.INVALID, error.reasons)
        except Exception as error:
            _log.debug("Inspection of %r failed", piece.id, exc_info=True)
            fault = INTERNAL_FAULT(error=f"{type(error).__name__}: {error}")
            verdict = Verdict(Status.INVALID, (fault,))
        if verdict.status is Status.INVALID and not verdict.panels:
            verdict = replace(verdict, panels=self.station.input_panels(piece))
        return replace(verdict, simulated_model=True) if self.card.simulated else verdict

    def answers(self) -> Mapping[str, Sequence[str]]:
        """Every word that this model may answer, by value, such as its grades."""
        return self.method.answers(self.state, self.options) if self.method.answers else {}

    def notes(self) -> Sequence[Reason]:
        """What a user should know before relying on this model."""
        return self.method.notes(self.state, self.options) if self.method.notes else ()

    def unused(self) -> Collection[str]:
        """The inputs, values and options that do not apply to this model."""
        return self.method.unused(self.state, self.options) if self.method.unused else ()

    def with_options(self, **changes: Any) -> "Model":
        """The same model with other values for options that training does not fix."""
        if not changes:
            return self
        options = {**self.options.model_dump(mode="json"), **changes}
        self.method.parse_options(options)
        if self.state and (fixed := sorted(changes.keys() - self.method.adjustable)):
            adjustable = ", ".join(sorted(self.method.adjustable)) or "none"
            raise InputError(
                f"{', '.join(fixed)} was fixed in training: train again to change it. "
                f"Options that can change now: {adjustable}."
            )
        return Model(self.station, self.method_name, options, self.state, self.card)

    @staticmethod
    def pack(
        station: Station, method_name: str, options: Options, state: State, card: Card
    ) -> bytes:
        return model_file.pack(
            {
                "station": station.name,
                "method": method_name,
                "options": options.model_dump(mode="json"),
                "card": card.to_json(),
                "state": state,
            }
        )

    def to_bytes(self) -> bytes:
        return self.pack(self.station, self.method_name, self.options, self.state, self.card)

    def save(self, path: str | Path) -> None:
        model_file.write(Path(path), self.to_bytes())

    @classmethod
    def load(cls, source: str | Path | bytes, stations: Mapping[str, Station]) -> "Model":
        """From a file, or from what `to_bytes` gave."""
        if isinstance(source, bytes):
            name, document = "The model", model_file.unpack(io.BytesIO(source), "The model")
        else:
            name, document = str(source), model_file.unpack(Path(source), str(source))
        try:
            if document["station"] not in stations:
                raise InputError(
                    f"{name} is a model for {document['station']}, not for "
                    f"{' or '.join(stations)}. Give the right model."
                )
            return cls(
                stations[document["station"]],
                document["method"],
                document["options"],
                document["state"],
                Card(**document["card"]),
            )
        except InputError:
            raise
        except Exception as error:  # Each method reads its own state, and can fail in any way.
            raise model_file.damaged(name, error) from None

    def __reduce__(self) -> tuple[Any, ...]:
        """Workers get the saved form, so they decide exactly as a loaded file does."""
        return Model.load, (self.to_bytes(), {self.station.name: self.station})
