"""The keys of a USB camera. Reading them imports no driver."""

from typing import Annotated

from pydantic import (
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
)

from catchline.devices.base import Frame
from catchline.devices.config import DriverConfig, Text


class UsbCameraConfig(DriverConfig):
    """A USB camera, through OpenCV.

    Tested against a video file. It runs freely, and the lane takes its first frame after the
    trigger. Fix the exposure, focus and white balance with the camera's own tool.
    """

    driver = "catchline.devices.usb.camera:UsbCamera"
    gives = Frame
    identified_by = ("device",)
    free_running = True

    device: NonNegativeInt | Text = Field(
        description="A name under /dev/v4l/by-id/ or by-path/, or OpenCV's number."
    )
    width_px: PositiveInt | None = Field(
        default=None,
        description="The first frame's unless given. Another size would change the scale, and "
        "is a fault.",
    )
    height_px: PositiveInt | None = Field(default=None, description="As width_px.")
    pixel_format: Annotated[str, Field(pattern=r"^[ -~]{4}$")] | None = Field(
        default=None,
        description="A four-letter code. Most cameras reach their full rate only with MJPG.",
    )
    frame_rate_hz: PositiveFloat | None = Field(
        default=None,
        description="A camera that reports another rate or format than was asked for is a fault.",
    )
