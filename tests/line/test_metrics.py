import subprocess
from contextlib import closing

import pytest

from catchline.core.errors import InputError
from catchline.line.metrics import Metrics, MetricsConfig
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
        with pytest.raises(InputError, match="free port"):
            Metrics(config)
    assert {
        r'catchline_pieces_total{lane="a\"\n",outcome="ok"} 2.0',
        r'catchline_latency_seconds_bucket{lane="a\"\n",le="0.005"} 1.0',
        'catchline_losses_total{lane="b"} 3.0',
    } <= set(text.splitlines())
