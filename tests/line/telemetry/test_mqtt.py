"""With mosquitto and its own subscriber."""

import json
import shutil
import signal
import subprocess
from contextlib import ExitStack, closing

import pytest

from catchline.core.errors import InputError
from catchline.line.telemetry.mqtt import MqttConfig, MqttPublisher
from tests.devices.peers import free_port, wait_until

LOGIN = {"user": "line", "password": "sesame"}


class Broker:
    def __init__(self, folder, cleanup):
        self.port, self._folder, self._cleanup = free_port(), folder, cleanup
        subprocess.run(
            ["mosquitto_passwd", "-c", "-b", folder / "users", *LOGIN.values()], check=True
        )
        (folder / "conf").write_text(
            f"user root\nlistener {self.port} 127.0.0.1\npassword_file {folder}/users\n"
            f"persistence true\npersistence_location {folder}/\n"
        )

    def configure(self, lines):
        with (self._folder / "conf").open("a") as conf:
            conf.write(f"{lines}\n")

    def check(self, **settings):
        with closing(self.publisher(**settings)) as publisher:
            return publisher.check()

    def start(self):
        program = shutil.which("mosquitto") or "/usr/sbin/mosquitto"
        self.process = subprocess.Popen([program, "-c", self._folder / "conf"])
        self._cleanup.enter_context(self.process)
        self._cleanup.callback(self.process.kill)
        # A lasting session, in which the broker keeps results for the subscriber.
        wait_until(lambda: self._subscribe("+/+/result", "-c", "-i", "a", "-E").returncode == 0)

    def results(self, count):
        lines = self._subscribe("+/+/result", "-c", "-i", "a", "-v", "-C", str(count)).stdout
        pairs = (line.split(" ", 1) for line in lines.splitlines())
        return [(topic, json.loads(payload)) for topic, payload in pairs]

    def status(self):
        return self._subscribe("catchline/status", "-C", "1").stdout.strip()

    def publisher(self, **settings):
        return MqttPublisher(MqttConfig(host="127.0.0.1", **{"port": self.port} | LOGIN | settings))

    def _subscribe(self, topic, *options):
        address = ["-h", "127.0.0.1", "-p", str(self.port), "-u", "line", "-P", "sesame"]
        command = ["mosquitto_sub", *address, "-q", "1", "-W", "60", "-t", topic, *options]
        return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture
def broker(tmp_path):
    with ExitStack() as cleanup:
        yield Broker(tmp_path, cleanup)


def test_results_arrive_in_order_under_their_lane(broker):
    broker.start()
    with closing(broker.publisher()) as publisher:
        for number in range(100):
            publisher.publish("a/#", {"number": number, "lot": "蟹"})
        assert broker.results(100) == [
            ("catchline/a__/result", {"number": number, "lot": "蟹"}) for number in range(100)
        ]
        assert broker.status() == "online"
    assert publisher.dropped == 0
    wait_until(lambda: broker.status() == "offline")


def test_results_wait_for_a_broker_that_restarts(broker):
    broker.start()
    with closing(broker.publisher()) as publisher:
        wait_until(lambda: publisher.connected)
        broker.process.terminate()
        broker.process.wait()
        wait_until(lambda: not publisher.connected)
        for number in range(50):
            publisher.publish("a", {"number": number})
        broker.start()
        assert [result["number"] for _, result in broker.results(50)] == list(range(50))
    assert publisher.dropped == 0


def test_a_frozen_broker_holds_nothing_up_and_every_result_is_accounted_for(broker):
    broker.start()
    with closing(broker.publisher(queue_size=30)) as publisher:
        wait_until(lambda: publisher.connected)
        broker.process.send_signal(signal.SIGSTOP)
        for number in range(5000):
            publisher.publish("a", {"number": number, "path": "x" * 10_000})
        sent = 5000 - publisher.dropped
        assert 30 <= sent <= 50
        broker.process.send_signal(signal.SIGCONT)
        assert len(broker.results(sent)) == sent


def test_a_wrong_password_is_logged_and_what_was_never_sent_is_counted(broker, caplog):
    broker.start()
    with closing(broker.publisher(password="wrong")) as publisher:
        publisher.publish("a", {})
        wait_until(lambda: "refused" in caplog.text)
    assert publisher.dropped == 1


def test_denied_results_are_counted_and_the_others_still_arrive(broker, tmp_path, caplog):
    (tmp_path / "acl").write_text("user line\ntopic catchline/status\ntopic catchline/a/result\n")
    broker.configure(f"acl_file {tmp_path}/acl")
    broker.start()
    with closing(broker.publisher()) as publisher:
        for lane in "b" * 30 + "a":
            publisher.publish(lane, {})
        assert broker.results(1) == [("catchline/a/result", {})]
    assert publisher.dropped == 30
    assert caplog.text.count("denied a message: Not authorized") == 1
    with pytest.raises(InputError, match="write to other/status"):
        broker.check(topic="other")


@pytest.mark.parametrize("version", [5, "3.1.1"])
def test_the_client_id_reaches_the_broker(broker, tmp_path, version):
    broker.configure(f"log_dest file {tmp_path}/log")
    broker.start()
    assert "accepts" in broker.check(client_id="line-7", version=version)
    assert f"as line-7 (p{5 if version == 5 else 2}" in (tmp_path / "log").read_text()


def certificate(folder, name):
    request = ["openssl", "req", "-x509", "-nodes", "-newkey", "ed25519", "-subj", f"/CN={name}"]
    files = folder / f"{name}.pem", folder / f"{name}.key"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*request, *names, "-out", files[0], "-keyout", files[1]], check=True)
    return files


def test_tls_with_both_certificates_and_each_failure_with_its_own_cause(broker, tmp_path):
    (plant, plant_key), (own, own_key) = (
        certificate(tmp_path, "plant"),
        certificate(tmp_path, "own"),
    )
    port = free_port()
    broker.configure(
        f"listener {port} 127.0.0.1\ncertfile {plant}\nkeyfile {plant_key}\n"
        f"cafile {own}\nrequire_certificate true"
    )
    broker.start()
    good = {"port": port, "ca_file": plant, "cert_file": own, "key_file": own_key}
    with closing(broker.publisher(**good)) as publisher:
        publisher.publish("a", {"number": 1})
        assert broker.results(1) == [("catchline/a/result", {"number": 1})]
    for change, cause in [
        ({"ca_file": own}, "certificate that is not trusted"),
        ({"cert_file": None, "key_file": None}, "cert_file"),
        ({"ca_file": None, "cert_file": None, "key_file": None}, "may want tls"),
        ({"port": broker.port}, "failed to start TLS"),
        ({"key_file": plant_key}, "belong together"),
        ({"password": "wrong"}, "user and password"),
    ]:
        with pytest.raises(InputError, match=cause):
            broker.check(**good | change)


def test_a_broker_that_is_not_there(broker):
    with pytest.raises(InputError, match="cannot be reached"):
        broker.check()


def test_tls_has_its_own_default_port():
    settings = [{}, {"tls": True}, {"ca_file": "a.pem"}, {"tls": True, "port": 443}]
    ports = [MqttConfig(host="127.0.0.1", **each).broker_port for each in settings]
    assert ports == [1883, 8883, 8883, 443]


def test_a_missing_certificate_is_named(broker, tmp_path):
    with pytest.raises(InputError, match=r"plant\.pem"):
        broker.publisher(ca_file=tmp_path / "plant.pem")
