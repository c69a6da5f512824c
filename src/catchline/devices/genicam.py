"""What GenICam cameras and profilers share: a device's buffers, through harvesters."""

import logging
import signal
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from numpy.typing import NDArray

from catchline.core.extras import needs_extra
from catchline.devices.base import DeviceError
from catchline.devices.config import GenicamConfig

with needs_extra("genicam", "A GenICam device"):
    from genicam import genapi, gentl
    from harvesters.core import DeviceInfo, Harvester

R = TypeVar("R")

FAILURES = (gentl.GenericException, genapi.GenericException)
_SLICE_S = 0.01
_PROBE_S = 1.0
_STALE_S = 0.15
_BUFFER_COUNT = 16

# A process can load a producer only once, so its devices share one Harvester.
_harvesters: dict[str, Any] = {}
_lock = threading.Lock()
# What harvesters logs also reaches us as an exception or a missing frame.
_quiet = logging.Logger(__name__, logging.CRITICAL)


@dataclass(frozen=True)
class Delivery:
    """A buffer arrived between the two times, and `lost` buffers before it never did."""

    earliest_s: float
    latest_s: float
    lost: int

    @property
    def stale(self) -> bool:
        """Whether its arrival is so uncertain that it could be another animal's."""
        return self.latest_s - self.earliest_s > _STALE_S

    @property
    def time_s(self) -> float:
        return self.earliest_s if self.stale else self.latest_s


