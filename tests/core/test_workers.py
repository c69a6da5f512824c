import multiprocessing
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from catchline.core.system import workers


def slow_square(number):
    if number < 0:
        raise ValueError(number)
    time.sleep(0.002)
    return number**2, os.getpid()


def processes_used(count):
    return {process for _, process in workers.ordered_map(slow_square, range(count))}


def test_short_work_starts_no_process():
    assert processes_used(3) == {os.getpid()}


def test_long_work_is_shared_and_keeps_its_order(eager_workers):
    squares, processes = zip(*workers.ordered_map(slow_square, range(300)), strict=True)
    assert squares == tuple(number**2 for number in range(300))
    assert set(processes) - {os.getpid()}


def test_shorter_work_is_shared_only_while_workers_are_there(eager_workers, monkeypatch):
    results = workers.ordered_map(slow_square, range(10_000))
    assert [next(results)[0] for _ in range(4)] == [0, 1, 4, 9]
    results.close()  # This ends the workers.
    with monkeypatch.context() as patch:
        patch.setattr(workers, "_WORTH_SHARING_S", 1e9)
        assert processes_used(9) == {os.getpid()}
    processes_used(9)
    monkeypatch.setattr(workers, "_WORTH_SHARING_S", 1e9)
    assert processes_used(9) - {os.getpid()}


def test_a_job_that_fails_raises_in_the_caller_and_spoils_no_later_map(eager_workers):
    with pytest.raises(ValueError, match="-1"):
        list(workers.ordered_map(slow_square, [1, 2, 3, -1, 3]))
    assert processes_used(50) - {os.getpid()}


def test_relative_paths_follow_the_callers_folder(eager_workers, tmp_path, monkeypatch):
    for name in ("monday", "tuesday"):
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        Path("day").write_text(name)
        assert set(workers.ordered_map(Path.read_text, [Path("day")] * 9)) == {name}


@pytest.mark.filterwarnings("error")
def test_a_caller_may_stop_early(eager_workers):
    results = workers.ordered_map(slow_square, range(10_000))
    assert [next(results)[0] for _ in range(4)] == [0, 1, 4, 9]
    results.close()


def test_a_daemon_does_the_work_alone():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert len(pool.apply(processes_used, (1500,))) == 1


def die_in_a_helper(caller, number):
    if number > 3 and os.getpid() != caller:
        os._exit(1)
    return slow_square(number)[0]


def test_the_caller_finishes_what_a_dead_helper_left(eager_workers):
    job = partial(die_in_a_helper, os.getpid())
    for _ in range(2):
        assert list(workers.ordered_map(job, range(50))) == [n**2 for n in range(50)]


def test_helpers_end_when_their_caller_is_killed(tmp_path):
    script = """
import os
from catchline.core.system import workers
from tests.core.test_workers import slow_square
workers._core_count = lambda: 2
for _, process in workers.ordered_map(slow_square, range(100_000)):
    if process != os.getpid():
        print("shared", flush=True)
        os._exit(0)
"""
    # The output stays open for as long as any helper lives.
    ended = subprocess.run(
        [sys.executable, "-c", script],
        capture_output=True,
        timeout=120,
        cwd=Path(__file__).parents[2],
        env={**os.environ, "TMPDIR": str(tmp_path)},
    )
    assert ended.stdout == b"shared\n"
