"""Each command from a cold process, on usual inputs and on ones ten times as large.

The Python functions behind them are timed too, in this process, whose imports are warm.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import catchline
from benchmarks.harness import COMMAND, SHARED_DATA, Figure, median_ms, users_environment
from catchline.evaluation.rows import sheet_rows
from catchline.stations import STATIONS

# The size of each paper's data set.
USUAL_COUNTS = {"shrimp": 1000, "crab": 80, "fish": 204}


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float


def cost(*words: object) -> Cost:
    """The peak is that of the largest single process."""
    launched = [sys.executable, Path(__file__).with_name("_launcher.py"), COMMAND, *map(str, words)]
    status, *figures = map(
        float, subprocess.check_output(launched, env=users_environment()).split()
    )
    if status not in (0, 1):
        raise RuntimeError(f"catchline {words} exited with {status:.0f}")
    return Cost(*figures)


def median_s(*words: object) -> float:
    return statistics.median(cost(*words).wall_s for _ in range(7))


def resized(sheet: Path, count: int) -> Path:
    """The sheet's first rows, repeated if it has too few."""
    header, *rows = sheet.read_text("utf-8").splitlines()
    path = sheet.with_name(f"{count}.csv")
    path.write_text("\n".join([header, *(rows[n % len(rows)] for n in range(count))]), "utf-8")
    return path


def run(quick: bool) -> Iterator[Figure]:
    yield Figure("--help", median_s("--help"), "s", "none")
    for name in ("fish1.pcd", "fish6.glb"):
        scan = SHARED_DATA / "fish" / "scans" / name
        yield Figure(f"fish: inspect {name}", median_s("inspect", "fish", scan), "s", "real")
    for station, count in USUAL_COUNTS.items():
        with tempfile.TemporaryDirectory() as folder:
            for name, value, unit in _station(station, Path(folder), count, quick):
                yield Figure(f"{station}: {name}", value, unit, "simulated")


def _station(
    station: str, folder: Path, count: int, quick: bool
) -> Iterator[tuple[str, float, str]]:
    sheet, model = folder / "sheet.csv", folder / "default.model"
    for size in (count,) if quick else (10 * count, count):
        made = cost("simulate", station, folder, "--count", size, "--seed", 77)
        yield f"simulate {size}", made.wall_s, "s"
        trained = cost("train", station, sheet, "--out", model)
        yield f"train default on {size}", trained.wall_s, "s"
        yield f"train default on {size}, peak memory", trained.peak_mb, "MB"
        evaluated = cost("evaluate", station, sheet)
        yield f"evaluate on {size}", evaluated.wall_s, "s"
        yield f"evaluate on {size}, peak memory", evaluated.peak_mb, "MB"
    timed_elsewhere = ("default", "yolov3", "rcnn")
    for method in [m for m in STATIONS[station].methods if m not in timed_elsewhere and not quick]:
        trained = cost("train", station, sheet, "--method", method, "--out", folder / "p.model")
        yield f"train {method} on {count}", trained.wall_s, "s"
        yield f"train {method} on {count}, peak memory", trained.peak_mb, "MB"
    reported = cost("evaluate", station, sheet, "--report", folder / "report.html")
    yield f"evaluate on {count}, with a report", reported.wall_s, "s"
    yield f"evaluate on {count}, with a report, peak memory", reported.peak_mb, "MB"
    yield from _from_python(station, sheet, model, count)

    inspect = ("inspect", station, "--model", model, "--json", "--sheet")
    one_row = resized(sheet, 1)
    yield "inspect one", median_s(*inspect, one_row), "s"
    drawn = cost(*inspect, resized(sheet, 100), "--pictures", folder / "pictures")
    yield "inspect 100, with pictures", drawn.wall_s, "s"
    for size in (count,) if quick else (count, 10 * count):
        inspected = cost(*inspect, resized(sheet, size))
        yield f"inspect {size}", inspected.wall_s, "s"
        yield f"inspect {size}, cores busy", inspected.cpu_s / inspected.wall_s, "cores"
        yield f"inspect {size}, peak memory", inspected.peak_mb, "MB"


def _from_python(
    station: str, sheet: Path, model_path: Path, count: int
) -> Iterator[tuple[str, float, str]]:
    model = catchline.load(model_path)
    cells = sheet_rows(model.station, sheet, {})[0].cells
    (one_ms,) = median_ms(lambda: model.inspect(catchline.read(station, **cells)))
    yield "Python: read and inspect one", one_ms, "ms"
    jobs: dict[str, Callable[[], object]] = {
        "simulate": lambda: catchline.simulate(station, sheet.parent / "python", count=count),
        "inspect_sheet": lambda: list(catchline.inspect_sheet(model, sheet)),
        "train": lambda: catchline.train(station, sheet),
        "evaluate": lambda: catchline.evaluate(station, sheet),
    }
    for name, job in jobs.items():
        start_s = time.perf_counter()
        job()
        yield f"Python: {name}, {count}", time.perf_counter() - start_s, "s"
