"""The options of the checks that every method shares."""

from typing import Self

from pydantic import Field, model_validator

from catchline.core.errors import InputError
from catchline.core.method import Options
from catchline.stations.crab import text


class InputOptions(Options):
    weight_error_g: float = Field(default=0.5, ge=0, description="How far the scale may be off")
    grey_error: float = Field(default=2.0, ge=0, description="How far shell_grey may be off")
    min_possible_fatness: float = Field(
        default=35.0, ge=0, description="Below it, the weight is impossible for the size"
    )
    max_possible_fatness: float = Field(
        default=97.0,
        gt=0,
        description="Above it, the weight is impossible for the size; raised for wide shells",
    )
    min_possible_weight_g: float = Field(
        default=25.0, ge=0, description="Below it, a weight with no length is unsure"
    )
    max_possible_weight_g: float = Field(
        default=750.0, gt=0, description="Above it, a weight with no length is unsure"
    )

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        for name in ("possible_fatness", "possible_weight_g"):
            if getattr(self, f"min_{name}") >= getattr(self, f"max_{name}"):
                raise InputError(
                    text.MIN_NOT_BELOW_MAX(low_name=f"min_{name}", high_name=f"max_{name}")
                )
        return self


INPUT_OPTIONS = frozenset(InputOptions.model_fields)
