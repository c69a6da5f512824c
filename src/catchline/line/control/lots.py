"""Lots that the PLC starts by number."""

from catchline.line.record import lanes
from catchline.line.record.store import Record

PLC_AUTHOR = "PLC"


def start_numbered_lot(record: Record, lane: str, number: int) -> None:
    """Lanes that ask for one number share its lot, and keep their operators.

    A PLC repeats its number after a restart. That changes nothing, whatever lot is running.
    """
    with record.transaction():
        row, name = record.lane_row(lane), str(number)
        if row["plc_lot"] == number:
            return
        lot_id = lanes.running_lot_id(record, name) or lanes.add_lot(
            record, name, row["operator"] or PLC_AUTHOR
        )
        lanes.update_lane(record, lane, lot_id=lot_id, plc_lot=number)
        lanes.end_lots_without_lanes(record)
        record.audit(PLC_AUTHOR, lane, "start_lot", lot_id=lot_id, name=name)
