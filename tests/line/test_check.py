from catchline.line.check import check_line
from catchline.line.config import LineConfig
from catchline.line.control.changes import Control
from catchline.line.control.jobs import declare_lanes
from catchline.line.record.store import Record
from tests.devices.peers import free_port
from tests.line.tags import STATIONS, tag_model


def config_in(tmp_path, **keys):
    lane = {"name": "tags", "station": "tag", "deadline_s": 2} | keys
    return LineConfig(
        lane=[lane | {"inputs": {"photo": {"after_s": (0, 1)}}}],
        record={"path": tmp_path / "record.sqlite"},
        plc={"port": free_port()},
    )


def finding(config):
    return next(each for each in check_line(config, STATIONS, {}) if "model" in each.key)


def test_the_model_that_was_promoted_is_the_one_tried(tmp_path):
    config = config_in(tmp_path)
    with Record(config.record.path, create=True) as record:
        declare_lanes(config, STATIONS, record)
        assert "No model" in finding(config).text
        model_id = record.store_model(tag_model(), "Monday")
        Control(record, "Ann").promote("tags", 0, model_id, STATIONS)
        assert finding(config).text.startswith(
            "Monday #1, from the page, is in charge. Method default"
        )
        record.model_path(model_id).write_bytes(b"")
        assert not finding(config).works


def test_a_simulated_model_from_a_dry_run_is_passed_over_as_the_line_does(tmp_path):
    dry_run, config = config_in(tmp_path, allow_simulated_model=True), config_in(tmp_path)
    model = tag_model(simulated=True)
    with Record(config.record.path, create=True) as record:
        declare_lanes(dry_run, STATIONS, record)
        Control(record, "Ann").promote("tags", 0, record.store_model(model, "Trial"), STATIONS)
        assert finding(dry_run).text.startswith("Trial #1")
        assert finding(config).text.startswith("No model")
        declare_lanes(config, STATIONS, record)
        assert record.job_row("tags", 0)["model_id"] is None
