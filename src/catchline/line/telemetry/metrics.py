"""Prometheus metrics, served from a thread."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from http.server import ThreadingHTTPServer
from ipaddress import IPv4Address
from typing import Any

from pydantic import Field, IPvAnyAddress

from catchline.core.loading.extras import needs_extra
from catchline.devices.config import Port, Table
from catchline.line.processes import is_own_host, listen

_PATIENCE_S = 30
_LATENCY_BUCKETS_S = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5)


class MetricsConfig(Table):
    address: IPvAnyAddress = Field(
        default=IPv4Address("127.0.0.1"),
        description="Metrics have no password. On loopback they answer only to localhost and "
        "numeric addresses, so that no web site can read them through a browser.",
    )
    port: Port = Field(default=9464, description="The metrics are at /metrics.")


@dataclass(eq=False)
class _Watched:
    new_family: Callable[[], Any]
    read: Callable[[], Mapping[tuple[str, ...], float]]

    def collect(self) -> Iterator[Any]:
        family = self.new_family()
        for labels, value in self.read().items():
            family.add_metric(labels, value)
        yield family


class Metrics:
    def __init__(self, config: MetricsConfig) -> None:
        with needs_extra("line", "Prometheus metrics"):
            import prometheus_client as prometheus

        self._registry = registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=registry)
        self._pieces = prometheus.Counter(
            "catchline_pieces",
            "Pieces, by what the PLC was told.",
            ("lane", "outcome"),
            registry=registry,
        )
        self._reasons = prometheus.Counter(
            "catchline_reasons",
            "Pieces that were not ok, by each reason's code.",
            ("lane", "code"),
            registry=registry,
        )
        self._latency = prometheus.Histogram(
            "catchline_latency_seconds",
            "From a complete piece to its result.",
            ("lane",),
            buckets=_LATENCY_BUCKETS_S,
            registry=registry,
        )

        class Handler(prometheus.MetricsHandler):
            registry = self._registry
            timeout = _PATIENCE_S

            def do_GET(self) -> None:
                # On loopback, any other name is a web site that the operator's browser has open.
                if config.address.is_loopback and not is_own_host(self.headers.get("Host", "")):
                    self.send_error(403, "Ask for the metrics at localhost or a numeric address")
                else:
                    super().do_GET()

        listener = listen(config.address, config.port, "metrics")
        self._server = ThreadingHTTPServer(listener.getsockname(), Handler, bind_and_activate=False)
        self._server.socket.close()
        self._server.socket = listener
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def count(
        self, lane: str, outcome: str, latency_s: float, reason_codes: Iterable[str] = ()
    ) -> None:
        self._pieces.labels(lane, outcome).inc()
        self._latency.labels(lane).observe(latency_s)
        for code in reason_codes:
            self._reasons.labels(lane, code).inc()

    def watch(
        self,
        name: str,
        help: str,
        label_names: Sequence[str],
        read: Callable[[], Mapping[tuple[str, ...], float]],
        counter: bool = False,
    ) -> None:
        """Serves catchline_NAME. At each scrape, `read` gives the values by their labels."""
        from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

        family = CounterMetricFamily if counter else GaugeMetricFamily
        full_name = f"catchline_{name}"
        self._registry.register(_Watched(lambda: family(full_name, help, labels=label_names), read))

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()
