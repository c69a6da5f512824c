"""The paper's parameters. Those that it leaves open are marked as ours."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from catchline.core.method import Options
from catchline.learn.search import SearchSettings
from catchline.stations.crab.methods.grade.labels import LabelOptions


class Measuring(Options):
    median_px: Literal[3, 5, 7, 9] = Field(default=5, description="The median filter's side")
    edge_threshold: float = Field(default=100, gt=0, description="Hough: Canny's limit (ours)")
    min_votes: int = Field(default=15, ge=1, description="Hough: a centre's least votes (ours)")
    min_radius: float = Field(
        default=0.1, gt=0, description="Hough: as a share of the photo's short side (ours)"
    )
    max_radius: float = Field(default=0.25, le=1, description="Hough: likewise (ours)")
    match_threshold: float | None = Field(
        default=None,
        ge=0,
        le=1,
        description="A template match at or above it is male. Unset, it is learned",
    )
    turn_step_deg: float = Field(
        default=15, ge=1, le=360, description="Between the rotations tried before refining (ours)"
    )
    scales: tuple[Annotated[float, Field(ge=0.3, le=3)], ...] = Field(
        default=(0.85, 1.0, 1.15), min_length=1, description="The template's sizes (ours)"
    )

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min_radius >= self.max_radius:
            raise ValueError("min_radius should be below max_radius")
        return self


class PaperOptions(LabelOptions):
    measuring: Measuring = Field(default_factory=Measuring, description="The image processing")
    template: str | None = Field(
        default=None,
        description="A picture of a male's apron, cut from a belly photo of this camera and not "
        "resized. Unset, one is cut from a labelled male",
    )
    min_sex_confidence: float = Field(
        default=0.9, ge=0.5, le=1, description="Below it, the template's answer is unsure (ours)"
    )
    hidden_units: tuple[Annotated[int, Field(ge=1, le=100)], ...] = Field(
        default=(3, 4, 5, 6, 7), min_length=1, description="The hidden sizes to search"
    )
    optimiser: Literal["levenberg-marquardt", "gradient-descent"] = Field(
        default="levenberg-marquardt", description="How the network is trained"
    )
    epochs: int = Field(default=100, ge=1, description="The most training steps")
    learning_rate: float = Field(default=0.01, gt=0, description="For gradient descent")
    momentum: float = Field(default=0.01, ge=0, lt=1, description="For gradient descent")
    goal: float = Field(default=1e-6, ge=0, description="The training error that is enough")
    min_gradient: float = Field(default=1e-6, ge=0, description="Training stops below it")
    max_failures: int = Field(
        default=6, ge=1, description="Training stops after this many steps that validate no better"
    )
    search_settings: SearchSettings = Field(
        default_factory=SearchSettings, description="The search for the first weights"
    )
