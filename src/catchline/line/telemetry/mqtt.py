"""Results to an MQTT broker, from a thread of their own, so that no verdict waits for it."""

import json
import logging
import re
import ssl
import sys
import threading
from collections.abc import Mapping
from queue import Empty, Full, Queue
from typing import Any, Literal, Self

from pydantic import Field, SecretStr, field_validator, model_validator

from catchline.core.errors import InputError
from catchline.core.loading.extras import needs_extra
from catchline.devices.config import ConfigPath, Port, Table, Text

_log = logging.getLogger(__name__)

# Paho ignores a broker's Receive Maximum, which may be as low as 10.
_IN_FLIGHT = 8
_FLUSH_S = 2.0
_CHECK_S = 10.0
# By MQTT 5's reason codes, which paho also gives for the older versions.
_REFUSAL_ADVICE = {
    0x84: 'Set version = "3.1.1".',
    0x85: "Set a client_id that it accepts.",
    0x86: "Check the user and password.",
    0x87: "Check the user and password, or cert_file.",
}


class MqttConfig(Table):
    host: str = Field(min_length=1, description="The broker's address or name.")
    port: Port | None = Field(default=None, description="1883 unless given, or 8883 with TLS.")
    topic: str = Field(
        default="catchline",
        pattern=r"^[^+#\x00-\x1f]+$",
        max_length=200,
        description="The first level of each topic.",
    )
    client_id: Text | None = Field(
        default=None, description="Give each line its own. The broker chooses one unless given."
    )
    user: str | None = Field(default=None, description="The login at the broker.")
    password: SecretStr | None = Field(default=None, description="That user's password.")
    tls: bool = Field(
        default=False,
        description="The broker's certificate must be trusted by this computer, and must name "
        "host.",
    )
    ca_file: ConfigPath | None = Field(
        default=None, description="The plant's own certificate authority, as PEM. It turns TLS on."
    )
    cert_file: ConfigPath | None = Field(
        default=None, description="The line's certificate, as PEM. It turns TLS on."
    )
    key_file: ConfigPath | None = Field(
        default=None, description="Its key, unless cert_file holds that too."
    )
    key_password: SecretStr | None = Field(default=None, description="The key's pass phrase.")
    version: Literal["5", "3.1.1"] = Field(
        default="5", description="3.1.1 is for an old broker, which cannot report a denied message."
    )
    queue_size: int = Field(
        default=10_000,
        ge=1,
        le=1_000_000,
        description="Results held in memory while the broker is slow or away.",
    )

    @field_validator("version", mode="before")
    @classmethod
    def _as_text(cls, version: object) -> str:
        return str(version)

    @model_validator(mode="after")
    def _key_has_certificate(self) -> Self:
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs cert_file")
        return self

    @property
    def encrypted(self) -> bool:
        return bool(self.tls or self.ca_file or self.cert_file)

    @property
    def broker_port(self) -> int:
        return self.port or (8883 if self.encrypted else 1883)


def _tls_context(config: MqttConfig) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=config.ca_file)
    except OSError as error:
        raise InputError(f"Cannot load the MQTT ca_file {config.ca_file}: {error}") from None
    if config.cert_file:
        # With no password at all, OpenSSL would wait for one at the terminal.
        password = config.key_password.get_secret_value() if config.key_password else ""
        try:
            context.load_cert_chain(config.cert_file, config.key_file, password)
        except OSError as error:
            raise InputError(
                f"Cannot load the MQTT cert_file {config.cert_file} with its key: {error}. Give "
                "PEM files that belong together, and key_password if the key has one."
            ) from None
    return context


