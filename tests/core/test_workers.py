import multiprocessing
import os
import time

import psutil
import pytest

from catchline.core import workers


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
    (helper,) = set(processes) - {os.getpid()}
    assert not psutil.pid_exists(helper)


def test_kept_workers_serve_several_maps_and_outlive_a_failure(eager_workers):
    with workers.kept_workers():
        (helper,) = processes_used(50) - {os.getpid()}
        with pytest.raises(ValueError, match="-1"):
            list(workers.ordered_map(slow_square, [1, 2, -1, 3]))
        assert processes_used(50) == {helper, os.getpid()}
    assert not psutil.pid_exists(helper)


def test_a_daemon_does_the_work_alone():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert len(pool.apply(processes_used, (700,))) == 1