def pixels(component: Any) -> NDArray[Any]:
    """(rows, columns, values), without padding. A view of memory that the device will reuse."""
    data = component.data
    length = int(component.width * component.num_components_per_pixel)
    stride = length + component.x_padding // data.itemsize
    height = min(data.size // stride, component.delivered_image_height or component.height)
    rows: NDArray[Any] = data[: height * stride].reshape(height, stride)[:, :length]
    return rows.reshape(height, component.width, -1)


def frames_lost(previous_id: int, frame_id: int) -> int:
    if (previous_id, frame_id) == (65535, 1):  # GigE Vision 1 counts in 16 bits, and skips 0.
        return 0
    return frame_id - previous_id - 1 if frame_id > previous_id else 1


def _find(config: GenicamConfig) -> tuple[Any, Any]:
    producer = str(config.producer.resolve())
    if producer not in _harvesters:
        harvester = Harvester(logger=_quiet)
        try:
            harvester.add_file(producer, check_existence=True, check_validity=True)
        except OSError:
            raise DeviceError(
                f"Cannot load {producer}. Set producer to the .cti file of the vendor's SDK."
            ) from None
        _harvesters[producer] = harvester
    harvester = _harvesters[producer]
    if harvester.image_acquirers:
        # update() would close the producer's other devices, so only their list is renewed.
        harvester.device_info_list.clear()
        for interface in harvester._ifaces:
            interface.module.update_device_info_list(harvester.timeout_for_update)
            for info in interface.module.device_info_list:
                harvester.device_info_list.append(DeviceInfo(module=info, parent=interface))
    else:
        harvester.update()
    found = {info.property_dict["serial_number"]: info for info in harvester.device_info_list}
    if config.serial_number not in found:
        raise DeviceError(
            f"{config.producer.name} has no device with the serial number {config.serial_number} "
            f"(it has: {', '.join(map(str, found)) or 'none'}). Check the device's power and cable."
        )
    return harvester, found[config.serial_number]


@contextmanager
def _keeping_interrupt_handler() -> Iterator[None]:
    """On the main thread, harvesters takes over Ctrl-C."""
    handler = signal.getsignal(signal.SIGINT)
    try:
        yield
    finally:
        if signal.getsignal(signal.SIGINT) is not handler:
            signal.signal(signal.SIGINT, handler)


class GenicamDevice(ABC, Generic[R]):
    def __init__(self, config: GenicamConfig) -> None:
        self._genicam = config
        self._acquirer: Any = None
        self._delivered_any = False
        self.name = f"GenICam device {config.serial_number}"

    def _prepare(self, nodes: Any) -> None:
        """Reads what it needs of the device's features, before acquisition starts."""

    @abstractmethod
    def _reading(self, components: list[Any], nodes: Any, delivery: Delivery) -> R: ...

    def open(self) -> None:
        try:
            with _lock, _keeping_interrupt_handler():
                self._harvester, info = _find(self._genicam)
                self._acquirer = self._harvester.create(info)
            self._nodes = self._acquirer.remote_device.node_map
            for step in self._genicam.features:
                for name, value in step.items():
                    self._set(name, value)
            self._prepare(self._nodes)
            self._acquirer.num_buffers = max(_BUFFER_COUNT, self._acquirer.min_num_buffers)
            self._acquirer.timeout_period_on_update_event_data_call = round(1000 * _SLICE_S)
            self._frame_id: int | None = None
            self._empty_s = self._probed_s = self._heard_s = time.monotonic()
            self._acquirer.start()
        except FAILURES as error:
            raise DeviceError(
                f"Cannot open {self.name} ({error}). Close any other program that is using it."
            ) from None

    def read(self, timeout_s: float) -> list[R]:
        deadline_s = time.monotonic() + timeout_s
        try:
            while not (readings := self._fetch()) and time.monotonic() < deadline_s:
                self._check_alive()
        except FAILURES as error:
            raise DeviceError(f"Lost {self.name} ({error}). Check its power and cable.") from None
        return readings

    def close(self) -> None:
        acquirer, self._acquirer = self._acquirer, None
        if acquirer:
            with _lock:
                handle = acquirer.device.module
                # Until their finalizers run, these two keep the device's features in memory.
                with suppress(*FAILURES):
                    acquirer._chunk_adapter._finalizer()
                with suppress(*FAILURES), acquirer:
                    pass
                # An unplugged device refuses to stop, but its handle must still be freed.
                with suppress(*FAILURES):
                    handle.close()
                self._harvester.image_acquirers.remove(acquirer)

    def _set(self, name: str, value: bool | float | str) -> None:
        try:
            node = self._nodes.get_node(name)
            if isinstance(node, genapi.ICommand):
                node.execute()
            else:
                node.from_string(str(int(value) if isinstance(value, bool) else value))
        except (*FAILURES, AttributeError) as error:
            raise DeviceError(
                f"{self.name} refused the feature {name} = {value!r} ({error}). Check the name, "
                "the value and the order of the features in the vendor's viewer."
            ) from None

    def _fetch(self) -> list[R]:
        asked_s = time.monotonic()
        if not self._acquirer.data_streams[0].module.num_awaiting_delivery:
            self._empty_s = asked_s
        # An incomplete buffer is dropped here, and shows in the next one's id.
        buffer = self._acquirer.try_fetch(timeout=_SLICE_S / 2)
        if not buffer:
            return []
        with buffer:
            self._heard_s = self._probed_s = time.monotonic()
            previous_id, self._frame_id = self._frame_id, buffer.module.frame_id
            if previous_id is None:
                lost = int(self._delivered_any)
            else:
                lost = frames_lost(previous_id, self._frame_id)
            self._delivered_any = True
            components = [part for part in buffer.payload.components if part]
            delivery = Delivery(self._empty_s, self._heard_s, lost)
            return [self._reading(components, self._nodes, delivery)]

    def _check_alive(self) -> None:
        """A device that waits for a trigger is as silent as an unplugged one, so it is asked."""
        now_s, silence_s = time.monotonic(), self._genicam.silence_s
        if silence_s and now_s - self._heard_s > silence_s:
            raise DeviceError(
                f"{self.name} sent nothing for {silence_s:g} s. Check its cable and its trigger."
            )
        if now_s - self._probed_s > _PROBE_S:
            self._probed_s = now_s
            self._nodes.Width.get_value(False, True)  # Past the cache.
