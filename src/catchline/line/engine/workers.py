"""Worker processes. Each holds one model, and is warmed before it is given a piece."""

import gc
import math
import pickle
import queue
import threading
import time
from collections.abc import Callable, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from catchline.core.declaration.station import Station
from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.core.verdict import Verdict
from catchline.devices import clock
from catchline.line import reasons
from catchline.line.engine.warming import warm_model
from catchline.line.processes import SPAWN, Child
from catchline.line.record.overlays import overlays_of
from catchline.line.record.store import Record
from catchline.line.telemetry.status import Fault, FaultCode

# Arrays up to this size reach a worker through shared memory, and larger ones through its pipe.
SHARED_BYTES = 32 << 20
# A worker is hung once it is this far past its piece's deadline.
HANG_S = 1.0
START_LIMIT_S = 300.0
SHADOW_BACKLOG = 4


class WorkerKey(NamedTuple):
    """Which workers: those of a model in charge, or of one that only runs as a shadow."""

    model_id: int
    shadow: bool = False


@dataclass(frozen=True, eq=False)
class Task:
    lane: int
    key: WorkerKey
    piece: Piece
    due_s: float
    # For a shadow, the recorded piece.
    piece_id: int = 0


@dataclass(frozen=True)
class Inspected:
    """There is no verdict if the worker died, hung, or did not reach the piece in time."""

    task: Task
    verdict: Verdict | None = None
    inspect_ms: float = 0.0


class WorkerPools(Protocol):
    """Nothing here blocks. Each task is answered by an `Inspected` in the loop's inbox."""

    def keep(self, keys: Set[WorkerKey]) -> None:
        """Called often, with every key that is needed."""

    def ready(self, key: WorkerKey) -> bool: ...

    def fault(self, key: WorkerKey) -> Fault | None: ...

    def submit(self, task: Task) -> None: ...


class ProcessPools:
    """A pool of worker processes for each key, with a queue of tasks."""

    def __init__(
        self,
        record_path: Path,
        stations: Mapping[str, Station],
        count: int,
        tell_loop: Callable[[Inspected], None],
    ) -> None:
        self._source = (record_path, dict(stations))
        self._count = count
        self._tell_loop = tell_loop
        self._pools: dict[WorkerKey, tuple[queue.SimpleQueue[Task], list[_Worker]]] = {}
        self._retired: list[_Worker] = []

    def keep(self, keys: Set[WorkerKey]) -> None:
        for key in keys - self._pools.keys():
            tasks = queue.SimpleQueue[Task]()
            count = 1 if key.shadow else self._count
            pool = [_Worker(key, self._source, tasks, self._tell_loop) for _ in range(count)]
            self._pools[key] = tasks, pool
        for key in self._pools.keys() - keys:
            self._retired += self._pools.pop(key)[1]
        self._retired = [worker for worker in self._retired if worker.is_alive()]
        for worker in self._retired:
            worker.stop()
        for _, pool in self._pools.values():
            for worker in pool:
                if clock.now_s() > worker.limit_s:
                    worker.kill()

    def ready(self, key: WorkerKey) -> bool:
        return key in self._pools and any(worker.ready for worker in self._pools[key][1])

    def fault(self, key: WorkerKey) -> Fault | None:
        pool = self._pools[key][1] if key in self._pools else []
        return next((worker.fault for worker in pool if worker.fault), None)

    def submit(self, task: Task) -> None:
        if self.ready(task.key):
            tasks, _ = self._pools[task.key]
            if not task.key.shadow or tasks.qsize() < SHADOW_BACKLOG:
                tasks.put(task)
                return
        self._tell_loop(Inspected(task))

    def close(self) -> None:
        self.keep(set())
        for worker in self._retired:
            worker.join()


