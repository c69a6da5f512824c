"""A record's raw files, export and replay, and the cost of decoding the tactile stream."""

import io
import json
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from benchmarks.commands import cost
from benchmarks.harness import SHARED_DATA, Figure, median_ms
from catchline.core.model import Model
from catchline.devices.serial.frames import FrameDecoder
from catchline.formats.images import read_image
from catchline.line.record.export import export_table, export_training_sheet
from catchline.line.record.raw import files
from catchline.line.record.replay import replay
from catchline.line.record.selection import Selection
from catchline.line.record.store import Record
from catchline.stations import STATIONS
from tests.devices.peers import tactile_frame
from tests.line.recorded import fill


def _with_pandas(record: Record, path: Path) -> None:
    table = pd.read_sql("SELECT * FROM pieces", record.db).drop(columns=["facts", "labels"])
    table["time_s"] = pd.to_datetime(table["time_s"], unit="s", utc=True)
    table = table.join(pd.DataFrame(map(json.loads, table.pop("results"))))
    if path.suffix == ".csv":
        table.to_csv(path, index=False)
    else:
        table.assign(time_s=table["time_s"].astype(str)).to_excel(path, index=False)


def _grow(record: Record, count: int) -> None:
    """Repeats the record's rows, with no raw data, until there are `count`."""
    names = [row["name"] for row in record.db.execute("PRAGMA table_info(pieces)")][1:]
    columns = ", ".join(names)
    while (have := len(Selection().ids(record))) < count:
        copy = f"INSERT INTO pieces ({columns}) SELECT {columns} FROM pieces LIMIT ?"
        record.db.execute(copy, (count - have,))


def _commands(count: int) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name:
        with Record(Path(name), create=True) as record:
            fill(record, STATIONS["fish"], Model(STATIONS["fish"]), count)
        calls = {
            "replay": ("replay", name),
            "export": ("export", name, Path(name, "pieces.csv")),
            "export --training": ("export", name, Path(name, "sheet"), "--training"),
        }
        for title, words in calls.items():
            spent = cost(*words)
            yield Figure(f"`{title}`, {count:,} fish", spent.wall_s, "s", "simulated")
            yield Figure("The same, peak memory", spent.peak_mb, "MB", "simulated")


def _as_recorded(photo: np.ndarray) -> int:
    with tempfile.TemporaryDirectory() as name:
        return files.write(Path(name, "1.npz"), {"photo": photo}, (), compress=True)


def _as_npz(photo: np.ndarray) -> int:
    np.savez_compressed(stored := io.BytesIO(), photo)
    return len(stored.getvalue())


def _as_webp(photo: np.ndarray) -> int:
    Image.fromarray(photo).save(stored := io.BytesIO(), "webp", lossless=True, quality=0, method=0)
    return len(stored.getvalue())


def _photo_codecs(count: int) -> Iterator[Figure]:
    rng, simulate = np.random.default_rng(0), STATIONS["crab"].simulator.get()
    paths = sorted(SHARED_DATA.glob("shrimp/peeling/**/*.jpg"))[:count]
    for data, photos in (
        ("simulated", [simulate(rng).piece.arrays["back"] for _ in range(count)]),
        ("real", list(map(read_image, paths))),
    ):
        if not (pixel_bytes := sum(photo.nbytes for photo in photos)):
            continue
        spent = {}
        for store in (_as_recorded, _as_npz, _as_webp):
            start_s = time.process_time()
            share = 100 * sum(map(store, photos)) / pixel_bytes
            spent[store] = share, 1e10 * (time.process_time() - start_s) / pixel_bytes
        for peer, store in (("np.savez_compressed", _as_npz), ("lossless WebP", _as_webp)):
            (share, cpu_ms), (peer_share, peer_ms) = spent[_as_recorded], spent[store]
            yield Figure("a photo's size as stored", share, "%", data, peer, peer_share)
            yield Figure("CPU time to store 10 MB of photos", cpu_ms, "ms", data, peer, peer_ms)


def run(quick: bool) -> Iterator[Figure]:
    yield from _photo_codecs(1 if quick else 4)
    for count in (20,) if quick else (100, 1000):
        yield from _commands(count)
    samples = np.random.default_rng(0).integers(1024, size=(1300, 2))
    second = b"".join(tactile_frame(number, *pair) for number, pair in enumerate(samples))
    (decode_ms,) = median_ms(lambda: FrameDecoder(1).feed(second))
    yield Figure("decoding one second of tactile frames", decode_ms, "ms", "simulated")

    station = STATIONS["fish"]
    with tempfile.TemporaryDirectory() as name, Record(Path(name), create=True) as record:
        folder = Path(name)
        ids = fill(record, station, Model(station), 5 if quick else 50)
        sheets = (folder / str(number) for number in range(9))
        replay_ms, sheet_ms = median_ms(
            lambda: list(replay(record, STATIONS, ids)),
            lambda: export_training_sheet(record, STATIONS, next(sheets), Selection()),
            repeats=3,
        )
        yield Figure("replay, for each fish", replay_ms / len(ids), "ms", "simulated")
        yield Figure("training sheet, for each fish", sheet_ms / len(ids), "ms", "simulated")
        sizes = [(".xlsx", 2000), (".csv", 5000), (".csv", 50_000)]
        for suffix, count in [(".csv", 100)] if quick else sizes:
            _grow(record, count)
            path = folder / f"pieces{suffix}"
            ours_ms, peer_ms = median_ms(
                partial(export_table, record, path, Selection()),
                partial(_with_pandas, record, path),
                repeats=1,
            )
            title = f"export of {count:,} fish as {suffix}"
            yield Figure(title, ours_ms, "ms", "simulated", "pandas", peer_ms)
