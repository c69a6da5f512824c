import pytest
from pydantic import ValidationError

from catchline.web.access import MAX_GUESSES
from catchline.web.app import CHANGES, MAX_REQUEST_BYTES, READS
from catchline.web.config import WebConfig

PASSWORD = "蟹-correct horse"


def test_the_page_is_on_loopback_with_no_login_by_default(client):
    assert WebConfig().address.is_loopback
    assert "Catchline" in client.get("/").text
    assert client.read("live")["running"] is False


@pytest.mark.parametrize(
    "settings", [{"address": "0.0.0.0"}, {"address": "::"}, {"names": ["grader.example"]}]
)
def test_a_page_that_others_can_reach_needs_a_password(settings):
    with pytest.raises(ValidationError, match="needs a password"):
        WebConfig(**settings)
    with pytest.raises(ValidationError, match="at least 8"):
        WebConfig(**settings, password="")
    assert PASSWORD not in repr(WebConfig(**settings, password=PASSWORD))


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8080", 200),
        ("[::1]:8080", 200),
        ("rebound.example:8080", 403),
        ("127.0.0.1.rebound.example", 403),
        ("[broken", 403),
        ("", 403),
    ],
)
def test_only_the_pages_own_host_names_are_answered(client, host, status):
    assert client.get("/api/live", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://127.0.0.1:9999"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Content-Type": "text/plain"},
    ],
)
def test_a_change_from_another_site_is_refused(floor, client, headers):
    floor.lane("left")
    body = {"who": "Mei", "lane": "left", "collect": True}
    assert client.post("/api/collect", json=body, headers=headers).status_code == 403
    assert not floor.cell("SELECT collect FROM lanes")


@pytest.mark.parametrize("path", ["/", "/static/main.js", "/api/live", "/api/piece", "/nothing"])
def test_every_answer_carries_the_policy(client, path):
    headers = client.get(path).headers
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert headers["Cross-Origin-Resource-Policy"] == "same-origin"
    assert "Access-Control-Allow-Origin" not in headers


def test_a_large_or_malformed_request_is_refused(client):
    json = {"Content-Type": "application/json"}
    for content, status in [(b" " * (MAX_REQUEST_BYTES + 1), 413), (b"[" * 9000, 400), (b"", 400)]:
        assert client.post("/api/label", content=content, headers=json).status_code == status
    for query in ("piece?id=1e99", f"piece?id={2**64}", "piece?id=7", "queue?lane=x&skip=["):
        assert client.get(f"/api/{query}").status_code == 400


def test_with_a_password_nothing_is_read_or_changed_without_it(floor):
    with floor.client(password=PASSWORD, names=["grader.example"]) as client:
        assert {client.get(f"/api/{name}").status_code for name in READS} == {401}
        assert {client.post(f"/api/{name}", json={}).status_code for name in CHANGES} == {401}
        token, session = client.post("/api/login", json={"password": PASSWORD}).json().values()
        client.headers.update({"Authorization": f"Bearer {token}", "Host": "Grader.example"})
        client.read("live")
        client.post("/api/logout", json={"session": session})
        assert client.get("/api/live").status_code == 401


def test_guessing_is_held_up(floor):
    with floor.client(password=PASSWORD) as client:
        guesses = ["wrong"] * MAX_GUESSES + [PASSWORD]
        answers = [client.post("/api/login", json={"password": guess}) for guess in guesses]
    assert [answer.status_code for answer in answers] == [403] * MAX_GUESSES + [429]


def test_a_certificate_that_cannot_be_used_is_refused(tmp_path):
    with pytest.raises(ValidationError, match="cannot use"):
        WebConfig(certificate=tmp_path / "page.pem", key=tmp_path / "page.key")
