"""What every benchmark shares."""

import importlib
import os
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from catchline.core.system.threads import BLAS_THREAD_LIMITS, OPENCV_THREAD_LIMIT

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
# Decisions are timed on one core, for the peers as for us.
ONE_THREAD = dict.fromkeys((*BLAS_THREAD_LIMITS, OPENCV_THREAD_LIMIT, "NUMBA_NUM_THREADS"), "1")
COMMAND = Path(sys.executable).with_name("catchline")


def users_environment() -> dict[str, str]:
    """Without the benchmarks' limit to one core."""
    return {name: value for name, value in os.environ.items() if name not in ONE_THREAD}


@dataclass(frozen=True)
class Figure:
    """One measurement, and the peer's from the same run where there is one."""

    name: str
    value: float
    unit: str
    data: Literal["real", "simulated", "none"]
    peer: str = ""
    peer_value: float | None = None


def median_ms(*jobs: Callable[[], object], repeats: int = 30) -> list[float]:
    """Each job's median warm time. The jobs take turns, so that all meet the same load."""
    times_ms: list[list[float]] = [[] for _ in jobs]
    for _ in range(repeats + 1):
        for job, taken_ms in zip(jobs, times_ms, strict=True):
            start_s = time.perf_counter()
            job()
            taken_ms.append(1000 * (time.perf_counter() - start_s))
    return [statistics.median(taken_ms[1:]) for taken_ms in times_ms]


def report(area: str, quick: bool) -> None:
    """Runs the area's benchmarks, and prints them as a Markdown table."""
    print(f"\n## {area}\n\n| Measure | Data | Catchline | Peer | Peer / Catchline |")
    print("|---|---|---|---|---|")
    for figure in importlib.import_module(f"benchmarks.{area}").run(quick):
        peer = ratio = ""
        if figure.peer_value is not None:
            peer = f"{figure.peer}: {figure.peer_value:.4g} {figure.unit}"
            ratio = f"{figure.peer_value / figure.value:.2f}" if figure.value else ""
        ours = f"{figure.value:.6g} {figure.unit}"
        print(f"| {figure.name} | {figure.data} | {ours} | {peer} | {ratio} |", flush=True)
