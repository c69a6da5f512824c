"""Selective search (Uijlings et al., 2013): boxes that may hold an object, with nothing learned.

OpenCV has it only in its contrib build, which cannot be installed beside the usual one.
"""

import cv2
import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from catchline.stations.shrimp.paper.detectors import boxes
from catchline.stations.shrimp.paper.detectors.boxes import Array
from catchline.vision.images import Image, shrunk, to_rgb

_SEARCH_PX = 96
# Felzenszwalb's k for each start, and the smallest segment, in pixels of the searched copy.
_COARSENESS, _LEAST_SEGMENT = (60, 250), 12
_COLOUR_BINS = 12
_LEAST_SIDE = 5
# A box that overlaps an earlier one by more adds nothing.
_SAME_OVERLAP = 0.75


def propose(photo: Image, most: int) -> Array:
    """Boxes in the photo's pixels. Regions that differ most from their surroundings come first."""
    small, step = shrunk(photo, _SEARCH_PX)
    colours = np.asarray(cv2.cvtColor(to_rgb(small), cv2.COLOR_RGB2Lab), np.uint8)
    index = np.arange(small.shape[0] * small.shape[1]).reshape(small.shape[:2])
    across, down = (index[:, :-1], index[:, 1:]), (index[:-1], index[1:])
    edges = np.hstack([np.reshape(pairs, (2, -1)) for pairs in (across, down)]).T
    ranked = [
        region
        for coarseness in _COARSENESS
        for region in _grouped(colours, edges, _segments(colours, edges, coarseness))
    ]
    kept = [np.array([0, 0, *small.shape[1::-1]], float)]
    for _, box in sorted(ranked, key=lambda region: region[0]):
        new = boxes.overlap(box, np.array(kept)).max() <= _SAME_OVERLAP
        if new and boxes.sizes(box).min() >= _LEAST_SIDE and len(kept) < most:
            kept.append(box)
    return np.asarray(np.array(kept) * step)


def _segments(colours: Image, edges: Array, coarseness: float) -> Array:
    """A label for each pixel, by Felzenszwalb and Huttenlocher's graph method."""
    pixels = cv2.GaussianBlur(colours.astype(np.float32), (0, 0), 0.5).reshape(-1, 3)
    steps = np.linalg.norm(pixels[edges[:, 0]] - pixels[edges[:, 1]], axis=1)
    order = np.argsort(steps, kind="stable")
    segments, limits = DisjointSet(range(len(pixels))), [coarseness] * len(pixels)
    borders = []
    for (first, second), step in zip(edges[order].tolist(), steps[order].tolist(), strict=True):
        if (first := segments[first]) == (second := segments[second]):
            continue
        if step <= min(limits[first], limits[second]):
            segments.merge(first, second)
            limits[segments[first]] = step + coarseness / segments.subset_size(first)
        else:
            borders.append((first, second))
    for pair in borders:
        if min(map(segments.subset_size, pair)) < _LEAST_SEGMENT:
            segments.merge(*pair)
    return np.unique([segments[pixel] for pixel in range(len(pixels))], return_inverse=True)[1]


def _grouped(colours: Image, edges: Array, labels: Array) -> list[tuple[float, Array]]:
    """Joins the two most similar neighbours until one region is left.

    Similarity adds colour, smallness and how well the two fill their box. Each region's box comes
    with the similarity at which it was joined to another.
    """
    count = labels.max() + 1
    areas = np.bincount(labels).astype(float)
    bins = colours.reshape(-1, 3).astype(int) * _COLOUR_BINS // 256 + _COLOUR_BINS * np.arange(3)
    histograms = np.zeros((count, 3 * _COLOUR_BINS))
    np.add.at(histograms, (labels[:, None], bins), 1 / 3)
    places = np.indices(colours.shape[:2]).reshape(2, -1)[::-1].T
    bounds = np.array([boxes.around(places[labels == label]) for label in range(count)], float)
    bounds[:, 2:] += 1
    pairs, regions = np.unique(np.sort(labels[edges]), axis=0), []
    while len(pairs := pairs[pairs[:, 0] != pairs[:, 1]]):
        joined = np.hstack([bounds[pairs, :2].min(axis=1), bounds[pairs, 2:].max(axis=1)])
        colour = (histograms / areas[:, None])[pairs].min(axis=1).sum(axis=1)
        size = 1 - areas[pairs].sum(axis=1) / len(labels)
        fill = 1 - (boxes.sizes(joined).prod(axis=1) - areas[pairs].sum(axis=1)) / len(labels)
        best = np.argmax(similarity := colour + size + fill)
        first, second = pairs[best]
        regions += [(similarity[best], box) for box in bounds[[first, second]]]
        bounds[first] = joined[best]
        areas[first] += areas[second]
        histograms[first] += histograms[second]
        pairs[pairs == second] = first
    return regions
