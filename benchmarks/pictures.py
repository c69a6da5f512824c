"""A verdict's picture, beside Matplotlib drawing the same panels."""

import io
from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.figure import Figure as Plot

from benchmarks.harness import Figure, median_ms
from catchline import Piece, Verdict
from catchline.api import untrained
from catchline.core.marks import Mark, Panel
from catchline.core.verdict import Status
from catchline.formats.pictures import render
from catchline.formats.pictures.relief import relief
from catchline.stations import STATIONS


def _by_matplotlib(verdict: Verdict) -> None:
    plot = Plot((9, 4 * len(verdict.panels)))
    for axes, panel in zip(
        plot.subplots(len(verdict.panels), squeeze=False)[:, 0], verdict.panels, strict=True
    ):
        if (image := panel.pixels()) is not None:
            axes.imshow(image if image.dtype == np.uint8 else relief(image), extent=panel.extent)
        for mark in panel.marks:
            if np.size(mark.y):
                axes.plot(mark.x, mark.y, label=mark.label)
    plot.savefig(io.BytesIO(), format="png", dpi=100, pil_kwargs={"compress_level": 1})


def _piece(station: str) -> Piece:
    return STATIONS[station].simulator.get()(np.random.default_rng(77)).piece


def _stroke(repeats: int) -> Verdict:
    stroke = np.tile(_piece("shrimp").arrays["stroke"], (repeats, 1))
    curves = tuple(Mark("curve", str(n), np.arange(len(y)), y) for n, y in enumerate(stroke.T))
    return Verdict(Status.OK, panels=(Panel("stroke", "sample", "signal", curves),))


def run(quick: bool) -> Iterator[Figure]:
    verdicts = {
        "a stroke": _stroke(1),
        "a stroke ten times as long": _stroke(10),
        **{f"a {name}": untrained(name).inspect(_piece(name)) for name in ("crab", "fish")},
    }
    for name, verdict in verdicts.items():
        jobs = partial(render, verdict), partial(_by_matplotlib, verdict)
        ours_ms, peer_ms = median_ms(*jobs, repeats=2 if quick else 9)
        yield Figure(f"Draw {name}", ours_ms, "ms", "simulated", "Matplotlib", peer_ms)
