"""What GenICam cameras and profilers share: a device's buffers, through harvesters."""

import logging
import signal
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from numpy.typing import NDArray

from catchline.core.loading.extras import needs_extra
from catchline.devices import clock, reasons
from catchline.devices.base import DeviceError
from catchline.devices.genicam.config import GenicamConfig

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
    # The frame's id, counted on through wraps, and its time by the device's clock.
    number: int | None = None
    device_time_s: float | None = None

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


def feature(nodes: Any, name: str, default: Any = None) -> Any:
    """The value of a feature that the device may not have."""
    with suppress(*FAILURES, AttributeError):
        return getattr(nodes, name).value
    return default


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
            raise DeviceError(reasons.PRODUCER_NOT_LOADED(producer=producer)) from None
        _harvesters[producer] = harvester
    harvester = _harvesters[producer]
    if harvester.image_acquirers:
        # update() would close the producer's other devices, so only their list is renewed.
        # Harvesters has no public list of its open interfaces.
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
            reasons.GENICAM_NOT_FOUND(
                producer=config.producer.name,
                device=config.serial_number,
                found=", ".join(map(str, found)) or "-",
            )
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
        self._number = 0
        self.name = config.serial_number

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
            self._configure()
            self._prepare(self._nodes)
            self._acquirer.num_buffers = max(_BUFFER_COUNT, self._acquirer.min_num_buffers)
            self._acquirer.timeout_period_on_update_event_data_call = round(1000 * _SLICE_S)
            self._frame_id: int | None = None
            self._empty_s = self._probed_s = self._heard_s = clock.now_s()
            self._acquirer.start()
        except FAILURES as error:
            raise DeviceError(reasons.GENICAM_NOT_OPENED(device=self.name, error=error)) from None

    def read(self, timeout_s: float) -> list[R]:
        deadline_s = clock.now_s() + timeout_s
        try:
            while not (readings := self._fetch()) and clock.now_s() < deadline_s:
                self._check_alive()
        except FAILURES as error:
            raise DeviceError(reasons.GENICAM_LOST(device=self.name, error=error)) from None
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
                reasons.FEATURE_REFUSED(device=self.name, feature=name, value=value, error=error)
            ) from None

    def _configure(self) -> None:
        # A viewer may have left the device on single frames, and it would stop after the first.
        with suppress(*FAILURES, AttributeError):
            self._nodes.AcquisitionMode.value = "Continuous"
        for step in self._genicam.features:
            for name, value in step.items():
                self._set(name, value)
        if (mode := feature(self._nodes, "AcquisitionMode", "Continuous")) != "Continuous":
            raise DeviceError(reasons.NOT_CONTINUOUS(device=self.name, mode=mode))
        if (stream := self._genicam.stream) >= (count := len(self._acquirer.data_streams)):
            raise DeviceError(reasons.NO_SUCH_STREAM(device=self.name, count=count, stream=stream))

    def _fetch(self) -> list[R]:
        asked_s, stream = clock.now_s(), self._genicam.stream
        if not self._acquirer.data_streams[stream].module.num_awaiting_delivery:
            self._empty_s = asked_s
        # An incomplete buffer is dropped here, and shows in the next one's id.
        fetched = self._acquirer.try_fetch(timeout=_SLICE_S / 2)
        buffers = fetched if isinstance(fetched, list) else [fetched]
        with ExitStack() as returned:
            for buffer in filter(None, buffers):
                returned.enter_context(buffer)
            if not (buffer := buffers[stream]):
                return []
            self._heard_s = self._probed_s = clock.now_s()
            components = [part for part in buffer.payload.components if part]
            return [self._reading(components, self._nodes, self._delivery(buffer))]

    def _delivery(self, buffer: Any) -> Delivery:
        previous_id, self._frame_id = self._frame_id, buffer.module.frame_id
        if previous_id is None:
            lost = int(self._number > 0)  # After reopening, how many is unknown.
        else:
            lost = frames_lost(previous_id, self._frame_id)
        self._number += lost + 1
        device_time_s = None
        with suppress(*FAILURES):
            device_time_s = buffer.timestamp_ns / 1e9 or None
        return Delivery(self._empty_s, self._heard_s, lost, self._number, device_time_s)

    def _check_alive(self) -> None:
        """A device that waits for a trigger is as silent as an unplugged one, so it is asked."""
        now_s, silence_s = clock.now_s(), self._genicam.silence_s
        if silence_s and now_s - self._heard_s > silence_s:
            raise DeviceError(reasons.GENICAM_SILENT(device=self.name, seconds=silence_s))
        if now_s - self._probed_s > _PROBE_S:
            self._probed_s = now_s
            self._nodes.Width.get_value(False, True)  # Past the cache.