class MqttPublisher:
    """Sends each result at least once, in order, or counts it in `dropped`."""

    def __init__(self, config: MqttConfig) -> None:
        with needs_extra("line", "MQTT"):
            from paho.mqtt.client import Client, MQTTv5, MQTTv311
            from paho.mqtt.enums import CallbackAPIVersion

        self.dropped = 0
        # What last went wrong, until a result or the status is accepted again.
        self.problem: str | None = None
        self._broker = f"The MQTT broker at {config.host} port {config.broker_port}"
        self._topic = config.topic.rstrip("/")
        self._queue: Queue[tuple[str, Mapping[str, Any]]] = Queue(config.queue_size)
        self._room = threading.Semaphore(_IN_FLIGHT)
        self._settled = threading.Condition()
        self._unconfirmed = 0
        self._status_ids: set[int] = set()
        self._answered = self._accepted = False
        self._logged: set[str] = set()
        self._closed = threading.Event()

        self._client = client = Client(
            CallbackAPIVersion.VERSION2,
            config.client_id or "",
            protocol=MQTTv5 if config.version == "5" else MQTTv311,
        )
        if config.user:
            password = config.password.get_secret_value() if config.password else None
            client.username_pw_set(config.user, password)
        if config.encrypted:
            client.tls_set_context(_tls_context(config))
        client.will_set(f"{self._topic}/status", "offline", qos=1, retain=True)
        client.reconnect_delay_set(1, 10)
        client.on_connect = self._on_connect
        client.on_connect_fail = self._on_connect_fail
        client.on_disconnect = self._on_disconnect
        client.on_publish = self._on_publish
        client.connect_async(config.host, config.broker_port, keepalive=15)
        client.loop_start()
        self._sender = threading.Thread(target=self._send, name="mqtt", daemon=True)
        self._sender.start()

    @property
    def connected(self) -> bool:
        return self._client.is_connected()

    def check(self) -> str:
        """Waits for the broker to accept the status. Raises InputError with the cause if not."""
        with self._settled:
            self._settled.wait_for(lambda: self._accepted or self.problem, _CHECK_S)
            if self.problem or not self._accepted:
                silent = f"{self._broker} does not answer. Check the host and the port."
                raise InputError(self.problem or silent)
        return f"{self._broker} accepts messages."

    def publish(self, lane: str, result: Mapping[str, Any]) -> None:
        """Never blocks. The result must not be changed afterwards."""
        with self._settled:
            try:
                self._queue.put_nowait((lane, result))
                self._unconfirmed += 1
            except Full:
                self.dropped += 1

    def close(self) -> None:
        """Gives a connected broker a moment to confirm what is queued."""
        with self._settled:
            self._settled.wait_for(lambda: not (self._unconfirmed and self.connected), _FLUSH_S)
            self.dropped += self._unconfirmed
        self._closed.set()
        self._sender.join()
        self._client.on_publish = None
        self._client.publish(f"{self._topic}/status", "offline", retain=True)
        # Its thread ends by itself. Joining it would wait for a broker that has stalled.
        self._client.disconnect()

    def _send(self) -> None:
        while not self._closed.is_set():
            if not self._room.acquire(timeout=0.1):
                continue
            try:
                lane, result = self._queue.get(timeout=0.1)
            except Empty:
                self._room.release()
                continue
            level = re.sub(r"[+#/\x00-\x1f]", "_", lane)
            self._client.publish(f"{self._topic}/{level}/result", json.dumps(dict(result)), qos=1)

    def _on_connect(self, client: Any, _data: Any, _flags: Any, reason: Any, _extra: Any) -> None:
        self._answered = True
        if reason.is_failure:
            advice = _REFUSAL_ADVICE.get(reason.value, "See the broker's log.")
            self._report(f"refused the connection: {reason}. {advice}")
        else:
            self._logged.clear()
            status = client.publish(f"{self._topic}/status", "online", qos=1, retain=True)
            self._status_ids.add(status.mid)

    def _on_connect_fail(self, _client: Any, _data: Any) -> None:
        error = sys.exception()  # Paho calls this while it handles the error, and passes none.
        if isinstance(error, ssl.SSLCertVerificationError):
            self._report(
                f"has a certificate that is not trusted: {error.verify_message}. Set ca_file to "
                "the authority that signed it, and host to a name that it holds."
            )
        elif isinstance(error, ssl.SSLError | ConnectionResetError):
            self._report(f"failed to start TLS: {error}. Check the port, tls and cert_file.")
        else:
            self._report(f"cannot be reached: {error}. Check the host and the port.")

    def _on_disconnect(self, _client: Any, _data: Any, flags: Any, reason: Any, _: Any) -> None:
        answered, self._answered = self._answered, False
        if self._closed.is_set():
            return
        if not answered:
            self._report(
                "closed the connection without an answer. It may want tls, a cert_file that it "
                'trusts, or version = "3.1.1".'
            )
        elif flags.is_disconnect_packet_from_server:
            self._report(f"ended the connection: {reason}. Give each line its own client_id.")

    def _on_publish(self, _client: Any, _data: Any, message_id: int, reason: Any, _: Any) -> None:
        is_status = message_id in self._status_ids
        self._status_ids.discard(message_id)
        if reason.is_failure:
            topic = f"{self._topic}/{'status' if is_status else '+/result'}"
            self._report(f"denied a message: {reason}. Let this user write to {topic}.")
        with self._settled:
            if not reason.is_failure:
                self._accepted, self.problem = True, None
            if not is_status:
                self._room.release()
                self._unconfirmed -= 1
                self.dropped += reason.is_failure
            self._settled.notify_all()

    def _report(self, problem: str) -> None:
        with self._settled:
            self.problem = f"{self._broker} {problem}"
            self._settled.notify_all()
        if problem not in self._logged:
            self._logged.add(problem)
            _log.warning("%s %s", self._broker, problem)
