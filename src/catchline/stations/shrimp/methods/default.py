"""The `default` method: the whisker, the camera or both, whichever the training sheet has."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from catchline.core.errors import InputError
from catchline.core.method import Example, Inspector, Method, Options, State, measure_all
from catchline.core.piece import Piece
from catchline.core.reasons import Reason
from catchline.stations.shrimp import sizes, text
from catchline.stations.shrimp.methods.senses import ARRAYS, JoinedInspector
from catchline.vision.weights import DEFAULT_BACKBONE


def _rising(limits: tuple[int, ...]) -> tuple[int, ...]:
    if not limits or limits[0] < 1 or list(limits) != sorted(set(limits)):
        raise ValueError("give rising counts, such as [20, 25, 30]")
    return limits


class DefaultOptions(Options):
    catch_share: float = Field(
        0.99,
        ge=0.5,
        le=0.9999,
        description="The share of shell-on shrimp that must be caught. "
        "A higher share sends more good shrimp back as unsure.",
    )
    send_back_share: float = Field(
        0.02,
        ge=0.001,
        le=0.3,
        description="The share of good shrimp that the camera may send back. "
        "A higher share catches smaller patches of shell.",
    )
    senses: Literal["auto", "touch", "camera", "both"] = Field(
        "auto", description="What judges a shrimp. `auto` is every sense that training had."
    )
    photo_features: Literal["backbone", "colour"] = Field(
        "backbone",
        description="`colour` needs no download and is faster, but misses more small patches.",
    )
    backbone: str = Field(
        DEFAULT_BACKBONE, description="A DINOv2: its name on Hugging Face, or a folder."
    )
    size_limits: Annotated[tuple[int, ...], AfterValidator(_rising)] = Field(
        sizes.USUAL_LIMITS, description="The highest count of each size class."
    )
    size_unit: Literal["lb", "kg"] = Field("lb", description="What size_limits count shrimp in.")


def _arrays_of(piece: Piece) -> frozenset[str]:
    return frozenset(piece.arrays)


def fit(examples: Sequence[Example], options: DefaultOptions, seed: int) -> State:
    """The whisker's state lies at the top, and the camera's under `camera`."""
    labelled = [example for example in examples if "shell" in example.labels]
    if not labelled:
        raise InputError("No row says whether shell is left. Add a column named shell: 0 or 1.")
    found = measure_all(labelled, _arrays_of)
    rows = {
        sense: [each for each, names in zip(labelled, found, strict=True) if array in (names or ())]
        for sense, array in ARRAYS.items()
    }
    senses = _chosen(options, [sense for sense, own in rows.items() if own] or ["touch"])
    state: State = {}
    for sense in senses:
        try:
            state |= _fit_sense(sense, rows[sense], options, seed)
        except InputError as error:
            if len(senses) == 1:
                raise
            other = next(each for each in senses if each != sense)
            raise InputError(f"{error} Or train one sense alone: `--set senses={other}`.") from None
    return state


def _fit_sense(sense: str, rows: Sequence[Example], options: DefaultOptions, seed: int) -> State:
    # Only training needs scikit-learn.
    if sense == "touch":
        from catchline.stations.shrimp.methods.touch.training import train as train_touch

        return train_touch(rows, seed)
    from catchline.stations.shrimp.methods.camera.training import train

    backbone = options.backbone if options.photo_features == "backbone" else None
    return {"camera": train(rows, backbone, seed)}


def _chosen(options: DefaultOptions, available: list[str]) -> list[str]:
    wanted = {"auto": available, "both": list(ARRAYS)}.get(options.senses, [options.senses])
    if lacking := [ARRAYS[sense] for sense in wanted if sense not in available]:
        raise InputError(text.SENSE_NOT_TRAINED(senses=options.senses, lacking=lacking[0]))
    return wanted


def _senses(state: State, options: DefaultOptions) -> list[str]:
    keys = {"touch": "ruler", "camera": "camera"}
    return _chosen(options, [sense for sense, key in keys.items() if key in state])


def build(state: State, options: DefaultOptions) -> Inspector:
    senses = _senses(state, options)
    inspectors: dict[str, Inspector] = {}
    if "touch" in senses:
        from catchline.stations.shrimp.methods.touch.inspector import TouchInspector

        inspectors["touch"] = TouchInspector(state, options.catch_share)
    if "camera" in senses:
        from catchline.stations.shrimp.methods.camera.inspector import CameraInspector

        # The whisker meets the catch share by itself, and the camera then only adds to it.
        catch_share = None if "touch" in senses else options.catch_share
        inspectors["camera"] = CameraInspector(
            state["camera"], options.send_back_share, catch_share
        )
    return JoinedInspector(inspectors, options.size_limits, options.size_unit)


def _answers(state: State, options: DefaultOptions) -> dict[str, list[str]]:
    if "camera" in _senses(state, options) and any(state["camera"]["weight_laws"].values()):
        return {"size_class": [*sizes.class_names(options.size_limits), sizes.SHELL_CLASS]}
    return {}


def _variants(state: State, options: DefaultOptions) -> dict[str, dict[str, Any]]:
    senses = _senses(state, options)
    return {sense: {"senses": sense} for sense in senses} if len(senses) > 1 else {}


def _notes(state: State, options: DefaultOptions) -> list[Reason]:
    if "camera" not in _senses(state, options):
        return []
    from catchline.stations.shrimp.methods.camera.inspector import catch_note

    return [catch_note(state["camera"], options.send_back_share)]


def _unused(state: State, options: DefaultOptions) -> set[str]:
    unused = set() if {"ruler", "camera"} <= state.keys() else {"senses"}
    if not _answers(state, options):
        unused |= {"weight_g", "size_class", "size_limits", "size_unit"}
    if "camera" not in _senses(state, options):
        unused |= {"photo", "length_mm", "send_back_share"}
    return unused


DEFAULT = Method(
    "The whisker's vibration at every scale, and how far a photo departs from peeled shrimp.",
    DefaultOptions,
    fit,
    build,
    adjustable=frozenset({"catch_share", "send_back_share", "senses", "size_limits", "size_unit"}),
    answers=_answers,
    variants=_variants,
    notes=_notes,
    unused=_unused,
)
