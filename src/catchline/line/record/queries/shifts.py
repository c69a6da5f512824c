"""What happened on some lanes in a span of time, from running counts by the minute."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from catchline.line.record.database import Row
from catchline.line.record.queries.lots import Total
from catchline.line.record.store import Record
from catchline.line.record.totals import EVERY_PIECE

_ON_LANES = "lane IN (SELECT value FROM json_each(:lanes))"
_WITHIN = f"{_ON_LANES} AND start_s >= :since AND start_s < :until"
_MINUTES = f"FROM totals INDEXED BY totals_by_time WHERE span_s = 60 AND {_WITHIN}"


class Period(NamedTuple):
    since_s: float
    until_s: float

    def given(self, lanes: Sequence[str]) -> dict[str, Any]:
        return {"since": self.since_s, "until": self.until_s, "lanes": json.dumps(lanes)}


def totals(record: Record, lanes: Sequence[str], period: Period) -> list[Total]:
    rows = record.db.execute(
        "SELECT 0, outcome, class, measure, sum(count), sum(sum), sum(squares) "
        f"{_MINUTES} GROUP BY 2, 3, 4",
        period.given(lanes),
    )
    return list(map(Total._make, rows))


def lots_run(record: Record, lanes: Sequence[str], period: Period) -> list[Row]:
    """Each with the `count` of its pieces in the period. Lot 0 has no name."""
    return record.db.execute(
        "SELECT lot_id AS id, name, supplier, count FROM (SELECT lot_id, sum(count) AS count "
        f"{_MINUTES} AND measure = :every GROUP BY 1) LEFT JOIN lots ON lots.id = lot_id",
        period.given(lanes) | {"every": EVERY_PIECE},
    ).fetchall()


def operators(record: Record, lanes: Sequence[str], period: Period) -> list[str]:
    """Those who were on duty at its start, and then those who took over."""
    changes = f"FROM audit WHERE action = 'set_operator' AND {_ON_LANES}"
    rows = record.db.execute(
        f"SELECT json_extract(detail, '$.operator') {changes} AND time_s < :until AND (time_s >= "
        f":since OR id IN (SELECT max(id) {changes} AND time_s < :since GROUP BY lane)) "
        "ORDER BY id",
        period.given(lanes),
    )
    return list(dict.fromkeys(name for (name,) in rows))


def recheck_causes(
    record: Record, lanes: Sequence[str], lot_id: int | None, period: Period
) -> list[Row]:
    """The commonest `cause` first, each with its `count` and its latest `example`."""
    of_lot = "" if lot_id is None else "AND lot_id = :lot"
    # With max(), SQLite takes the other columns from that very row.
    return record.db.execute(
        f"SELECT cause, sum(count) AS count, example, max(start_s) FROM rechecks WHERE {_WITHIN} "
        f"{of_lot} GROUP BY cause ORDER BY 2 DESC, 1",
        period.given(lanes) | {"lot": lot_id},
    ).fetchall()
