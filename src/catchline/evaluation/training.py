"""From examples to a model that knows what it was trained on and how good it is."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import scipy.linalg  # noqa: F401  (Its own BLAS must be loaded to be limited.)
from threadpoolctl import threadpool_limits

from catchline.core.declaration.station import Station
from catchline.core.errors import InputError
from catchline.core.method import Example, map_pieces
from catchline.core.model import Card, Model
from catchline.core.piece import Piece
from catchline.core.reasons import ReasonCode
from catchline.core.verdict import Status, Verdict
from catchline.evaluation.progress import Progress, silent
from catchline.evaluation.scores import score
from catchline.evaluation.splits import cross_validation

ROWS_REFUSED = ReasonCode(
    "rows_refused",
    660,
    "{count} of {total} rows were refused, such as {id}:",
    "{total} 件中有 {count} 件无法使用，例如 {id}：",
)
_VALIDATION_FOLDS = 4
_REFERENCE_ANIMALS = 200


def fit(
    station: Station,
    examples: Sequence[Example],
    method_name: str,
    options: Mapping[str, Any],
    seed: int,
) -> Model:
    """The model as a saved file would give it back."""
    method = station.method(method_name)
    parsed = method.parse_options(options)
    labelled = [example for example in examples if example.labels]
    if not labelled:
        names = " or ".join(label.name for label in station.labels)
        raise InputError(f"No row has a label to learn from. Add a column named {names}.")
    for example in labelled:
        example.refusal = None
    try:
        # On matrices this small, BLAS threads cost time, and make the bytes depend on the cores.
        with threadpool_limits(1, "blas"):
            state = method.fit(labelled, parsed, seed)
    except InputError as error:
        refused = [example for example in labelled if example.refusal]
        if not refused or str(refused[0].refusal) in str(error):
            raise
        counted = ROWS_REFUSED(count=len(refused), total=len(labelled), id=refused[0].id)
        raise InputError(*error.args, counted, refused[0].refusal) from None
    used = [example for example in labelled if not example.refusal]
    card = Card(
        simulated=any(example.simulated for example in labelled),
        animal_count=len(used),
        group_count=len({example.group for example in used} - {None}),
        seed=seed,
        refused=[
            [example.id, example.refusal or example.load().fault or "It has no label."]
            for example in examples
            if example.refusal or not example.labels
        ],
        fingerprints=sorted({example.fingerprint for example in used if example.fingerprint}),
    )
    document = Model.pack(station, method_name, parsed, state, card)
    return Model.load(document, {station.name: station})


def inspect_all(model: Model, examples: Sequence[Example]) -> Iterator[Verdict]:
    """Without their panels, which would keep every recording in memory."""
    return map_pieces(partial(_bare_verdict, model), examples)


def _bare_verdict(model: Model, piece: Piece) -> Verdict:
    return replace(model.inspect(piece), panels=())


def with_derived_labels(model: Model, example: Example) -> Example:
    derive = model.method.derive_labels
    if derive is None:
        return example
    return replace(example, labels={**derive(example.labels, model.options), **example.labels})


def train(
    station: Station,
    examples: Sequence[Example],
    method_name: str = "default",
    options: Mapping[str, Any] | None = None,
    seed: int = 0,
    source: str = "",
    validate: bool = True,
    progress: Progress = silent,
) -> Model:
    """Learns from every example. The card's scores come from a twin that skipped one fold."""
    options = options or {}
    for _ in progress([method_name], "Training", 1):
        model = fit(station, examples, method_name, options, seed)
    validation: dict[str, Any] = {}
    held_out: dict[Example, Verdict] = {}
    if validate:
        try:
            split = cross_validation(station, examples, _VALIDATION_FOLDS, seed)
            training, test = ([examples[row] for row in rows] for rows in split.folds[0])
            twin = fit(station, training, method_name, options, seed)
            verdicts = progress(inspect_all(twin, test), "Validating", len(test))
            held_out = dict(zip(test, verdicts, strict=True))
            scored = [with_derived_labels(twin, example) for example in test]
            validation = score(station, scored, list(held_out.values()))
            validation["split"] = f"one of {split.description}"
        except InputError as error:
            validation = {"skipped": str(error)}
    unsure = [v.status == Status.UNSURE for v in held_out.values() if v.status != Status.INVALID]
    model.card = replace(
        model.card,
        source=source,
        validation=validation,
        reference=_reference(model, examples, held_out, progress),
        unsure_share=float(np.mean(unsure)) if unsure else None,
    )
    return model


def _reference(
    model: Model, examples: Sequence[Example], known: Mapping[Example, Verdict], progress: Progress
) -> dict[str, list[float]]:
    """The watched values of animals from all over the training set."""
    if not model.station.watched:
        return {}
    shuffled = [examples[row] for row in np.random.default_rng(0).permutation(len(examples))]
    if not any(example.group or example.fold for example in examples):
        # Then the held-out animals are a random draw too, and they have been inspected already.
        shuffled.sort(key=lambda example: example not in known)
    drawn = shuffled[:_REFERENCE_ANIMALS]
    new = [example for example in drawn if example not in known]
    judged = progress(inspect_all(model, new), "Noting the usual inputs", len(new))
    known = {**known, **dict(zip(new, judged, strict=True))}
    verdicts = [known[example] for example in drawn]
    samples = {
        name: [verdict.values[name] for verdict in verdicts if name in verdict.values]
        for name in model.station.watched
    }
    return {name: sample for name, sample in samples.items() if sample}
