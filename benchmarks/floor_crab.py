"""Wrong `ok`s on real backs with faults drawn over them, beside the share that is still `ok`."""

from collections.abc import Iterator, Mapping

import numpy as np

import catchline
from benchmarks._crab_floor import DESIGNED, HELD_OUT, RIDERS, Scene, real_backs
from benchmarks.harness import SHARED_DATA, Figure
from catchline.core.piece import Piece
from catchline.vision.images import Image

# An `ok` is wrong if there are two crabs, or if the fault moved the length by more than this share.
MAX_LENGTH_CHANGE = 0.05


def score(kinds: Mapping[str, Scene], repeats: int, seed: int) -> Iterator[tuple[str, np.ndarray]]:
    """For each kind, whether each scene is (`ok`, wrongly `ok`). The clean photos come first."""
    model, backs = catchline.untrained("crab"), real_backs()
    cut_outs = [back for back in backs if back.is_cut_out]

    def inspect(photo: Image, length_px: float) -> tuple[bool, float]:
        verdict = model.inspect(Piece({"back": photo}, {"mm_per_px": 65 / length_px}))
        return verdict.status == "ok", verdict.values.get("carapace_length_mm", 65)

    clean = [inspect(back.photo, back.length_px) for back in backs]
    yield "clean", np.array([(ok, False) for ok, _ in clean])
    for kind, draw in kinds.items():
        rng, rows = np.random.default_rng([seed, *kind.encode()]), []
        for back, (_, clean_mm) in list(zip(backs, clean, strict=True)) * repeats:
            ok, length_mm = inspect(draw(rng, back, cut_outs), back.length_px)
            moved = abs(length_mm / clean_mm - 1) > MAX_LENGTH_CHANGE
            rows.append((ok, ok and (moved or kind in RIDERS)))
        yield kind, np.array(rows)


def run(quick: bool) -> Iterator[Figure]:
    if not SHARED_DATA.is_dir():
        return
    for kind, rows in score(DESIGNED | HELD_OUT, 1 if quick else 3, seed=2):
        group = "designed against" if kind in DESIGNED else "only tested"
        name = (
            f"{kind} ({len(rows)} photos)" if kind == "clean" else f"{kind}, {group} ({len(rows)})"
        )
        ok, wrong = 100 * rows.mean(axis=0)
        yield Figure(f"{name}: ok", ok, "%", "real")
        if kind != "clean":
            yield Figure(f"{name}: wrong ok", wrong, "%", "real")
