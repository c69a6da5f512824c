"""The station's checks of a whole piece, for methods that have none of their own."""

from collections.abc import Mapping

import numpy as np

from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.stations.crab import text
from catchline.stations.crab.measure.belly import belly_doubts
from catchline.stations.crab.measure.options import InputOptions
from catchline.stations.crab.measure.size import Size, measure_size
from catchline.vision.images import Image


def check_inputs(piece: Piece, options: InputOptions) -> Size:
    """The size, with the doubts about every input. Raises InputError for an `invalid` piece."""
    if not (piece.arrays or piece.facts.keys() - {"mm_per_px"}):
        raise InputError(text.NO_INPUT())
    size = measure_size(piece, options)
    if "belly" in piece.arrays:
        size.doubts += piece.finding(_belly_doubts)
    size.doubts += same_photo_doubts(piece)
    return size


def sound_size(piece: Piece, options: InputOptions) -> Size:
    """For training, which leaves out a crab in doubt."""
    size = measure_size(piece, options)
    if doubts := [*size.doubts, *same_photo_doubts(piece)]:
        raise InputError(*doubts)
    return size


def same_photo_doubts(piece: Piece) -> list[str]:
    return [text.SAME_PHOTO()] if piece.finding(_are_one_photo) else []


def _belly_doubts(photos: Mapping[str, Image]) -> list[str]:
    return belly_doubts(photos["belly"])


def _are_one_photo(photos: Mapping[str, Image]) -> bool:
    samples = [photos[name][::16, ::16] for name in ("back", "belly") if name in photos]
    return len(samples) == 2 and np.array_equal(samples[0], samples[1])
