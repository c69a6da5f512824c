from types import SimpleNamespace

import numpy as np
import pytest

from catchline.core.declaration.stream import Block
from catchline.core.model import Card
from catchline.core.verdict import Verdict
from catchline.devices.base import Rows
from catchline.line.config import LaneConfig
from catchline.line.control.setup import Job, LaneSetup
from catchline.line.engine.lane import Lane
from catchline.line.engine.parts import PartMaker
from catchline.line.engine.workers import Inspected
from catchline.line.plc.messages import Trigger
from catchline.line.plc.transports.modbus import ModbusTransport
from catchline.line.telemetry.drift import DriftMonitor, Reference
from catchline.stations import STATIONS

FISH = STATIONS["fish"]


@pytest.mark.parametrize("length_mm", [200, 600])
@pytest.mark.parametrize("counts_encoder", [False, True])
def test_a_cut_lies_at_its_count_whatever_the_fishs_length(length_mm, counts_encoder):
    """The belt runs 1 mm a row, a count and a millisecond. The cut is 50 mm behind the snout."""
    snout, rows = 400, np.full((1300, 80), 100.0)
    rows[snout : snout + length_mm, 20:60] = 120
    config = LaneConfig(
        name="a",
        station="fish",
        deadline_s=3,
        inputs={"file": {"after_s": (-0.2, 0.1)}},
        settings={"step_mm": 1, "pitch_mm": 1},
        knife={"x": (1, 0, 0), "y": (0, 1, 0)},
    )
    tasks = []
    workers = SimpleNamespace(ready=lambda _: True, submit=tasks.append)
    drift, untrained = DriftMonitor(FISH), Reference(Card())
    lane = Lane(0, config, FISH, ModbusTransport(), workers, drift, lambda _: untrained)
    lane.setup = LaneSetup({0: Job(1)})
    lane.note_device("file", (), 0)
    lane.add_trigger(Trigger(0, 1, 0.4, 0.4, encoder_count=snout), 0.4)
    block = Block(rows, 0, None, np.arange(len(rows)) if counts_encoder else None)
    (part,) = PartMaker(0, "file", FISH, config.settings).take(Rows(block, {"rate_hz": 1000}, 1.3))
    lane.add_part(part, 1.3)
    lane.advance(1.3)
    along_mm = snout + 50 - tasks[0].piece.facts["first_index"]
    verdict = Verdict.judged({"cut_path_mm": [[along_mm, 20], [along_mm, 60]]}, [])
    lane.note_inspected(Inspected(tasks[0], verdict))
    (decision,) = lane.advance(1.3)
    position_mm = decision.answer.cut.position_mm
    assert decision.piece.encoder_count + position_mm == snout + 50
