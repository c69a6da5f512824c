"""Small RGB views of a photo, without aliasing, at a cost that hardly depends on its size."""

import cv2
import numpy as np

from catchline.formats.resizing import halved
from catchline.stations.crab.shell.geometry import OUTSIDE_GREY, Points
from catchline.vision.images import Image, to_rgb


def finer(affine: Points, times: float) -> Points:
    """The map of a view that covers the same ground with `times` as many pixels each way."""
    linear = affine[:, :2] / times
    return np.column_stack([linear, affine[:, 2] + linear.sum(axis=1) * (1 - times) / 2])


class Pyramid:
    def __init__(self, image: Image) -> None:
        self.rows, self.columns = image.shape[:2]
        self._levels = [image]

    def view(self, affine: Points, size: tuple[int, int]) -> Image:
        """`affine` maps the view's pixels to the photo's, and `size` is its width and height."""
        step_px = float(np.linalg.norm(affine[:, 0]))
        level = max(int(np.log2(step_px / 1.4)), 0)
        while len(self._levels) <= level and min(self._levels[-1].shape[:2]) > 1:
            self._levels.append(halved(self._levels[-1]))
        level = min(level, len(self._levels) - 1)
        affine = finer(affine, 2)
        affine[:, 2] += (1 - 2**level) / 2
        view = cv2.warpAffine(
            self._levels[level],
            affine / 2**level,
            (2 * size[0], 2 * size[1]),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderValue=(OUTSIDE_GREY,) * 3,
        )
        return to_rgb(halved(np.asarray(view, dtype=np.uint8)))

    def margin_px(self, points: Points) -> float:
        """How near the points come to the frame's edge. Outside it, this is negative."""
        far_corner = (self.columns - 0.5, self.rows - 0.5)
        return float(np.minimum(points + 0.5, far_corner - points).min())
