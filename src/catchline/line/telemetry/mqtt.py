"""Results to an MQTT broker, from a thread of their own, so that no verdict waits for it."""

import json
import logging
import re
import threading
from collections.abc import Mapping
from queue import Empty, Full, Queue
from typing import Any

from pydantic import Field, SecretStr

from catchline.core.errors import InputError
from catchline.core.extras import needs_extra
from catchline.devices.config import ConfigPath, Port, Table

_log = logging.getLogger(__name__)

_IN_FLIGHT = 20
_FLUSH_S = 2.0


class MqttConfig(Table):
    host: str = Field(min_length=1)
    port: Port = 1883
    topic: str = Field("catchline", pattern=r"^[^+#\x00-\x1f]+$", max_length=200)
    user: str | None = None
    password: SecretStr | None = None
    tls: bool = False
    # The plant's own certificate authority, in place of the system's. It turns TLS on.
    ca_file: ConfigPath | None = None
    queue_size: int = Field(10_000, ge=1, le=1_000_000)


class MqttPublisher:
    """Sends each result at least once, in order, or counts it in `dropped`."""

    def __init__(self, config: MqttConfig) -> None:
        with needs_extra("line", "MQTT"):
            from paho.mqtt.client import Client
            from paho.mqtt.enums import CallbackAPIVersion

        self.dropped = 0
        self._topic = config.topic.rstrip("/")
        self._queue: Queue[tuple[str, Mapping[str, Any]]] = Queue(config.queue_size)
        self._room = threading.Semaphore(_IN_FLIGHT)
        self._settled = threading.Condition()
        self._unconfirmed = 0
        self._greeting_id: int | None = None
        self._closed = threading.Event()

        self._client = client = Client(CallbackAPIVersion.VERSION2)
        if config.user:
            password = config.password.get_secret_value() if config.password else None
            client.username_pw_set(config.user, password)
        if config.tls or config.ca_file:
            try:
                client.tls_set(str(config.ca_file) if config.ca_file else None)
            except OSError as error:
                raise InputError(
                    f"Cannot load the MQTT ca_file {config.ca_file}: {error}"
                ) from None
        client.will_set(f"{self._topic}/status", "offline", qos=1, retain=True)
        client.reconnect_delay_set(1, 10)
        client.on_connect = self._on_connect
        client.on_publish = self._on_publish
        client.connect_async(config.host, config.port, keepalive=15)
        client.loop_start()
        self._sender = threading.Thread(target=self._send, name="mqtt", daemon=True)
        self._sender.start()

    @property
    def connected(self) -> bool:
        return self._client.is_connected()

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
        if reason.is_failure:
            _log.warning("The MQTT broker refused: %s. Check the user and password.", reason)
        else:
            self._greeting_id = client.publish(f"{self._topic}/status", "online", retain=True).mid

    def _on_publish(self, _client: Any, _data: Any, message_id: int, *_: Any) -> None:
        if message_id == self._greeting_id:
            self._greeting_id = None
            return
        self._room.release()
        with self._settled:
            self._unconfirmed -= 1
            self._settled.notify()
