"""The shell's sizes on real and simulated photos, beside a circle fit, and the time taken."""

import csv
from collections.abc import Callable, Iterator

import cv2
import numpy as np

from benchmarks.harness import SHARED_DATA, Figure, median_ms
from catchline.core.errors import InputError
from catchline.formats.images import read_image
from catchline.stations.crab.shell import Shell, measure_shell
from catchline.stations.crab.simulator import simulate
from catchline.vision.images import Image

CRABS = SHARED_DATA / "crab"
FAR_OFF_PERCENT = 12
PEER = "largest inscribed circle"


def turned(image: Image, degrees: float) -> Image:
    """The whole photo, turned on a larger canvas of its border's colour."""
    rows, columns = image.shape[:2]
    affine = cv2.getRotationMatrix2D((columns / 2, rows / 2), degrees, 1)
    size = np.ceil(np.abs(affine[:, :2]) @ (columns, rows)).astype(int)
    affine[:, 2] += (size - (columns, rows)) / 2
    fill = np.atleast_1d(np.median(image[[0, -1]], axis=(0, 1))).tolist()
    return cv2.warpAffine(image, affine, size.tolist(), borderValue=fill)


def grey(image: Image) -> Image:
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def real_backs() -> list[tuple[Image, float, float]]:
    """Each photo, with its labelled length and width in pixels."""
    with (CRABS / "backs" / "sheet.csv").open(encoding="utf-8") as sheet:
        return [
            (
                read_image(CRABS / "backs" / row["back"]),
                float(row["carapace_length_mm"]) / float(row["mm_per_px"]),
                float(row["carapace_width_mm"]) / float(row["mm_per_px"]),
            )
            for row in csv.DictReader(sheet)
        ]


def measured(image: Image) -> Shell | None:
    try:
        return measure_shell(image)
    except InputError:
        return None


def inscribed_circle_px(image: Image) -> float:
    _, mask = cv2.threshold(cv2.medianBlur(grey(image), 5), 0, 1, cv2.THRESH_OTSU)
    if mask[[0, -1]].mean() > 0.5:
        mask = 1 - mask
    return 2 * float(cv2.distanceTransform(np.pad(mask, 1), cv2.DIST_L2, 5).max())


def score_backs(view: str, change: Callable[[Image], Image], repeats: int) -> Iterator[Figure]:
    """A refused photo counts as 100% off."""
    rows = []
    for original, length_px, width_px in real_backs() * repeats:
        image = change(original)
        shell = measured(image)
        sizes = (shell.length_px, shell.width_px) if shell else (0, 0)
        found = np.array([*sizes, inscribed_circle_px(image)])
        errors = 100 * np.abs(found / (length_px, width_px, length_px) - 1)
        rows.append((*errors, shell is not None and not shell.doubts))
    length, width, circle, ok = np.array(rows).T
    name = f"backs, {view} ({len(rows)} photos)"
    yield Figure(
        f"{name}: median length error", np.median(length), "%", "real", PEER, np.median(circle)
    )
    yield Figure(f"{name}: median width error", np.median(width), "%", "real")
    yield Figure(f"{name}: ok", 100 * ok.mean(), "%", "real")
    far_off = ok @ (length > FAR_OFF_PERCENT)
    yield Figure(f"{name}: ok but over {FAR_OFF_PERCENT}% off", far_off, "photos", "real")


def score_rig(count: int) -> Iterator[Figure]:
    rng, rows = np.random.default_rng(2024), []
    for _ in range(count):
        crab = simulate(rng)
        back, scale = crab.piece.arrays["back"], crab.piece.facts["mm_per_px"]
        shell = measure_shell(back)
        found = scale * np.array([shell.length_px, shell.width_px, inscribed_circle_px(back)])
        truth = [crab.labels[f"carapace_{size}_mm"] for size in ("length", "width", "length")]
        rows.append((*np.abs(found - truth), scale * shell.length_error_px, not shell.doubts))
    length, width, circle, stated, ok = np.array(rows).T
    name = f"rig ({count} crabs)"
    yield Figure(
        f"{name}: mean length error", length.mean(), "mm", "simulated", PEER, circle.mean()
    )
    yield Figure(f"{name}: mean width error", width.mean(), "mm", "simulated")
    yield Figure(f"{name}: ok", 100 * ok.mean(), "%", "simulated")
    covered = 100 * np.mean(length < 2 * stated)
    yield Figure(f"{name}: lengths within two stated errors", covered, "%", "simulated")


def run(quick: bool) -> Iterator[Figure]:
    rng, repeats = np.random.default_rng(2024), 1 if quick else 4
    if CRABS.is_dir():
        yield from score_backs("as given", lambda image: image, 1)
        yield from score_backs("turned", lambda image: turned(image, rng.uniform(0, 360)), repeats)
        yield from score_backs(
            "turned and grey", lambda image: grey(turned(image, rng.uniform(0, 360))), repeats
        )
        bellies = sorted((CRABS / "bellies" / "photos").iterdir())[:: 8 if quick else 1]
        shells = [measured(read_image(path)) for path in bellies]
        passed = sum(shell is not None and not shell.doubts for shell in shells)
        yield Figure(f"bellies ({len(shells)} photos) passed as backs", passed, "photos", "real")
    yield from score_rig(20 if quick else 300)
    for size_px in ((1600, 1088), (5060, 3440)):
        back = simulate(rng, size_px=size_px).piece.arrays["back"]
        ours, peer = median_ms(
            lambda back=back: measure_shell(back),
            lambda back=back: inscribed_circle_px(back),
            repeats=5 if quick else 30,
        )
        yield Figure(f"shell, {size_px[0]} x {size_px[1]}", ours, "ms", "simulated", PEER, peer)
    (drawing,) = median_ms(lambda: simulate(rng), repeats=5 if quick else 30)
    yield Figure("simulate one crab", drawing, "ms", "simulated")
