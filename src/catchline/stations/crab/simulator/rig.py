"""The paper's rig: a mitten crab on a clear belt, between two cameras, and then on a scale."""

from dataclasses import replace
from typing import Annotated, Literal

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from pydantic import Field

from catchline.core.declaration.station import Specimen
from catchline.core.piece import Piece
from catchline.stations.crab.simulator.appearance import (
    Appearance,
    as_field,
    blurred,
    draw_appearance,
    noise,
)
from catchline.stations.crab.simulator.body import Body, draw_body
from catchline.stations.crab.simulator.carapace import FAMILIES
from catchline.stations.crab.simulator.painting import paint
from catchline.vision.images import to_grey

FIELD_MM = (352.0, 239.0)
# The lens resolves no finer than this, so a finer sensor is filled by interpolation.
OPTICAL_MM_PER_PX = 0.44
# Mean and spread, after the crabs of the Wang Baohe Cup. Fatness is 100 g / cm^3.
LENGTH_MM = {"female": (68.1, 3.5), "male": (71.6, 2.8)}
FATNESS = {"female": (62.9, 2.9), "male": (75.9, 4.3)}
# Contest crabs are all of top size, so a share of smaller ones fills the lower trade grades.
SMALL_SHARE = 0.25
# The least edible share of each grade.
GRADE_LIMITS = {"1": 0.42, "2": 0.385, "3": 0.0}
_Side = Annotated[int, Field(ge=160, le=6000)]


def simulate(
    rng: Generator,
    *,
    drift: float = 0.0,
    size_px: Annotated[tuple[_Side, _Side], Field(description="The photos' width and height")] = (
        1600,
        1088,
    ),
    sex: Annotated[
        Literal["male", "female"] | None, Field(description="male or female; otherwise a mix")
    ] = None,
    paper: Annotated[bool, Field(description="As in the paper: a greyscale camera")] = False,
) -> Specimen:
    """One crab. `drift` dims the lamps."""
    sex = sex or ("female" if rng.random() < 0.5 else "male")
    length_mm = rng.normal(*LENGTH_MM[sex])
    if rng.random() < SMALL_SHARE:
        length_mm *= rng.uniform(0.78, 0.93)
    plumpness, darkness = np.clip(rng.standard_normal(2), -3, 3).tolist()
    weight_g = (FATNESS[sex][0] + FATNESS[sex][1] * plumpness) * (length_mm / 10) ** 3 / 100
    # Invented, in the directions that the paper reports: full, large, dark crabs yield more.
    edible_share = (
        0.4
        + 0.015 * (sex == "female")
        + 0.028 * plumpness
        + 0.014 * darkness
        + 0.0015 * (length_mm - LENGTH_MM[sex][0])
        + rng.normal(0, 0.005)
    )

    body = draw_body(rng, FAMILIES["mitten"], female=sex == "female", tied=rng.random() < 0.5)
    appearance = mitten_appearance(rng, darkness)
    mm_per_px = max(FIELD_MM[0] / size_px[0], FIELD_MM[1] / size_px[1])
    lamp, turn_deg = 1 - 0.55 * drift, rng.uniform(0, 360)
    arrays = {
        name: _photograph(rng, body, appearance, length_mm, mm_per_px, size_px, turn, lamp, name)
        for name, turn in (("back", turn_deg), ("belly", -turn_deg))
    }
    if paper:
        arrays = {name: to_grey(photo) for name, photo in arrays.items()}
    labels = {
        "sex": sex,
        "carapace_length_mm": round(length_mm, 2),
        "carapace_width_mm": round(2 * float(body.carapace.tip[0]) * length_mm, 2),
        "edible_share": round(edible_share, 4),
        "grade": next(name for name, least in GRADE_LIMITS.items() if edible_share >= least),
    }
    facts = {"weight_g": round(weight_g + rng.normal(0, 0.3), 1), "mm_per_px": mm_per_px}
    return Specimen(Piece(arrays, facts), labels)


def mitten_appearance(rng: Generator, darkness: float) -> Appearance:
    """An olive back, golden toes, dark furry claws and a white belly, all wet."""
    shell = np.array([0.33, 0.33, 0.22]) * np.exp(-0.14 * darkness + rng.normal(0, 0.02, 3))
    leg = shell * (1.2, 1.08, 0.9) * rng.uniform(0.85, 1.15)
    toe, fur, finger = (0.6, 0.45, 0.2), (0.14, 0.11, 0.08), (0.8, 0.76, 0.66)
    plate = np.array([0.88, 0.85, 0.76]) * rng.uniform(0.88, 1.05)
    return replace(
        draw_appearance(rng),
        palette=as_field([leg, toe, leg, fur, finger, (0.05, 0.05, 0.05), shell, plate]),
        marking=as_field(0.7 * shell),
        blotches=rng.uniform(0.1, 0.35),
        mottles=rng.uniform(0, 0.3),
        spots=0.0,
        grain=rng.uniform(0.1, 0.3),
        bumps=rng.uniform(0.1, 0.3),
        rim=rng.uniform(-0.3, 0.2),
        seams=rng.uniform(0.5, 1),
        shading=rng.uniform(0.5, 0.65),
        occlusion=rng.uniform(0.5, 0.9),
        glare=rng.uniform(0.3, 1),
    )


def _photograph(
    rng: Generator,
    body: Body,
    appearance: Appearance,
    length_mm: float,
    mm_per_px: float,
    size_px: tuple[int, int],
    turn_deg: float,
    lamp: float,
    side: str,
) -> NDArray[np.uint8]:
    zoom = max(OPTICAL_MM_PER_PX / mm_per_px, 1)
    columns, rows = round(size_px[0] / zoom), round(size_px[1] / zoom)
    length_px = length_mm / mm_per_px / zoom
    sprite = paint(rng, body, appearance, length_px, belly=side == "belly")
    placing = np.asarray(cv2.getRotationMatrix2D(tuple(sprite.origin_px), turn_deg, 1), float)
    centre_px = np.array([columns, rows]) * (0.5 + rng.uniform(-0.08, 0.08, 2))
    placing[:, 2] += centre_px - sprite.origin_px
    *crab, cover = cv2.split(cv2.warpAffine(sprite.rgba, placing, (columns, rows)))

    fall_px = 0.05 * length_px
    fall = as_field([[1, 0, fall_px], [0, 1, fall_px]])
    shadow = cv2.warpAffine(blurred(as_field(cover), fall_px), fall, (columns, rows))
    belt = (0.8 + 0.01 * noise(rng, (rows, columns), 12)) * (1 - 0.35 * shadow) * (1 - cover)
    light = 255 * lamp * (1 + 0.04 * noise(rng, (rows, columns), columns))
    planes = [
        cv2.convertScaleAbs((plane + tint * belt) * light)
        for plane, tint in zip(crab, (0.97, 1.0, 1.02), strict=True)
    ]
    photo = cv2.resize(cv2.merge(planes), size_px)
    # Levels 0 to 7, several times faster than `rng.integers`.
    speckle = np.frombuffer(rng.bytes(photo.size // 3), np.uint8).reshape(photo.shape[:2]) >> 5
    cv2.addWeighted(photo, 1, cv2.cvtColor(speckle, cv2.COLOR_GRAY2RGB), 1, -3.5, photo)
    return np.asarray(photo, dtype=np.uint8)
