"""Named numbers for a user's own estimator, from whichever senses a piece has.

A photo gives `photo_shape_N`, and the least, mean and most of each colour feature.

A stroke's features come from its contact, without
offset, drift and hum, at its own rate. So use one rate for a whole sheet. Stated units are
taken to V, A, N or Pa. Apart from `contact_s`, a name is `FAMILY_chCHANNEL_bandBAND_NUMBER`,
such as `spread_ch1_band4_1`. All three count from 1. The families are:

- `quantile`: signed square roots of 9 quantiles. Its 18 bands are the first, second and third
  difference at each of six octaves, finest first.
- `spread`: the log of the distance from the 2% to the 98% quantile, in the same bands.
- `loudness`: 5 quantiles of the log loudness of short frames, in the finest 9 bands.
- `contrast`: 4 differences between the louder and the quieter of those quantiles.
- `spectrum`: the log power at 40 frequencies, less its mean.
- `autocorrelation`: lags of 1 to 24 samples.
- `kernel_quantile`, `kernel_positive` and `kernel_magnitude`: for 21 of MiniRocket's kernels at
  six octaves, 4 quantiles of the response, its positive share and its log mean magnitude.
- `amplitude`: signed square roots of 9 quantiles of the signal itself.
"""

from catchline.core.piece import Piece
from catchline.stations.shrimp.measure.camera import features as camera
from catchline.stations.shrimp.measure.touch import features as touch


def named_features(piece: Piece) -> dict[str, float]:
    seen = camera.named_features(piece) if "photo" in piece.arrays else {}
    felt = touch.named_features(piece) if "stroke" in piece.arrays or not seen else {}
    return {**felt, **seen}
