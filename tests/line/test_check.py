from catchline.line.check import check_line
from catchline.line.config import LineConfig
from catchline.line.control.changes import Control
from catchline.line.control.jobs import declare_lanes
from catchline.line.record.store import Record
from tests.devices.peers import free_port
from tests.line.tags import STATIONS, tag_model


def test_the_model_that_was_promoted_is_the_one_tried(tmp_path):
    lane = {"name": "tags", "station": "tag", "deadline_s": 2}
    config = LineConfig(
        lane=[lane | {"inputs": {"photo": {"after_s": (0, 1)}}}],
        record={"path": tmp_path / "record.sqlite"},
        plc={"port": free_port()},
    )

    def finding():
        return next(each for each in check_line(config, STATIONS, {}) if "model" in each.key)

    with Record(config.record.path, create=True) as record:
        declare_lanes(config, STATIONS, record)
        assert "No model" in finding().text
        model_id = record.store_model(tag_model(), "Monday")
        Control(record, "Ann").promote("tags", 0, model_id, STATIONS)
        assert finding().text.startswith("Monday #1, from the page, is in charge. Method default")
        record.model_path(model_id).write_bytes(b"")
        assert not finding().works
