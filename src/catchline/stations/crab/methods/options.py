"""The options of the default method."""

from typing import Literal

from pydantic import Field

from catchline.stations.crab.methods.grade.labels import LabelOptions
from catchline.stations.crab.methods.grade.recipe import Recipe, trade_recipe
from catchline.vision.weights import DEFAULT_BACKBONE


class DefaultOptions(LabelOptions):
    recipe: Recipe = Field(
        default_factory=trade_recipe,
        description="The grades' limits: a TOML file, or its content. The trade grades by default",
    )
    grading: Literal["auto", "recipe", "learned"] = Field(
        default="auto",
        description="auto uses learned grades if there are any and the recipe is the default one",
    )
    min_sex_confidence: float = Field(
        default=0.9, ge=0.5, le=1, description="A less likely sex is unsure"
    )
    min_grade_confidence: float = Field(
        default=0.6, ge=0, le=1, description="A less likely learned grade is unsure"
    )
    borderline: Literal["recheck", "lower"] = Field(
        default="recheck",
        description="A crab too near a grade's limit to tell is unsure, or takes the lower grade",
    )
    sex_features: Literal["backbone", "apron"] = Field(
        default="backbone",
        description="backbone reads any belly photo; apron needs no download, but a plain belt",
    )
    backbone: str = Field(
        default=DEFAULT_BACKBONE,
        description="A DINOv2 model's name on Hugging Face, or a folder with its model.safetensors",
    )
    max_bellies: int = Field(
        default=200, ge=10, description="Sex is learned from a sample of at most this many photos"
    )


ADJUSTABLE = frozenset(DefaultOptions.model_fields) - {
    "edible_limits",
    "sex_features",
    "backbone",
    "max_bellies",
}
