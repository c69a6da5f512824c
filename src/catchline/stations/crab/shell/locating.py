"""Finds the one crab in a photo. The finder proposes, and the tracer confirms."""

from dataclasses import replace

import numpy as np

from catchline.core.errors import InputError
from catchline.stations.crab import limits, text
from catchline.stations.crab.shell.geometry import Pose
from catchline.stations.crab.shell.networks import Candidate, Trace, find, trace
from catchline.stations.crab.shell.pyramid import Pyramid
from catchline.vision.images import Image

# The first suits shells from a tenth to six tenths of the frame. The others are for larger and
# smaller ones, and are tried only if it shows no crab.
SEARCH_SIDES_PX = (120, 68, 270)
MAX_CANDIDATES = 4
# Where a crop shows no crab head up, the finder's heading may be wrong by these turns.
OTHER_TURNS_DEG = (180, 90, 270, 45, 135, 225, 315)


def locate(photo: Pyramid) -> list[Candidate]:
    """The crabs, likeliest first. There is at least one."""
    best: list[Candidate] = []
    for side_px in SEARCH_SIDES_PX:
        crabs = _confirmed(photo, find(photo, side_px))
        if crabs and (not best or crabs[0].chance > best[0].chance):
            best = crabs
        if best and best[0].chance > limits.SURE_CHANCE:
            break
    if not best:
        raise InputError(text.NO_CRAB_IN_BACK())
    return best


class QuickSearch:
    """The first search alone, which costs a third of measuring a crab."""

    def __init__(self, image: Image) -> None:
        self._photo = Pyramid(image)
        self._found = find(self._photo, SEARCH_SIDES_PX[0])

    def lone_shell(self) -> Pose | None:
        """Where the finder alone plainly sees one shell, and no other."""
        found = self._found
        if not found or found[0].chance < limits.PLAIN_CHANCE:
            return None
        return (
            None if any(each.chance > limits.RIVAL_CHANCE for each in found[1:]) else found[0].pose
        )

    def plain_crabs(self) -> list[Candidate]:
        crabs = _confirmed(self._photo, self._found)
        return [crab for crab in crabs if crab.chance > limits.SURE_CHANCE]


def _confirmed(photo: Pyramid, found: list[Candidate]) -> list[Candidate]:
    crabs: list[Candidate] = []
    for candidate in found[:MAX_CANDIDATES]:
        if candidate.chance < limits.LIKELY_CHANCE or any(
            _overlap(candidate.pose, crab.pose) for crab in crabs
        ):
            continue
        traced = _head_up(photo, candidate)
        pose = Pose.of(traced.landmarks)
        chance = traced.crab_chance * candidate.chance
        # Blur and clutter shake the tracer sooner than the finder.
        plain_to_finder = (
            candidate.chance > limits.CERTAIN_CHANCE and traced.crab_chance > limits.POSSIBLE_CHANCE
        )
        if (chance > limits.LIKELY_CHANCE or plain_to_finder) and not any(
            _overlap(pose, crab.pose) for crab in crabs
        ):
            crabs.append(Candidate(pose, chance, traced.belly_chance))
    return sorted(crabs, key=lambda crab: -crab.chance)


def _head_up(photo: Pyramid, candidate: Candidate) -> Trace:
    pose = candidate.pose
    best = trace(photo, pose)
    for turn_deg in OTHER_TURNS_DEG:
        if best.crab_chance > limits.SURE_CHANCE:
            break
        turned = trace(photo, replace(pose, heading_rad=pose.heading_rad + np.radians(turn_deg)))
        best = max(best, turned, key=lambda traced: traced.crab_chance)
    return best


def _overlap(first: Pose, second: Pose) -> bool:
    apart_px = np.linalg.norm(first.centre_px - second.centre_px)
    return bool(apart_px < limits.SAME_CRAB_DISTANCE * max(first.size_px, second.size_px))
