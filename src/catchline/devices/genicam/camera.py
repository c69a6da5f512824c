"""GigE Vision and USB3 Vision cameras."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.devices import reasons
from catchline.devices.base import DeviceError, Frame
from catchline.devices.genicam.acquisition import Delivery, GenicamDevice, pixels

_TO_RGB = {
    "Mono8": None,
    "RGB8": None,
    "BGR8": cv2.COLOR_BGR2RGB,
    "RGBa8": cv2.COLOR_RGBA2RGB,
    "BGRa8": cv2.COLOR_BGRA2RGB,
    # OpenCV's two-letter names start at the second row, so its four-letter ones are used.
    "BayerRG8": cv2.COLOR_BayerRGGB2RGB,
    "BayerGR8": cv2.COLOR_BayerGRBG2RGB,
    "BayerGB8": cv2.COLOR_BayerGBRG2RGB,
    "BayerBG8": cv2.COLOR_BayerBGGR2RGB,
}


class GenicamCamera(GenicamDevice[Frame]):
    def _reading(self, components: list[Any], nodes: Any, delivery: Delivery) -> Frame:
        image, fault = None, None
        if delivery.stale:
            waited_s = delivery.latest_s - delivery.earliest_s
            fault = reasons.FRAME_STALE(device=self.name, seconds=waited_s)
        else:
            image = self._image(components)
        return Frame(
            image,
            delivery.time_s,
            fault,
            number=delivery.number,
            device_time_s=delivery.device_time_s,
        )

    def _image(self, components: list[Any]) -> NDArray[np.uint8]:
        for component in components:
            if component.data_format in _TO_RGB:
                image, conversion = pixels(component), _TO_RGB[component.data_format]
                image = image[..., 0] if image.shape[2] == 1 else image
                image = image.copy() if conversion is None else cv2.cvtColor(image, conversion)
                return np.asarray(image, np.uint8)
        sent = ", ".join(component.data_format for component in components) or "-"
        raise DeviceError(
            reasons.WRONG_PIXEL_FORMAT(device=self.name, sent=sent, formats=", ".join(_TO_RGB))
        )
