"""Run the benchmarks: python -m benchmarks [AREA...] [--quick]."""

import argparse
import importlib
import os
import pkgutil

import benchmarks
from benchmarks.harness import ONE_THREAD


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
        print(f"\n## {area}\n\n| Measure | Data | Catchline | Peer | Peer / Catchline |")
        print("|---|---|---|---|---|")
        for figure in importlib.import_module(f"benchmarks.{area}").run(arguments.quick):
            peer = ratio = ""
            if figure.peer_value is not None:
                peer = f"{figure.peer}: {figure.peer_value:.4g} {figure.unit}"
                ratio = f"{figure.peer_value / figure.value:.2f}" if figure.value else ""
            ours = f"{figure.value:.6g} {figure.unit}"
            print(f"| {figure.name} | {figure.data} | {ours} | {peer} | {ratio} |", flush=True)


if __name__ == "__main__":
    main()
