"""Finds the one crab in a photo. The finder proposes, and the tracer confirms."""

from dataclasses import replace

import numpy as np

from catchline.core.errors import InputError
from catchline.stations.crab.shell.geometry import Pose
from catchline.stations.crab.shell.networks import Sighting, Trace, find, trace
from catchline.stations.crab.shell.photo import Photo
from catchline.vision.images import Image

# The first suits shells from a tenth to six tenths of the frame. The others are for larger and
# smaller ones, and are tried only if it shows no crab.
SEARCH_SIDES_PX = (120, 68, 270)
MOST_SIGHTINGS = 4
# Where a crop shows no crab head up, the finder's heading may be wrong by these turns.
OTHER_TURNS_DEG = (180, 90, 270, 45, 135, 225, 315)
CERTAIN = 0.94
SURE = 0.8
LIKELY = 0.55
POSSIBLE = 0.1


def locate(photo: Photo) -> list[Sighting]:
    """The crabs, likeliest first. There is at least one."""
    best: list[Sighting] = []
    for side_px in SEARCH_SIDES_PX:
        crabs = _confirmed(photo, side_px)
        if crabs and (not best or crabs[0].chance > best[0].chance):
            best = crabs
        if best and best[0].chance > SURE:
            break
    if not best:
        raise InputError(
            "No crab was found in the back photo. Check the trigger, and that one whole crab "
            "lies in the frame with its shell at least a twentieth of the frame across."
        )
    return best


def glance(image: Image) -> list[Sighting]:
    """The crabs that are plain at first sight, which costs a third of measuring one."""
    photo = Photo(image)
    return [crab for crab in _confirmed(photo, SEARCH_SIDES_PX[0]) if crab.chance > SURE]


def _confirmed(photo: Photo, side_px: int) -> list[Sighting]:
    crabs: list[Sighting] = []
    for sighting in find(photo, side_px)[:MOST_SIGHTINGS]:
        if sighting.chance < LIKELY or any(_overlap(sighting.pose, crab.pose) for crab in crabs):
            continue
        traced = _head_up(photo, sighting)
        pose = Pose.of(traced.landmarks)
        chance = traced.crab_chance * sighting.chance
        # Blur and clutter shake the tracer sooner than the finder.
        plain_to_finder = sighting.chance > CERTAIN and traced.crab_chance > POSSIBLE
        if (chance > LIKELY or plain_to_finder) and not any(
            _overlap(pose, crab.pose) for crab in crabs
        ):
            crabs.append(Sighting(pose, chance, traced.belly_chance))
    return sorted(crabs, key=lambda crab: -crab.chance)


def _head_up(photo: Photo, sighting: Sighting) -> Trace:
    pose = sighting.pose
    best = trace(photo, pose)
    for turn_deg in OTHER_TURNS_DEG:
        if best.crab_chance > SURE:
            break
        turned = trace(photo, replace(pose, heading_rad=pose.heading_rad + np.radians(turn_deg)))
        best = max(best, turned, key=lambda traced: traced.crab_chance)
    return best


def _overlap(first: Pose, second: Pose) -> bool:
    apart_px = np.linalg.norm(first.centre_px - second.centre_px)
    return bool(apart_px < 0.75 * max(first.size_px, second.size_px))
