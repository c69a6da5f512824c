"""A camera's scale, from a photo of a printed board or of an object of known size."""

from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from catchline.core.errors import InputError
from catchline.core.reasons import ReasonCode
from catchline.core.system.files import replacing

INNER_CORNERS = (9, 6)
# The board is printed at 254 dpi, on a page that fits both A4 and Letter.
_PRINT_PX_PER_MM, _PAGE_MM = 10, (279, 210)
_SEARCH_PX = 1600
# Fatness takes the cube of a length, so this much scale is about one standard deviation of it.
MAX_SCALE_SPREAD = 0.02
_MIN_CONTRAST_GREY, _MIN_OBJECT_PX = 20, 40

NO_BOARD = ReasonCode(
    "calibration_no_board",
    700,
    "No chessboard with {across} x {down} inner corners is in the photo. Show the whole board, "
    "flat and in focus.",
    "照片中没有内角点为 {across} x {down} 的棋盘格。请让整块标定板平整、清晰地出现在画面中。",
)
BOARD_TILTED = ReasonCode(
    "calibration_board_tilted",
    701,
    "The scale varies by {spread:.1%} across the board, and at most {limit:.0%} is accepted. "
    "Flatten the board, and point the camera straight at it.",
    "标定板各处的比例相差 {spread:.1%}，最多允许 {limit:.0%}。请压平标定板，并让相机正对它。",
)
NO_OBJECT = ReasonCode(
    "calibration_no_object",
    702,
    "No object is in the photo. Lay it on a plain, contrasting background.",
    "照片中没有物体。请将它放在颜色反差明显的纯色背景上。",
)
SEVERAL_OBJECTS = ReasonCode(
    "calibration_several_objects",
    703,
    "More than one object is in the photo. Leave only the one of known size.",
    "照片中有多个物体。请只留下尺寸已知的那一个。",
)
OBJECT_CUT_OFF = ReasonCode(
    "calibration_object_cut_off",
    704,
    "The object is cut off by the frame. Move it to the middle.",
    "物体超出了画面。请将它移到中央。",
)
OBJECT_TOO_SMALL = ReasonCode(
    "calibration_object_too_small",
    705,
    "The object spans {length_px:.0f} pixels, and a scale needs {needed_px}. Use a larger one.",
    "物体只有 {length_px:.0f} 像素长，标定至少需要 {needed_px} 像素。请换用更大的物体。",
)
OBJECT_NOT_PLAIN = ReasonCode(
    "calibration_object_not_plain",
    706,
    "The object is not a plain disc or rectangle. Use a coin or a card.",
    "物体不是规则的圆片或矩形。请使用硬币或卡片。",
)


class Scale(NamedTuple):
    """`spread` is how much the scale varies across the board, as a share."""

    mm_per_px: float
    spread: float


def write_board(path: Path, square_mm: float) -> None:
    """A chessboard to print at its actual size, as PDF or PNG."""
    columns, rows = (count + 1 for count in INNER_CORNERS)
    if path.suffix.lower() not in (".pdf", ".png"):
        raise InputError(f"The board is written as .pdf or .png, not as {path.name}. Rename it.")
    square_px = round(square_mm * _PRINT_PX_PER_MM)
    if not (5 <= square_mm <= 24 and np.isclose(square_px, square_mm * _PRINT_PX_PER_MM)):
        raise InputError(f"A printed square is 5 to 24 mm, in steps of 0.1, not {square_mm:g} mm.")
    squares = np.indices((rows, columns)).sum(axis=0) % 2 == 1
    board = Image.fromarray(np.kron(squares, np.ones((square_px, square_px), bool)))
    page = Image.new("1", (_PAGE_MM[0] * _PRINT_PX_PER_MM, _PAGE_MM[1] * _PRINT_PX_PER_MM), 1)
    left, top = (page.width - board.width) // 2, (page.height - board.height) // 2
    page.paste(board, (left, top))
    caption = f"Print at 100%. The {columns} squares of a row must span {columns * square_mm:g} mm."
    ImageDraw.Draw(page).text((left, page.height - 130), caption, fill=0, font_size=40)
    with replacing(path) as draft:
        page.save(draft, dpi=(25.4 * _PRINT_PX_PER_MM,) * 2)


def grey_of(photo: NDArray[np.uint8]) -> NDArray[Any]:
    return photo if photo.ndim == 2 else cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)


def board_scale(
    photo: NDArray[np.uint8], square_mm: float, corners: tuple[int, int] = INNER_CORNERS
) -> Scale:
    zoom = min(1.0, _SEARCH_PX / max(photo.shape))
    grey = cv2.resize(grey_of(photo), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    found, points = cv2.findChessboardCornersSB(grey, corners, flags=cv2.CALIB_CB_EXHAUSTIVE)
    if not found:
        raise InputError(NO_BOARD(across=corners[0], down=corners[1]))
    grid_px = points.reshape(corners[1], corners[0], 2).astype(float) / zoom
    # Each row's and each column's mean square. Tilt makes them differ.
    sides_px = np.concatenate(
        [np.linalg.norm(np.diff(grid_px, axis=axis), axis=2).mean(axis=axis) for axis in range(2)]
    )
    scale = Scale(square_mm / float(sides_px.mean()), float(np.ptp(sides_px) / sides_px.mean()))
    if scale.spread > MAX_SCALE_SPREAD:
        raise InputError(BOARD_TILTED(spread=scale.spread, limit=MAX_SCALE_SPREAD))
    return scale


def object_length_px(photo: NDArray[np.uint8]) -> float:
    """A disc's diameter or a rectangle's long side, for one object on a plain background."""
    pixels = np.atleast_3d(cv2.GaussianBlur(photo, (0, 0), 1))
    rim = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    layers = zip(cv2.split(pixels), np.median(rim, axis=0).astype(np.uint8), strict=True)
    contrast = np.max([cv2.absdiff(each, np.full_like(each, usual)) for each, usual in layers], 0)
    threshold, mask = cv2.threshold(contrast, 0, 1, cv2.THRESH_OTSU)
    outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    if not outlines or contrast[mask > 0].mean() < _MIN_CONTRAST_GREY or not threshold:
        raise InputError(NO_OBJECT())
    outline, *others = sorted(outlines, key=cv2.contourArea, reverse=True)
    area_px = cv2.contourArea(outline)
    if others and cv2.contourArea(others[0]) > 0.2 * area_px:
        raise InputError(SEVERAL_OBJECTS())
    left, top, width, height = cv2.boundingRect(outline)
    if min(left, top, mask.shape[1] - left - width, mask.shape[0] - top - height) == 0:
        raise InputError(OBJECT_CUT_OFF())
    short_px, long_px = sorted(cv2.minAreaRect(outline)[1])
    if long_px < _MIN_OBJECT_PX:
        raise InputError(OBJECT_TOO_SMALL(length_px=long_px, needed_px=_MIN_OBJECT_PX))
    if area_px < 0.9 * cv2.contourArea(cv2.convexHull(outline)):
        raise InputError(OBJECT_NOT_PLAIN())
    # The outline joins the centres of the outermost pixels, which lie half a pixel inside.
    if short_px > 0.97 * long_px and area_px < 0.82 * short_px * long_px:
        return 2 * float(np.sqrt(area_px / np.pi)) + 1
    return float(long_px) + 0.5
