"""Trying each part of a line before it runs."""

import os
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from catchline.core.declaration.station import Station
from catchline.core.errors import InputError
from catchline.core.reasons import INTERNAL_FAULT
from catchline.devices import clock
from catchline.devices.base import DeviceError, Rows
from catchline.devices.config import DriverConfig, make_device
from catchline.line.config import LaneConfig, LineConfig, RecordConfig, lane_layouts
from catchline.line.control.jobs import check_promoted, configured_model, job_sources, promoted_id
from catchline.line.engine.knife import Knife
from catchline.line.engine.parts import PartMaker
from catchline.line.engine.warming import simulated_piece
from catchline.line.packing.lane import check_standing_boxes
from catchline.line.processes import listen
from catchline.line.record.database import RecordInUseError, check_local_disk, lock_record
from catchline.line.record.raw.forecast import RESERVE_BYTES
from catchline.line.record.store import Record
from catchline.line.setup.state import as_it_will_run
from catchline.line.telemetry.mqtt import MqttConfig, MqttPublisher

LISTEN_S = 1.0

# Returns what it found, or raises.
Trial = Callable[[], str]


class Finding(NamedTuple):
    key: str
    works: bool
    text: str


def check_line(
    config: LineConfig, stations: Mapping[str, Station], further: Mapping[str, Trial]
) -> Iterator[Finding]:
    for key, trial in (*_trials(config, stations), *further.items()):
        try:
            yield Finding(key, True, trial())
        except RecordInUseError:
            raise  # Trying a running line's devices would disturb it.
        except InputError as error:
            yield Finding(key, False, str(error))


def try_port(address: object, port: int, purpose: str) -> str:
    listen(address, port, purpose).close()
    return f"Port {port} on {address} is free."


def _trials(config: LineConfig, stations: Mapping[str, Station]) -> Iterator[tuple[str, Trial]]:
    yield "record", partial(_try_record, config.record)
    yield "plc", partial(config.plc.check, lane_layouts(config, stations))
    if config.metrics:
        yield "metrics", partial(try_port, config.metrics.address, config.metrics.port, "metrics")
    if config.mqtt:
        yield "mqtt", partial(_try_broker, config.mqtt)
    lanes = list(config.lane)
    with suppress(InputError):  # The record's own trial has said what is wrong with it.
        lanes = as_it_will_run(config, stations)
    devices = {
        (index, name): partial(
            _try_device,
            given.device,
            given.silence_s,
            PartMaker(index, name, stations[lane.station], lane.settings),
        )
        for index, lane in enumerate(lanes)
        for name, given in lane.inputs.items()
        if given.device
    }

    @cache
    def listened() -> dict[tuple[int, str], Future[str]]:
        """To all devices at once, as the line does. Each takes a second or more."""
        with ThreadPoolExecutor(len(devices)) as pool:
            return {place: pool.submit(trial) for place, trial in devices.items()}

    def try_device(index: int, name: str) -> str:
        return listened()[index, name].result()

    for index, lane in enumerate(lanes):
        key, station = f"lane[{index + 1}]", stations[lane.station]
        for place, number in enumerate(job_sources(lane)):
            job = f".job[{place}]" if place else ""
            yield (
                f"{key}{job}.model",
                partial(_try_model, lane, station, number, config.record.path),
            )
        if lane.packing:
            yield f"{key}.packing", partial(_try_packing, lane, config.record.path)
        if lane.knife:
            yield f"{key}.knife", partial(_try_knife, lane.knife)
        for name, given in lane.inputs.items():
            if given.device:
                yield f"{key}.inputs.{name}", partial(try_device, index, name)


def _try_record(config: RecordConfig) -> str:
    """Makes nothing: a check may well be run as another user than the line."""
    folder = next(parent for parent in config.path.absolute().parents if os.path.exists(parent))  # noqa: PTH110
    if not (os.access(folder, os.W_OK | os.X_OK) and folder.is_dir()):
        raise InputError(f"Cannot write in {folder}. Choose another record.path.")
    check_local_disk(config.path)
    if config.path.exists():
        with closing(lock_record(config.path)):
            Record(config.path).close()
    free_bytes = shutil.disk_usage(folder).free
    if free_bytes < RESERVE_BYTES:
        raise InputError(f"The disk of {config.path} has {free_bytes >> 20} MiB free. Make room.")
    return f"{config.path}, with {free_bytes / 1e9:.1f} GB free."


def _try_broker(config: MqttConfig) -> str:
    with closing(MqttPublisher(config)) as publisher:
        return publisher.check()


def _try_packing(lane: LaneConfig, record_path: Path) -> str:
    if record_path.is_file():
        with Record(record_path) as record:
            check_standing_boxes(record, lane.name, lane.packing)
    products = lane.packing.product if lane.packing else ()
    return " ".join(f"{each.name}: chutes {', '.join(map(str, each.chutes))}." for each in products)


def _try_knife(knife: Knife) -> str:
    if knife.is_placeholder:
        raise InputError(
            "x and y are the example's placeholders. Calibrate the knife in Set-up, or put in "
            "what `catchline knife` prints."
        )
    return f"Blade {knife.blade}, feed {knife.feed}, slant up to {knife.max_slant_deg:g} degrees."


def _try_model(lane: LaneConfig, station: Station, job: int, record_path: Path) -> str:
    source = job_sources(lane)[job]
    model, origin = configured_model(lane, station, source), ""
    if record_path.is_file():
        with Record(record_path) as record:
            check_promoted(record, lane, station, job, model)
            if model_id := promoted_id(record, lane, job, model):
                model = record.model(model_id, {station.name: station})
                name = record.model_row(model_id)["name"]
                origin = f"{name} #{model_id}, from the page, is in charge. "
    if model is None:
        return "No model: the lane collects pieces until one is promoted."
    data = "simulated" if model.card.simulated else "real"
    count = model.card.animal_count
    trained = f"trained on {count} {data} animals" if count or source.path else "untrained"
    piece = simulated_piece(station)
    model.inspect(piece)
    start_s = time.perf_counter()
    verdict = model.inspect(piece)
    taken_ms = 1000 * (time.perf_counter() - start_s)
    if any(reason.code == INTERNAL_FAULT.code for reason in verdict.reasons):
        raise InputError(verdict.reason)
    return (
        f"{origin}Method {model.method_name}, {trained}. "
        f"A simulated animal is {verdict.status} after {taken_ms:.1f} ms."
    )


def _try_device(config: DriverConfig, silence_s: float, maker: PartMaker) -> str:
    row_count = reading_count = 0
    with closing(make_device(config)) as device:
        device.open()
        start_s = clock.now_s()
        # A device that should talk is given long enough for its driver to notice silence.
        while clock.now_s() - start_s < LISTEN_S + (0 if reading_count else silence_s):
            for reading in device.read(0.1):
                maker.take(reading)
                reading_count += 1
                if isinstance(reading, Rows):
                    row_count += len(reading.block.rows)
                elif reading.fault:
                    raise DeviceError(reading.fault)
        taken_s = clock.now_s() - start_s
    if row_count:
        return f"Gives {row_count / taken_s:.0f} rows a second."
    return f"Opens, and gave {reading_count} readings in {taken_s:.0f} s."
