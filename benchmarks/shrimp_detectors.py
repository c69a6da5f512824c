"""YOLOv3 and R-CNN on real photos, `tail_on` against `peeled`. Forty animals train, and the
photos of the others are turned, mirrored and rescaled."""

import time
from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks import _shrimp_photos as photos
from benchmarks.harness import Figure
from catchline.core.piece import Piece
from catchline.evaluation.examples import from_sheet
from catchline.evaluation.training import fit
from catchline.stations.shrimp import SHRIMP
from catchline.stations.shrimp.measure.camera.outline import find_shrimp
from catchline.stations.shrimp.paper.detectors.boxes import overlap

TRAINING_ANIMALS = 40


def run(quick: bool) -> Iterator[Figure]:
    rng, rows = np.random.default_rng(100), pd.concat(map(photos.stage, ("peeled", "tail_on")))
    known = rows.index.isin(rng.permutation(rows.index.unique())[:TRAINING_ANIMALS])
    unseen = rows[~known].groupby("shell").head(10 if quick else len(rows))
    tests = [photos.turned(row, rng) for row in unseen.itertuples()]
    # Each label's grounds get the same shrimp, so only the ground can tell the label.
    peeled, tail_on = (list(own.itertuples()) for _, own in unseen.groupby("shell"))
    grounds = [
        row._replace(photo=photos.on_ground(pair[number % 2].photo, photos.ground(row)))
        for number, pair in enumerate(zip(peeled[:20], tail_on, strict=False))
        for row in pair
    ]
    for method in ("yolov3", "rcnn"):
        for name, value, unit in _scores(method, rows[known], tests, grounds):
            yield Figure(f"{method}: {name}", value, unit, "real")


def _scores(method, training, tests, grounds):
    start_s = time.process_time()
    model = fit(SHRIMP, from_sheet(SHRIMP, training), method, {}, 0)
    yield f"training on {len(training)} photos, CPU time", time.process_time() - start_s, "s"
    yield "model file", len(model.to_bytes()) / 1e6, "MB"

    def judge(rows):
        verdicts = [model.inspect(Piece({"photo": row.photo})) for row in rows]
        pairs = zip(verdicts, rows, strict=True)
        return verdicts, np.array([v.values.get("shell") == row.shell for v, row in pairs])

    start_s = time.process_time()
    verdicts, right = judge(tests)
    yield "one decision, CPU time", 1000 * (time.process_time() - start_s) / len(tests), "ms"
    shell = np.array([bool(row.shell) for row in tests])
    passed = np.array([v.status == "ok" and not v.values["shell"] for v in verdicts])
    shares = {
        "right (AT)": right,
        "tail_on right (AS)": right[shell],
        "peeled right (AP)": right[~shell],
        "tail_on passed": passed[shell],
        "peeled sent back": ~passed[~shell],
        "label told from the ground alone (chance is 50)": judge(grounds)[1],
    }
    for name, own in shares.items():
        yield f"{name}, of {len(own)}", 100 * own.mean(), "%"
    overlaps = [
        overlap(np.array(verdict.values["box_px"]), np.array(find_shrimp(row.photo).box_px))
        for verdict, row in zip(verdicts, tests, strict=True)
        if verdict.values
    ]
    yield "median overlap of the box with the outline's", np.median(overlaps), "IoU"
