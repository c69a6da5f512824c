"""Linux numbers USB devices as it finds them, so two can swap, and feed each other's lanes."""

from pathlib import Path
from string import digits

from catchline.devices import reasons
from catchline.devices.base import DeviceError

DEV = Path("/dev")
SERIAL_PORTS = "serial/by-path/*"
CAMERAS = "v4l/by-path/*-index0"


def require_stable_name(name: str, links: str) -> None:
    """Refuses a name such as /dev/ttyUSB0 while another device could take its number."""
    stable = {str(link.resolve()): link for link in sorted(DEV.glob(links), reverse=True)}
    alike = [other for other in stable if other.rstrip(digits) == name.rstrip(digits)]
    if name in stable and len(alike) > 1:
        raise DeviceError(reasons.NAME_CAN_SWAP(name=name, stable_name=stable[name]))
