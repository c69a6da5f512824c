"""Text on a picture. OpenCV's own font has no Chinese, so that takes one of this computer's."""

import re
import textwrap
from contextlib import suppress
from functools import cache
from typing import Any

import cv2
from numpy.typing import NDArray
from PIL import ImageFont

_SIZE_PX = 14
_EAST_ASIAN = re.compile("[\u2e80-\U0003ffff]")
# Those of Windows, macOS and Linux. Pillow knows the folders that each system keeps them in.
_CHINESE_FONTS = (
    *("msyh.ttc", "simsun.ttc"),
    *("Hiragino Sans GB.ttc", "STHeiti Light.ttc"),
    *("NotoSansCJK-Regular.ttc", "NotoSansCJK-VF.ttc", "wqy-microhei.ttc", "wqy-zenhei.ttc"),
)


def write(canvas: NDArray[Any], text: str, x_px: float, y_px: float, anchor: float = 0.0) -> None:
    """In black. `anchor` is the share of the text that lies left of x."""
    text = _drawable(text)
    font = (_EAST_ASIAN.search(text) and _chinese_font()) or cv2.FontFace("sans")
    width_px = cv2.getTextSize((0, 0), text, (0, 0), font, _SIZE_PX)[2]
    origin = round(x_px - anchor * width_px), round(y_px)
    cv2.putText(canvas, text, origin, (0, 0, 0), font, _SIZE_PX)


def wrapped(text: str, width_px: int, most_lines: int) -> list[str]:
    text = _drawable(text)
    letter_px = _SIZE_PX * (1.0 if _EAST_ASIAN.search(text) else 0.62)
    return textwrap.wrap(text, int(width_px / letter_px), max_lines=most_lines)


def _drawable(text: str) -> str:
    """With no font for it, a character is given by its number, so that two names still differ."""
    text = text.encode(errors="replace").decode()  # A file's name may not be valid Unicode.
    return _EAST_ASIAN.sub(lambda c: c[0] if _chinese_font() else f"<U+{ord(c[0]):X}>", text)


@cache
def _chinese_font() -> cv2.FontFace | None:
    for name in _CHINESE_FONTS:
        with suppress(OSError):
            if (font := cv2.FontFace()).set(str(ImageFont.truetype(name).path)):
                return font
    return None
