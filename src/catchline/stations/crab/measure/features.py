"""Named numbers for a user's own estimator. One that its row cannot give is NaN.

- `weight_g`, `carapace_length_mm`, `fatness`, `carapace_width_mm`, `shell_area_mm2` and
  `shell_grey`: as in a verdict.
- `shell_red`, `shell_green` and `shell_blue`. In a grey photo they equal the grey.
- `apron_fit`, from 0 to 1: how well the best of seven outlines follows the belly's sutures. It
  needs a plain belt.
- `apron_shape_1` to `apron_shape_7`, from -0.15 to 0: how far each outline falls short of the
  best, from a narrow spike to a broad dome.
- `male`, 1 or 0: from the label `sex`, where there is no belly photo.
"""

from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.stations.crab.measure.apron import PLATE_PX, find_plate, fit_outlines
from catchline.stations.crab.measure.belly import belly_grey
from catchline.stations.crab.measure.checks import check_inputs
from catchline.stations.crab.measure.options import InputOptions

_SIZES = ("weight_g", "fatness", "carapace_length_mm", "carapace_width_mm", "shell_area_mm2")


def features(piece: Piece) -> dict[str, float]:
    """An estimator cannot answer `unsure`, so a piece in doubt is refused."""
    size = check_inputs(piece, InputOptions())
    if size.doubts:
        raise InputError(*size.doubts)
    found = {name: size.values[name] for name in _SIZES if name in size.values}
    if "back" in piece.arrays:
        found["shell_grey"] = size.values["shell_grey"]
        rgb = size.values.get("shell_rgb", 3 * [found["shell_grey"]])
        found |= dict(zip(("shell_red", "shell_green", "shell_blue"), rgb, strict=True))
    if "belly" in piece.arrays:
        grey, _ = belly_grey(piece.arrays["belly"])
        *by_shape, best = fit_outlines(find_plate(grey).cut(grey, PLATE_PX))[0].tolist()
        found |= {f"apron_shape_{number}": fit for number, fit in enumerate(by_shape, 1)}
        found["apron_fit"] = best
    elif "sex" in piece.facts:
        found["male"] = float(piece.facts["sex"] == "male")
    return found