class _Worker(threading.Thread):
    """Runs one process and replaces it when it dies, so that the loop never waits for it."""

    def __init__(
        self,
        key: WorkerKey,
        source: tuple[Path, Mapping[str, Station]],
        tasks: queue.SimpleQueue[Task],
        tell_loop: Callable[[Inspected], None],
    ) -> None:
        super().__init__(daemon=True)
        self.ready = False
        self.fault: Fault | None = None
        self.limit_s = math.inf
        self._key, self._source, self._tasks, self._tell_loop = key, source, tasks, tell_loop
        self._child: Child | None = None
        self._stopping = threading.Event()
        self.start()

    def kill(self) -> None:
        if self._child:
            self._child.process.kill()

    def stop(self) -> None:
        self._stopping.set()
        self.kill()

    def run(self) -> None:
        memory, pause_s = None, 0.0
        while not self._stopping.wait(pause_s):
            try:
                memory = memory or SPAWN.RawArray("B", SHARED_BYTES)
                self._run_process(memory)
            except (EOFError, OSError):
                died = reasons.WORKER_DIED(model_id=self._key.model_id)
                self.fault = Fault(FaultCode.WORKER, died)
            # One that never became ready is likely to fail again.
            pause_s = 0.0 if self.ready else 3.0
            self.ready, self.limit_s = False, math.inf
            if self._child:
                self._child.stop(0)
            with suppress(queue.Empty):
                while True:
                    self._tell_loop(Inspected(self._tasks.get_nowait()))

    def _run_process(self, memory: Any) -> None:
        pipe, far_end = SPAWN.Pipe()
        with pipe:
            with far_end:
                arguments = (*self._source, self._key.model_id, memory, far_end)
                self._child = Child(_work, *arguments, nice=19 if self._key.shadow else 0)
            self.limit_s = clock.now_s() + START_LIMIT_S
            while not pipe.poll(0.1):
                if self._stopping.is_set():
                    return
            if refusal := pipe.recv():
                self.fault = Fault(FaultCode.MODEL, refusal)
                return
            self.ready, self.fault, self.limit_s = True, None, math.inf
            while not self._stopping.is_set():
                try:
                    self._inspect(self._tasks.get(timeout=0.1), pipe, memory)
                except queue.Empty:
                    if not self._child.alive:
                        raise EOFError from None

    def _inspect(self, task: Task, pipe: Connection, memory: Any) -> None:
        inspected = Inspected(task)
        try:
            if clock.now_s() < task.due_s:
                self.limit_s = task.due_s + HANG_S
                pipe.send(_pack(task.piece, memory))
                inspected = Inspected(task, *pipe.recv())
                self.limit_s = math.inf
        finally:
            self._tell_loop(inspected)


def _pack(piece: Piece, memory: Any) -> tuple[bytes, list[tuple[int, int]]]:
    shared = np.frombuffer(memory, np.uint8)
    spans: list[tuple[int, int]] = []

    def stays_in_band(buffer: pickle.PickleBuffer) -> bool:
        content = np.frombuffer(buffer.raw(), np.uint8)
        start = -(-spans[-1][1] // 64) * 64 if spans else 0
        if start + len(content) > len(shared):
            return True
        spans.append((start, start + len(content)))
        shared[slice(*spans[-1])] = content
        return False

    return pickle.dumps(piece, protocol=5, buffer_callback=stays_in_band), spans


def _work(
    record_path: Path, stations: Mapping[str, Station], model_id: int, memory: Any, pipe: Connection
) -> None:
    with suppress(EOFError, OSError):  # The loop has gone.
        try:
            with Record(record_path) as record:
                model = record.model(model_id, stations)
                warm_model(model, record)
        except InputError as error:
            pipe.send(reasons.MODEL_UNLOADABLE(model_id=model_id, error=str(error)))
            return
        gc.freeze()
        shared = memoryview(memory).cast("B")
        pipe.send(None)
        while True:
            packed, spans = pipe.recv()
            piece = pickle.loads(packed, buffers=[shared[start:end] for start, end in spans])
            start_s = time.perf_counter()
            verdict = model.inspect(piece)
            inspect_ms = 1000 * (time.perf_counter() - start_s)
            pipe.send((replace(verdict, panels=overlays_of(verdict.panels, piece)), inspect_ms))
