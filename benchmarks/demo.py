"""The wait from `catchline demo` in an empty folder until every lane has inspected a piece."""

import socket
import sqlite3
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.harness import COMMAND, Figure, users_environment

_INSPECTING = """SELECT (SELECT count(*) FROM lanes) = (
    SELECT count(DISTINCT lane) FROM pieces WHERE model_id IS NOT NULL AND id > ?
)"""


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def start_s(folder: Path, command: Path = COMMAND) -> float:
    words = [command, "demo", "--dir", folder, f"--port={_free_port()}"]
    began_s = time.perf_counter()
    with subprocess.Popen(
        [*words, f"--plc-port={_free_port()}"], stdout=subprocess.PIPE, env=users_environment()
    ) as demo:
        try:
            if not demo.stdout.readline():
                raise RuntimeError("The demo did not start.")
            with closing(sqlite3.connect(folder / "record.sqlite")) as record:
                newest = record.execute("SELECT coalesce(max(id), 0) FROM pieces").fetchone()
                while not record.execute(_INSPECTING, newest).fetchone()[0]:
                    if demo.poll() is not None:
                        raise RuntimeError("The demo has stopped.")
                    time.sleep(0.1)
            return time.perf_counter() - began_s
        finally:
            demo.terminate()
            demo.stdout.read()


def run(quick: bool) -> Iterator[Figure]:
    waits_s = []
    for _ in range(1 if quick else 3):
        with tempfile.TemporaryDirectory() as folder:
            waits_s.append((start_s(Path(folder)), start_s(Path(folder))))
    for name, each in zip(("first", "second"), zip(*waits_s, strict=True), strict=True):
        yield Figure(f"All lanes inspect, {name} start", statistics.median(each), "s", "simulated")
