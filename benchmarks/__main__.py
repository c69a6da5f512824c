"""Run the benchmarks: python -m benchmarks [AREA...] [--quick]."""

import argparse
import os
import pkgutil
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import benchmarks
from benchmarks.harness import ONE_THREAD, report


def main() -> None:
    areas = [
        module.name
        for module in pkgutil.iter_modules(benchmarks.__path__)
        if module.name != "harness" and not module.name.startswith("_")
    ]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", metavar="AREA", help=", ".join(areas))
    parser.add_argument("--quick", action="store_true", help="fewer repeats and smaller inputs")
    arguments = parser.parse_args()
    os.environ.update(ONE_THREAD)
    for area in arguments.areas or areas:
        # A process for each area, so that none inherits another's threads, caches or memory.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            pool.submit(report, area, arguments.quick).result()


if __name__ == "__main__":
    main()
