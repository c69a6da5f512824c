"""How long the raw data is kept, and when the rows will fill the disk."""

import shutil
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from catchline.line.record.raw import budget
from catchline.line.record.store import Record

# Raw data leaves this much of the disk to the rows, without which nothing passes.
RESERVE_BYTES = 256 << 20
_DAY_S = 86_400
_RATE_WINDOW_S = 7 * _DAY_S
# Fewer pieces give no rate.
_FEWEST_PIECES = 5
# The empty tables outweigh fewer rows than this, so their size is taken as typical.
_FEWEST_ROWS, _TYPICAL_ROW_BYTES = 2000, 500


class Written(NamedTuple):
    time_s: float
    size: int
    # How many times as long as an ordinary piece it will be kept.
    lifetime: int


def raw_hours(
    record: Record, recent: Mapping[str, Sequence[Written]], budget_bytes: int
) -> dict[str, float]:
    """Once the budget is full, running lanes have equal shares. An idle one keeps up to a share."""
    rates = {lane: rate for lane, files in recent.items() if (rate := _files_per_s(files))}
    held, labelled = budget.usage(record), budget.labelled_usage(record)
    share = _equal_share(
        budget_bytes,
        [
            (labelled.get(lane, 0), budget_bytes if lane in rates else held.get(lane, 0))
            for lane in held.keys() | rates.keys()
        ],
    )
    hours = {}
    for lane, files_per_s in rates.items():
        files = recent[lane]
        shortest = min(file.lifetime for file in files)
        mean_size = sum(file.size * file.lifetime / shortest for file in files) / len(files)
        hours[lane] = max(share - labelled.get(lane, 0), 0) / (mean_size * files_per_s * 3600)
    return hours


def row_bytes(record: Record) -> tuple[int, int]:
    """What the rows take, and the free space inside their file."""
    page_bytes, pages, free_pages = (
        record.db.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("page_size", "page_count", "freelist_count")
    )
    return (pages - free_pages) * page_bytes, free_pages * page_bytes


def days_left(
    record: Record, recent: Mapping[str, Sequence[Written]], budget_bytes: int, now_s: float
) -> float | None:
    """At the last week's rate of rows. Raw data grows meanwhile, up to its budget."""
    query = "SELECT id, time_s FROM pieces WHERE time_s > ? ORDER BY time_s LIMIT 1"
    first, last_id = (
        record.db.execute(query, (now_s - _RATE_WINDOW_S,)).fetchone(),
        record.last_id(),
    )
    if not first or last_id - first["id"] < _FEWEST_PIECES or now_s <= first["time_s"]:
        return None
    used_bytes, reusable_bytes = row_bytes(record)
    (archived,) = record.db.execute("SELECT total(count) FROM archived_lots").fetchone()
    row_count = last_id - archived
    each = used_bytes / row_count if row_count >= _FEWEST_ROWS else _TYPICAL_ROW_BYTES
    rows_per_s = each * (last_id - first["id"]) / (now_s - first["time_s"])
    raw_per_s = sum(
        _files_per_s(files) * sum(file.size for file in files) / len(files)
        for files in recent.values()
    )
    free = shutil.disk_usage(record.path.parent).free
    raw_growth = min(
        budget_bytes - sum(budget.usage(record).values()),
        (free - RESERVE_BYTES) * raw_per_s / (raw_per_s + rows_per_s),
    )
    return float((free + reusable_bytes - max(raw_growth, 0)) / rows_per_s / _DAY_S)


def _files_per_s(files: Sequence[Written]) -> float:
    span_s = files[-1].time_s - files[0].time_s
    return (len(files) - 1) / span_s if len(files) >= _FEWEST_PIECES and span_s > 0 else 0.0


def _equal_share(budget_bytes: int, limits: Sequence[tuple[int, int]]) -> int:
    """The largest share that fits, where each lane takes it within its own least and most."""
    return bisect_right(
        range(1, budget_bytes + 1),
        budget_bytes,
        key=lambda share: sum(max(least, min(share, most)) for least, most in limits),
    )
