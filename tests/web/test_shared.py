from catchline.web.app import make_app
from catchline.web.config import WebConfig
from tests.web.floor import EVERY_STATION, Client


def test_pages_share_one_answer_until_something_is_changed(floor):
    floor.lane("left")
    app = make_app(WebConfig(), floor.record.path, EVERY_STATION, floor.board, shared_s=1e12)
    with Client(app, base_url="http://127.0.0.1") as client:
        first = client.read("live")
        floor.publish()
        assert client.read("live") == first
        client.change("collect", lane="left", collect=True)
        assert [lane["name"] for lane in client.read("live")["lanes"]] == ["left"]
