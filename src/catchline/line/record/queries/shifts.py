"""What happened on some lanes in a span of time, from running counts by the minute and hour."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from catchline.line.record.database import Row
from catchline.line.record.queries.lots import Total
from catchline.line.record.store import Record
from catchline.line.record.totals import EVERY_PIECE

_ON_LANES = "lane IN (SELECT value FROM json_each(:lanes))"
# A period's whole hours, and the minutes before and after them.
_PARTS = (
    (60, "since", "first_hour"),
    (3600, "first_hour", "last_hour"),
    (60, "last_hour", "until"),
)
_TOTALS = " UNION ALL ".join(
    f"SELECT * FROM totals INDEXED BY totals_by_time WHERE span_s = {span_s} AND {_ON_LANES} "
    f"AND start_s >= :{start} AND start_s < :{end}"
    for span_s, start, end in _PARTS
)


class Period(NamedTuple):
    since_s: float
    until_s: float

    def given(self, lanes: Sequence[str]) -> dict[str, Any]:
        first_hour_s = min(-(-self.since_s // 3600) * 3600, self.until_s)
        return {
            "since": self.since_s,
            "until": self.until_s,
            "first_hour": first_hour_s,
            "last_hour": max(self.until_s // 3600 * 3600, first_hour_s),
            "lanes": json.dumps(lanes),
        }


def totals(record: Record, lanes: Sequence[str], period: Period) -> list[Total]:
    rows = record.db.execute(
        "SELECT 0, outcome, class, measure, sum(count), sum(sum), sum(squares) "
        f"FROM ({_TOTALS}) GROUP BY 2, 3, 4",
        period.given(lanes),
    )
    return list(map(Total._make, rows))


def lots_run(record: Record, lanes: Sequence[str], period: Period) -> list[Row]:
    """Each with the `count` of its pieces in the period. Lot 0 has no name."""
    return record.db.execute(
        "SELECT lot_id AS id, name, supplier, count FROM (SELECT lot_id, sum(count) AS count "
        f"FROM ({_TOTALS}) WHERE measure = :every GROUP BY 1) LEFT JOIN lots ON lots.id = lot_id",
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


def recheck_causes(record: Record, lot_id: int | None, period: Period) -> list[Row]:
    """Each `lane` and `cause`, with its `count` and its latest `example`. The latest come last."""
    of_lot = "" if lot_id is None else "AND lot_id = :lot"
    # The examples are long, so they stay out of the sorting.
    return record.db.execute(
        "SELECT lane, cause, total AS count, example FROM (SELECT sum(count) AS total, "
        "max(rowid) AS latest FROM rechecks WHERE start_s >= :since AND start_s < :until "
        f"{of_lot} GROUP BY lane, cause) JOIN rechecks ON rechecks.rowid = latest ORDER BY latest",
        {"since": period.since_s, "until": period.until_s, "lot": lot_id},
    ).fetchall()
