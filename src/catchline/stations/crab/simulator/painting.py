"""Paints a crab from above or below, head up, on a clear ground."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from catchline.stations.crab.simulator.appearance import Appearance, Field, as_field, blurred, noise
from catchline.stations.crab.simulator.body import Body, Tissue
from catchline.stations.crab.simulator.canvas import Canvas
from catchline.stations.crab.simulator.carapace import Carapace, Points, mirrored

IVORY = as_field([0.9, 0.83, 0.7])
WHOLE = (slice(None), slice(None))


@dataclass(frozen=True)
class Sprite:
    # Premultiplied, from 0 to 1.
    rgba: Field
    # The pixel that holds the middle of the carapace.
    origin_px: Points


def paint(
    rng: Generator, body: Body, appearance: Appearance, length_px: float, *, belly: bool
) -> Sprite:
    joints = [(segment.x1, segment.y1) for segment in body.legs + body.claws + body.trim]
    canvas = Canvas(np.vstack([body.carapace.outline, joints, *body.strings]), length_px)
    if belly:
        _underside(rng, canvas, body, appearance)
    else:
        # From above, the hips are the colour of the legs.
        palette = appearance.palette.copy()
        palette[Tissue.PLATE] += 0.7 * (palette[Tissue.LEG] - palette[Tissue.PLATE])
        limbs = body.legs + body.claws if rng.random() < 0.6 else body.claws + body.legs
        canvas.lay_segments(
            rng, limbs + body.trim, replace(appearance, palette=palette), (0.05, 0.14)
        )
        markings = _markings(rng, canvas, appearance)
        _tint(canvas.colour, appearance.marking, markings * min(rng.uniform(0, 1.6), 1))
        _shell(rng, canvas, body.carapace, appearance, markings, rng.uniform(0.15, 0.3))
    if body.strings:
        string = canvas.strokes(body.strings, rng.uniform(0.015, 0.035))
        twist = 1 + 0.15 * noise(rng, canvas.shape, 0.02 * length_px)
        canvas.lay(WHOLE, string, appearance.string * twist[..., None], canvas.height + 0.01, 0.32)
    rgba = canvas.lit(rng, appearance)
    # Seen from below, left and right change places.
    return Sprite(as_field(cv2.flip(rgba, 1)) if belly else rgba, canvas.origin_px)


def _tint(image: Field, colour: Field, share: Field) -> None:
    for channel in range(3):
        image[..., channel] += share * (colour[channel] - image[..., channel])


def _markings(rng: Generator, canvas: Canvas, appearance: Appearance) -> Field:
    """How much of the marking colour each pixel takes. Markings are often symmetric."""
    symmetry = min(rng.uniform(0, 2), 1)

    def pattern(low: float, high: float) -> Field:
        field = noise(rng, canvas.shape, canvas.length_px * rng.uniform(low, high))
        return as_field((field + symmetry * field[:, ::-1]) / (1 + symmetry**2) ** 0.5)

    share = appearance.blotches * np.clip(0.2 + 0.3 * pattern(0.15, 0.5), 0, 1)
    if appearance.mottles:
        mottles = pattern(0.06, 0.25) + 0.6 * pattern(0.02, 0.06) - rng.uniform(0, 1.3)
        share += appearance.mottles * np.clip(mottles * rng.uniform(0.6, 3), 0, 1)
    if appearance.spots:
        share += appearance.spots * np.clip(3 * (pattern(0.02, 0.06) - rng.uniform(0.4, 1.8)), 0, 1)
    return as_field(np.minimum(share, 1))


def _depth_inside(inside: Field, length_px: float) -> Field:
    distance_px = cv2.distanceTransform((inside > 0.5).astype(np.uint8), cv2.DIST_L2, 5)
    return as_field(distance_px) / length_px


def _grooves(rng: Generator, carapace: Carapace) -> list[Points]:
    """The H in the middle of the back, the ridges to the sides, and the line above the rear."""
    x, y = rng.uniform(0.07, 0.16), rng.uniform(-0.05, 0.12)
    widest, orbit, rear = carapace.widest, carapace.orbit, carapace.rear_corner
    bends = [
        [(0, y), (x / 2, y + 0.02), (x, y)],
        [(1.6 * x, y - 0.14), (0.4 * x, y), (1.3 * x, y + 0.22)],
        [(x, y), (2 * x, y - 0.1), orbit * (1, 0.8)],
        [(1.5 * x, y - 0.08), widest * 0.6 - (0, 0.2), widest],
        [(0, -0.45), (0, -0.2), (x, -0.15)],
        [(0, y + 0.25), (x, y + 0.25), (1.4 * x, y + 0.12)],
        [(0, 0.46), (rear[0], 0.47), (rear + widest) * 0.43],
        [(0, -0.33), (orbit[0], -0.35), widest * 0.8 - (0, 0.12)],
        [widest * 0.85, widest * 0.5 + (0, 0.15), rear * 0.85],
    ]
    along = np.linspace(0, 1, 8)[:, None]
    bezier = np.hstack([(1 - along) ** 2, 2 * along * (1 - along), along**2])
    curves = [bezier @ np.array(bend) for bend in bends if rng.random() < 0.55]
    if rng.random() < 0.3:
        # A crimped margin, like a pie's.
        shoulder = carapace.outline[20 : 112 : rng.integers(7, 14)]
        curves += [np.array([point, 0.85 * point]) for point in shoulder]
    return curves + [curve * (-1, 1) for curve in curves]


def _shell(
    rng: Generator,
    canvas: Canvas,
    carapace: Carapace,
    appearance: Appearance,
    markings: Field,
    level: float,
) -> None:
    unit = canvas.length_px
    window, inside = canvas.stencil(carapace.outline)
    depth = _depth_inside(inside, unit)
    dome = 1 - np.clip(1 - blurred(depth, 0.07 * unit) / 0.45, 0, 1) ** 2
    lip = np.sqrt(np.minimum(depth / rng.uniform(0.03, 0.15), 1))
    lobes = noise(rng, inside.shape, unit * rng.uniform(0.1, 0.25))
    lobes = lobes + lobes[:, ::-1]
    grooves = canvas.strokes(_grooves(rng, carapace), rng.uniform(0.008, 0.025))[window]
    grooves = appearance.grooves * blurred(grooves, unit * rng.uniform(0.006, 0.025))
    height = rng.uniform(0.08, 0.3) * dome + rng.uniform(0, 0.06) * lip
    height += 0.012 * appearance.grooves * lobes * dome - 0.02 * grooves

    colour = np.tile(appearance.palette[Tissue.SHELL], (*inside.shape, 1))
    _tint(colour, appearance.marking, markings[window])
    rearward = as_field(np.linspace(-1, 1, len(inside)))[:, None]
    fade = rng.normal(0, 0.4) * rearward + rng.normal(0, 0.5) * (dome - 0.6)
    _tint(colour, appearance.palette[Tissue.TOE], np.clip(fade * appearance.blotches, 0, 1))
    rim = np.exp(-depth / rng.uniform(0.012, 0.04))
    rim *= np.clip(1 + rng.normal(0, 0.8) * rearward, 0, 1.3)
    _tint(
        colour, appearance.palette[Tissue.PLATE] * (appearance.rim > 0), abs(appearance.rim) * rim
    )
    # Many shells have a band of another shade some way inside the margin.
    band = np.exp(-(((depth - rng.uniform(0.02, 0.2)) / rng.uniform(0.03, 0.09)) ** 2))
    band *= np.clip(0.6 - rng.normal(0.4, 0.5) * rearward + 0.25 * lobes, 0, 1.3)
    colour *= np.exp(rng.normal(0, 0.55) * appearance.blotches * band)[..., None]
    colour *= (1 + rng.uniform(-0.7, 0.4) * grooves + 0.06 * appearance.blotches * lobes)[..., None]
    canvas.lay(window, inside, colour, as_field(height), level)


def _underside(rng: Generator, canvas: Canvas, body: Body, appearance: Appearance) -> None:
    unit = canvas.length_px
    palette = appearance.palette.copy()
    palette[Tissue.PLATE] += rng.random() * (IVORY - palette[Tissue.PLATE])
    palette += rng.uniform(0, 0.7, (len(palette), 1)) ** 1.5 * (palette[Tissue.PLATE] - palette)
    appearance = replace(appearance, palette=palette, mottles=0.3 * appearance.mottles)
    window, inside = canvas.stencil(body.carapace.outline)
    swell = 0.1 * np.sqrt(_depth_inside(inside, unit))
    canvas.lay(window, inside, palette[Tissue.SHELL], as_field(swell), rng.uniform(0.03, 0.12))
    canvas.lay_segments(rng, body.legs + body.claws, appearance, (0.12, 0.16))
    canvas.lay_segments(
        rng, body.plates, replace(appearance, seams=rng.uniform(0, 0.9)), (0.16, 0.17)
    )
    # Limbs pale towards the body.
    rows, columns = np.ogrid[: canvas.shape[0], : canvas.shape[1]]
    x, y = (columns - canvas.origin_px[0]) / unit, (rows - canvas.origin_px[1]) / unit
    nearness = as_field(np.exp(-((x / rng.uniform(0.5, 1.1)) ** 2) - ((y - 0.15) / 0.35) ** 4))
    _tint(canvas.colour, palette[Tissue.PLATE], rng.uniform(0, 0.7) * nearness)
    if rng.random() < 0.7:
        window, inside = canvas.stencil(body.breastplate)
        swell = rng.uniform(0.02, 0.1) * np.sqrt(_depth_inside(inside, unit))
        canvas.lay(window, rng.uniform(0.6, 1) * inside, palette[Tissue.PLATE], swell, 0.17)
        ribs = [np.array([(0, 0.7 * y + 0.1), (x, y)]) for x, y in body.breastplate[19:-18:9]]
        ribs.append(body.breastplate)
        canvas.colour *= (1 - rng.uniform(0, 0.45) * canvas.strokes(ribs, 0.008))[..., None]

    window, inside = canvas.stencil(body.apron)
    half = body.apron[: len(body.apron) // 2]
    rings = [mirrored(np.array([(0, y - 0.015), (x, y)])) for x, y in half[4:-2:4]]
    sutures = np.maximum(
        canvas.strokes([body.apron], 0.014, closed=True),
        rng.uniform(0.2, 0.6) * canvas.strokes(rings, 0.007),
    )
    plate, shell = appearance.palette[Tissue.PLATE], appearance.palette[Tissue.SHELL]
    colour = as_field(plate + rng.random() ** 4 * (shell - plate))
    swell = rng.uniform(0.02, 0.12) * np.sqrt(_depth_inside(inside, unit))
    canvas.lay(window, inside, colour, swell, 0.175)
    canvas.colour *= (1 - (0.15 + 0.6 * appearance.seams) * sutures)[..., None]
    _tint(
        canvas.colour,
        appearance.marking,
        0.6 * rng.random() ** 2 * _markings(rng, canvas, appearance),
    )
