import os
import time

from catchline.evaluation import workers


def slow_square(number):
    time.sleep(0.002)
    return number**2, os.getpid()


def test_long_work_moves_to_workers_and_keeps_its_order(monkeypatch):
    monkeypatch.setattr(workers, "_WORTH_WORKERS_S", 0)
    monkeypatch.setattr(workers, "_core_count", lambda: 2)
    squares, processes = zip(*workers.ordered_map(slow_square, range(600)), strict=True)
    assert squares == tuple(number**2 for number in range(600))
    assert processes[0] == os.getpid() != processes[-1]
