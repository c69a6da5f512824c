"""The table `[lane.packing]`."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from catchline.core.declaration.plc_mapping import MAX_CHUTES, MAX_CODE
from catchline.devices.config import Table, Text

Chute = Annotated[int, Field(ge=1, le=MAX_CHUTES)]


class Product(Table):
    """What goes into the same boxes. With no target, its pieces go loose into its one chute."""

    name: Text = Field(description="For the page and the record.")
    code: int = Field(ge=1, le=MAX_CODE, description="Its pieces' code, from the lane's codes.")
    chutes: tuple[Chute, ...] = Field(min_length=1, description="Each holds one box.")
    target_g: PositiveFloat | None = Field(default=None, description="The least that a box weighs.")
    target_count: PositiveInt | None = Field(default=None, description="The pieces in a box.")

    @property
    def is_loose(self) -> bool:
        return not (self.target_g or self.target_count)

    @model_validator(mode="after")
    def _has_one_target(self) -> Self:
        if self.target_g and self.target_count:
            raise ValueError("should have target_g or target_count, and has both")
        if self.is_loose and len(self.chutes) > 1:
            raise ValueError("has several chutes, so it needs target_g or target_count")
        return self


class PackingConfig(Table):
    overflow_chute: Chute = Field(description="For a piece that no box can take now.")
    travel_s: PositiveFloat = Field(
        le=600, description="From the trigger until a piece lies in the farthest box."
    )
    product: tuple[Product, ...] = Field(
        min_length=1, description="One table for each thing that is packed."
    )

    @model_validator(mode="after")
    def _shares_nothing(self) -> Self:
        chutes = [self.overflow_chute, *(chute for each in self.product for chute in each.chutes)]
        uses: dict[str, Sequence[object]] = {
            "chute": chutes,
            "code": [each.code for each in self.product],
            "name": [each.name for each in self.product],
        }
        for kind, values in uses.items():
            value, count = Counter(values).most_common(1)[0]
            if count > 1:
                raise ValueError(f"uses the {kind} {value} twice; give each its own")
        return self
