"""The grades that a sheet names or implies, and their order."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_validator

from catchline.core.errors import InputError
from catchline.stations.crab.measure.options import InputOptions

_MAX_GRADES = 20


class LabelOptions(InputOptions):
    edible_limits: tuple[Annotated[float, Field(gt=0, lt=1)], ...] = Field(
        default=(),
        description="The least edible_share of grades 1, 2 and so on, for rows with no grade; "
        "without limits, a sheet with no grades is cut into thirds",
    )

    @field_validator("edible_limits")
    @classmethod
    def _falling(cls, limits: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(sorted(set(limits), reverse=True))


def grade_of_share(share: float, limits: Sequence[float]) -> str:
    return str(1 + sum(share < limit for limit in limits))


def derive_labels(labels: Mapping[str, Any], options: LabelOptions) -> Mapping[str, Any]:
    if "grade" in labels or "edible_share" not in labels or not options.edible_limits:
        return labels
    return {**labels, "grade": grade_of_share(labels["edible_share"], options.edible_limits)}


def implied_limits(rows: Sequence[Mapping[str, Any]], options: LabelOptions) -> list[float]:
    """The limits on edible_share, best first, for a sheet that has no grades of its own."""
    shares = [row["edible_share"] for row in rows if "edible_share" in row]
    if options.edible_limits or not shares or any("grade" in row for row in rows):
        return list(options.edible_limits)
    return sorted(set(np.quantile(shares, [1 / 3, 2 / 3]).tolist()), reverse=True)


def grades_of(rows: Sequence[Mapping[str, Any]], options: LabelOptions) -> list[str | None]:
    """Each row's grade. Spellings that differ only in case become the commonest one."""
    completed = options.model_copy(update={"edible_limits": implied_limits(rows, options)})
    typed = [derive_labels(row, completed).get("grade") for row in rows]
    spelling = {name.casefold(): name for name, _ in Counter(typed).most_common()[::-1] if name}
    if len(spelling) > _MAX_GRADES:
        raise InputError(
            f"The grade column holds {len(spelling)} different values, and at most {_MAX_GRADES} "
            "grades can be learned. Put a measured share in edible_share instead."
        )
    return [spelling[name.casefold()] if name else None for name in typed]


def ordered(grades: Sequence[str], inputs: NDArray[Any], merit: NDArray[Any]) -> list[str]:
    """The grades' names, best first.

    Numbers keep their order, and names are ordered along the inputs' first linear discriminant.
    The end with the higher `merit` is the best.
    """
    from scipy.linalg import eigh

    names, ranks = np.unique(grades, return_inverse=True)
    try:
        places = names.astype(float)
    except ValueError:
        centred = (inputs - inputs.mean(axis=0)) / (inputs.std(axis=0) + 1e-9)
        means = np.array([centred[ranks == rank].mean(axis=0) for rank in range(len(names))])
        total = centred.T @ centred + np.eye(centred.shape[1])
        places = means @ eigh(means[ranks].T @ means[ranks], total)[1][:, -1]
    rising = places[ranks] @ (merit - merit.mean()) > 0
    return [str(name) for name in names[np.argsort(-places if rising else places)]]
