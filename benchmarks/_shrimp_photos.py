"""The real shrimp photos, ways to change them, and the two DINOv2 peers."""

from functools import cache

import cv2
import numpy as np
import pandas as pd

from benchmarks.harness import SHARED_DATA
from catchline.formats.images import read_image
from catchline.stations.shrimp.measure.camera.body import find_body
from catchline.vision.weights import DEFAULT_BACKBONE

FOLDER = SHARED_DATA / "shrimp" / "peeling"
_CANVAS_PX = 760


def stage(name: str) -> pd.DataFrame:
    """Its rows by animal, with each photo decoded."""
    rows = pd.read_csv(FOLDER / "sheet.csv").query("stage == @name").set_index("group", drop=False)
    return rows.assign(photo=[read_image(FOLDER / path) for path in rows.photo])


def turned(row, rng, photo=None):
    """The row with its photo turned, perhaps mirrored, and rescaled. Belt colour fills the rest."""
    photo = row.photo if photo is None else photo
    belt = np.median(photo[::8, ::8], axis=(0, 1))
    bright = cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY) > belt.mean() + 60
    bright = cv2.morphologyEx(bright.astype(np.uint8), cv2.MORPH_OPEN, np.ones((7, 7)))
    left, top, width, height = cv2.boundingRect(bright)
    centre, zoom = np.array([left + width / 2, top + height / 2]), rng.uniform(0.7, 0.9)
    matrix = cv2.getRotationMatrix2D(tuple(centre), rng.uniform(0, 360), zoom)
    matrix[:, 2] += _CANVAS_PX / 2 - centre
    photo = cv2.warpAffine(photo, matrix, (_CANVAS_PX, _CANVAS_PX), borderValue=belt.tolist())
    photo = photo[:, ::-1].copy() if rng.random() < 0.5 else photo
    return row._replace(photo=photo, mm_per_px=row.mm_per_px / zoom)


def pasted(peeled, tail_on, width_mm, rng):
    """A round piece of the same animal's tail fan, anywhere along the peeled body."""
    body, source = find_body(peeled.photo), find_body(tail_on.photo)
    to = body.places_px[rng.integers(14, 42), rng.integers(25, 227)]
    start = source.midline_px[rng.integers(51, 59)]
    matrix = cv2.getRotationMatrix2D(tuple(start.tolist()), rng.uniform(0, 360), 1)
    matrix[:, 2] += to - start
    size = peeled.photo.shape[1::-1]
    flake = cv2.circle(
        np.zeros(size[::-1], np.float32),
        tuple(to.astype(int).tolist()),
        round(width_mm / peeled.mm_per_px / 2),
        1,
        cv2.FILLED,
    )
    flake *= cv2.resize(body.outline.cover, size)
    flake *= cv2.warpAffine(cv2.resize(source.outline.cover, size), matrix, size)
    flake = cv2.GaussianBlur(flake, (0, 0), 1.2)
    return cv2.blendLinear(
        cv2.warpAffine(tail_on.photo, matrix, size), peeled.photo, flake, 1 - flake
    )


def ground(row):
    """The corner of the photo that has least shrimp in it, stretched to the whole frame."""
    corners = [
        row.photo[y, x] for y in (np.s_[:110], np.s_[-110:]) for x in (np.s_[:160], np.s_[-160:])
    ]
    return cv2.resize(min(corners, key=np.std), row.photo.shape[1::-1])


def on_ground(photo, belt):
    """The photo's shrimp, cut out and laid on another ground."""
    cover = cv2.resize(find_body(photo).outline.cover, photo.shape[1::-1])
    cover = np.clip(3 * cover - 1.5, 0, 1)
    return cv2.blendLinear(photo, belt, cover, 1 - cover)


@cache
def _dino():
    import torch
    from transformers import AutoModel

    torch.set_num_threads(1)
    return AutoModel.from_pretrained(DEFAULT_BACKBONE).eval()


def dino_tokens(photo):
    """The class token and then 256 patches, of the photo at 224 px, in PyTorch."""
    import torch

    pixels = cv2.resize(photo, (224, 224), interpolation=cv2.INTER_AREA) / 255
    pixels = ((pixels - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)).astype(np.float32)
    with torch.inference_mode():
        tokens = _dino()(torch.from_numpy(pixels).permute(2, 0, 1)[None]).last_hidden_state[0]
    return torch.nn.functional.normalize(tokens).numpy()


def nearest_patches(tokens, bank):
    """The largest cosine distance from a patch to its nearest in the bank."""
    return 1 - (tokens[1:] @ bank.T).max(axis=1).min()
