import pytest

from tests.line.setup.bench import new_bench


@pytest.fixture
def bench(tmp_path):
    bench = new_bench(tmp_path)
    with bench.record:
        yield bench
