"""Named numbers for a user's own estimator, from whichever senses a piece has."""

from catchline.core.piece import Piece
from catchline.stations.shrimp.measure.camera import features as camera
from catchline.stations.shrimp.measure.touch import features as touch


def named_features(piece: Piece) -> dict[str, float]:
    seen = camera.named_features(piece) if "photo" in piece.arrays else {}
    felt = touch.named_features(piece) if "stroke" in piece.arrays or not seen else {}
    return {**felt, **seen}
