"""What `check` says of a PLC's tags, OPC UA's security, and the example configs."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from pydantic import ValidationError

from catchline.cli.line.serving import Config
from catchline.core.errors import InputError
from catchline.line.config import lane_layouts, load_config
from catchline.line.engine.entry import Outcome
from catchline.line.plc.transport import TRANSPORTS
from catchline.stations import STATIONS
from tests.devices.peers import free_port, wait_until
from tests.line.plc.bench import LANES, Loop
from tests.line.plc.peers import Peer, make_certificate

EXAMPLES = Path(__file__).parents[3] / "examples"
KINDS = ["opcua", "s7", "logix"]


def link(kind, folder, **keys):
    return TRANSPORTS[kind].model_validate(
        {"port": free_port(), **keys}, context={"folder": folder}
    )


def refusal(call, *arguments):
    with pytest.raises(InputError) as raised:
        call(*arguments)
    return str(raised.value)


def refusal_of_tags(transport, folder, tags):
    with closing(Peer(transport.kind, transport.port, tags, folder)):
        return refusal(transport.check, LANES)


def changed(tags, **changes_by_name):
    """The second lane's tags, changed by name. None takes one out."""
    return [
        {**tag, **change}
        for tag in tags
        if (change := changes_by_name.get(tag["name"], {}) if tag["lane"] == "header" else {})
        is not None
    ]


def test_opc_ua_names_each_wrong_tag(tmp_path):
    transport = link("opcua", tmp_path, namespace="urn:test:tags", node="PLC.{lane}.{tag}")
    tags = changed(
        transport.model_copy(update={"namespace": 3}).tag_list(LANES),
        trigger=None,
        code={"type": "INT"},
        cut_points_mm={"count": 8},
        clock={"written_by": "PLC"},
    )
    with closing(Peer("opcua", transport.port, tags, tmp_path)):
        message = refusal(transport.check, LANES)
        elsewhere = transport.model_copy(update={"namespace": "urn:other"})
        assert "urn:test:tags" in refusal(elsewhere.check, LANES)
    assert "PLC.Lane2.trigger is missing" in message
    assert "PLC.Lane2.code should be Int32 (DINT), but is Int16" in message
    assert "cut_points_mm should be Float[32] (REAL), but is Float[8]" in message
    assert "PLC.Lane2.clock should be writable" in message
    assert "Lane1" not in message


def test_logix_names_each_wrong_array(tmp_path):
    transport = link("logix", tmp_path)
    tags = changed(transport.tag_list(LANES), result_valid=None, code={"type": "INT"})
    tags = [tag for tag in tags if "Lane1_result" not in tag["address"]]
    message = refusal_of_tags(transport, tmp_path, tags)
    assert "Catchline_Lane1_result is missing" in message
    assert "Catchline_Lane2_status should be DINT[13], but is shorter" in message
    assert "but is INT" in message


def test_s7_names_a_missing_block(tmp_path):
    message = refusal_of_tags(link("s7", tmp_path, db=7), tmp_path, [])
    assert "Lane1.from_plc is missing" in message
    assert "DB7" in message


@pytest.mark.parametrize("kind", ["s7", "logix"])
def test_data_of_another_layout_is_named_and_never_written(kind, tmp_path, capfd):
    transport = link(kind, tmp_path)
    tags = changed(transport.tag_list(LANES), layout_id={"start_value": 0})
    with closing(Peer(kind, transport.port, tags, tmp_path)) as peer:
        assert "Lane2.from_plc.layout_id" in refusal(transport.check, LANES)
        with closing(Loop(transport)):
            wait_until(lambda: "layout_id" in capfd.readouterr().err)
        clocks = [tag["address"] for tag in tags if tag["name"] in ("clock", "heartbeat")]
        assert peer.exchange({}, clocks) == [0] * 4


@pytest.mark.parametrize("kind", KINDS)
def test_a_plc_that_is_away_or_a_missing_library_is_named(kind, tmp_path, monkeypatch):
    transport = link(kind, tmp_path)
    assert str(transport.port) in refusal(transport.check, LANES)
    for library in ("asyncua", "snap7", "pylogix"):
        monkeypatch.setitem(sys.modules, library, None)
    assert f"catchline[{kind}]" in refusal(transport.check_start)


