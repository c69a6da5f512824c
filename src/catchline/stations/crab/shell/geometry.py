"""What the networks see. Their training script reads these too."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]

# The finder gives one answer for each square of this side.
FINDER_CELL_PX = 8
# The tracer sees the crab head up, in a crop of this width and height, at this size.
CROP_PX = (128, 96)
CROP_SHELL_PX = 58.0
CROP_CENTRE_PX = (np.array(CROP_PX) - 1) / 2
CROP_MIDDLE = (slice(24, 72), slice(36, 92))
# The edger sees one landmark close up, with the outside of the shell at the top.
PATCH_PX = (24, 48)
PATCH_SHELL_PX = 145.0
PATCH_CENTRE_PX = (np.array(PATCH_PX) - 1) / 2
# The screener sees the crab head up with its limbs, and answers for each square of this side.
SCENE_PX = (128, 112)
SCENE_SHELL_PX = 50.0
SCENE_CENTRE_PX = (np.array(SCENE_PX) - 1) / 2
SCENE_MIDDLE = (slice(32, 80), slice(36, 92))
SCENE_CELL_PX = 8
# Clockwise from the heading, the outward direction at the front, rear, left and right.
OUTWARD_RAD = np.radians([0, 180, -90, 90])
# What lies outside the frame is shown as this grey.
OUTSIDE_GREY = 128


@dataclass(frozen=True, eq=False)
class Pose:
    """Where a shell lies in an image."""

    centre_px: Points
    # The geometric mean of length and width.
    size_px: float
    # The head's direction, clockwise from the top of the image.
    heading_rad: float

    @classmethod
    def of(cls, landmarks: Points) -> "Pose":
        """From the front, rear, left and right points."""
        front, rear, left, right = landmarks
        ahead = front - rear
        size_px = np.sqrt(np.linalg.norm(ahead) * np.linalg.norm(right - left))
        return cls((front + rear) / 2, max(float(size_px), 1), np.arctan2(ahead[0], -ahead[1]))

    def from_crop(self, *, mirror: bool = False) -> Points:
        """The affine map from a crop's pixels to the image's."""
        linear = rotation(self.heading_rad) * (-1 if mirror else 1, 1)
        linear *= self.size_px / CROP_SHELL_PX
        return np.column_stack([linear, self.centre_px - linear @ CROP_CENTRE_PX])

    def from_scene(self) -> Points:
        """The same for the screener's wider view."""
        linear = rotation(self.heading_rad) * self.size_px / SCENE_SHELL_PX
        return np.column_stack([linear, self.centre_px - linear @ SCENE_CENTRE_PX])

    def from_patch(self, end: int, landmark: Points) -> Points:
        """The same for the patch around the front, rear, left or right landmark."""
        linear = rotation(self.heading_rad + OUTWARD_RAD[end]) * self.size_px / PATCH_SHELL_PX
        return np.column_stack([linear, landmark - linear @ PATCH_CENTRE_PX])


def rotation(clockwise_rad: float) -> Points:
    cos, sin = np.cos(clockwise_rad), np.sin(clockwise_rad)
    return np.array([[cos, -sin], [sin, cos]])


def mapped(affine: Points, points: Points) -> Points:
    return points @ affine[:, :2].T + affine[:, 2]


def standardised(rgb: NDArray[np.uint8], reference: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Contrast relative to a reference region, so that dark shells and dim lamps lose nothing."""
    mean, spread = cv2.meanStdDev(reference)
    levels = (np.arange(256)[:, None] - mean.T) / (0.8 * spread.mean() + 5)
    table = (levels / (1 + 0.3 * np.abs(levels))).astype(np.float32)
    return np.asarray(cv2.LUT(rgb, table[None]), dtype=np.float32)
