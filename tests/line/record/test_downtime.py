from catchline.line.record.downtime import StateLog, state_times
from catchline.line.record.store import Record
from catchline.line.telemetry.status import Fault, FaultCode, LaneStatus, LineStatus


def test_every_second_of_a_lane_has_a_state_and_a_lot_also_across_a_restart(tmp_path):
    def run(start_s, end_s, **fields):
        for time_s in range(start_s, end_s + 1):
            log.note(LineStatus(time_s, (LaneStatus("a", "oyster", **fields),)))

    with Record(tmp_path / "record.sqlite", create=True) as record:
        log = StateLog(record)
        run(100, 104, lot_id=1)
        run(105, 139, lot_id=1, ready=True)
        run(140, 150, lot_id=2, faults=(Fault(FaultCode.LAG), Fault(FaultCode.DEVICE)))
        log = StateLog(record)
        run(200, 220, lot_id=2, ready=True)

        def seconds(lot_id, since_s=0, until_s=999):
            found = state_times(record, ["a"], lot_id, since_s, until_s)
            return {each.state: each.duration_s for each in found}

        assert seconds(1) == {"not_ready": 5, "ready": 35}
        assert seconds(2) == {"DEVICE": 10, "stopped": 50, "ready": 20}
        assert seconds(None, 130, 145) == {"ready": 10, "DEVICE": 5}