def test_opc_ua_is_encrypted_anywhere_but_on_loopback(tmp_path):
    """No connection is made here."""
    for host in ("127.0.0.1", "::1", "localhost"):
        assert link("opcua", tmp_path, host=host).policy is None
    for host in ("192.0.2.7", "plc.example", "localhost.example", "127.0.0.1.example"):
        transport = link("opcua", tmp_path, host=host)
        assert transport.policy == "Basic256Sha256"
        assert "plc.server_certificate" in refusal(transport.check_start)
    with pytest.raises(ValidationError, match="password unprotected"):
        link("opcua", tmp_path, host="plc.example", security="none", user="a", password="b")


def test_an_encrypted_link_needs_trust_both_ways_and_the_password(tmp_path):
    keys = {"port": free_port(), "server_certificate": "plc.pem", "user": "a", "password": "right"}
    transport = link("opcua", tmp_path, **keys)
    for name in ("plc", "other"):
        make_certificate(tmp_path, name)
    assert "catchline plc" in refusal(transport.check_start)
    _, key = transport.make_credentials()
    assert os.name == "nt" or key.stat().st_mode & 0o077 == 0
    assert transport.make_credentials() == []
    options = {"trusted": str(transport.certificate), "password": "right"}
    with closing(Peer("opcua", transport.port, transport.tag_list(LANES), tmp_path, **options)):
        for security in (None, "Aes128_Sha256_RsaOaep", "Aes256_Sha256_RsaPss"):
            found = link("opcua", tmp_path, **keys, security=security).check(LANES)
            assert "signed and encrypted" in found
        for wrong in (
            {"server_certificate": "other.pem"},
            {"certificate": "other.pem", "private_key": "other-key.pem"},
            {"password": "wrong"},
            {"security": "none"},
        ):
            assert "no session" in refusal(link("opcua", tmp_path, **keys | wrong).check, LANES)
    for wrong, message in (
        ({"private_key": "other-key.pem"}, "is not the key of"),
        ({"private_key": "plc.pem"}, "should be a private key"),
        ({"server_certificate": "plc-key.pem"}, "should be a certificate"),
    ):
        assert message in refusal(link("opcua", tmp_path, **keys | wrong).check_start)


@pytest.mark.parametrize("kind", KINDS)
def test_the_example_runs_and_answers_a_trigger(kind, tmp_path, command):
    path, port = tmp_path / "line.toml", free_port()
    text = (EXAMPLES / f"{kind}.toml").read_text("utf-8")
    text = text.replace(f"port = {TRANSPORTS[kind]().port}", f"port = {port}")
    path.write_text(f"{text}\n[web]\nport = {free_port()}\n", "utf-8")
    (tmp_path / "photos").mkdir()
    config = load_config(path, STATIONS, Config)
    assert (config.plc.host, config.plc.port) == ("127.0.0.1", port)
    tags = config.plc.tag_list(lane_layouts(config, STATIONS))
    at = {tag["name"]: tag["address"] for tag in tags}
    with closing(Peer(kind, port, tags, tmp_path)) as plc:
        assert "ok    plc: " in command("check", path).out
        line = subprocess.Popen([sys.executable, "-m", "catchline", "run", path])
        try:
            wait_until(lambda: plc.exchange({}, [at["ready"]]) == [1])
            (stamp,) = plc.exchange({}, [at["clock"]])
            shown = [at[name] for name in ("result_number", "result_stamp", "outcome", "record_id")]
            result = plc.exchange({at["stamp"]: stamp, at["trigger"]: 1}, shown, at["result_valid"])
        finally:
            line.terminate()
            assert line.wait() == 0
    with closing(sqlite3.connect(config.record.path)) as record:
        ((record_id, outcome),) = record.execute("SELECT id, outcome FROM pieces")
    assert outcome != "ok"  # No photo came.
    assert result == [1, stamp, Outcome(outcome).register, record_id]
