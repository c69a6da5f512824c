import subprocess
from contextlib import closing
from http.client import HTTPConnection

import pytest

from catchline.core.errors import InputError
from catchline.line.telemetry.metrics import Metrics, MetricsConfig
from tests.devices.peers import free_port


def test_curl_reads_counts_latency_and_watched_values():
    config, losses = MetricsConfig(port=free_port()), {}
    assert config.address.is_loopback
    with closing(Metrics(config)) as metrics:
        metrics.watch("losses", "Lost.", ("lane",), lambda: losses, counter=True)
        metrics.count('a"\n', "ok", 0.004)
        metrics.count('a"\n', "ok", 0.3)
        losses["b",] = 3
        url = f"http://127.0.0.1:{config.port}/metrics"
        text = subprocess.check_output(["curl", "-s", "--noproxy", "*", url], text=True)
        with pytest.raises(InputError, match="another port"):
            Metrics(config)
    assert {
        r'catchline_pieces_total{lane="a\"\n",outcome="ok"} 2.0',
        r'catchline_latency_seconds_bucket{lane="a\"\n",le="0.005"} 1.0',
        'catchline_losses_total{lane="b"} 3.0',
    } <= set(text.splitlines())


@pytest.mark.parametrize(
    ("host", "status"), [("localhost:9464", 200), ("[::1]", 200), ("rebound.example", 403)]
)
def test_on_loopback_only_this_computers_names_are_answered(host, status):
    config = MetricsConfig(port=free_port())
    with (
        closing(Metrics(config)),
        closing(HTTPConnection("127.0.0.1", config.port, timeout=120)) as connection,
    ):
        connection.request("GET", "/metrics", headers={"Host": host})
        response = connection.getresponse()
        assert (response.status, b"catchline_" in response.read()) == (status, status == 200)
