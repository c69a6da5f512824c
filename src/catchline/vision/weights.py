"""Fetches pretrained weights, and turns DINOv2's into what a model file holds."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from catchline.core.errors import InputError
from catchline.core.method import State

DEFAULT_BACKBONE = "facebook/dinov2-small"
DEFAULT_RESNET = "timm/resnet18.a1_in1k"
# The commits that the published figures were measured with.
_REVISIONS = {
    DEFAULT_BACKBONE: "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    DEFAULT_RESNET: "491b427b45c94c7fb0e78b5474cc919aff584bbf",
}
_FILE = "model.safetensors"
_ADVICE = f"Give a folder that holds DINOv2's {_FILE} with `--set backbone=FOLDER`."
# The normalisation that both were trained with, for red, green and blue.
MEAN, SPREAD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


def find_weights(source: str, advice: str) -> Path:
    """In a folder, or by a name on Hugging Face with an optional `@revision`."""
    folder = Path(source).expanduser()
    if folder.is_dir():
        return folder / _FILE
    if folder.is_absolute() or source.count("/") != 1 or source.startswith("."):
        raise InputError(f"The backbone folder {source} does not exist. {advice}")
    from huggingface_hub import hf_hub_download

    name, _, revision = source.partition("@")
    try:
        return Path(hf_hub_download(name, _FILE, revision=revision or _REVISIONS.get(name)))
    except Exception as error:  # The hub, its HTTP client and its transfer library share no base.
        raise InputError(
            f"Cannot download the backbone {source} ({type(error).__name__}). Where Hugging Face "
            f"is out of reach, set HF_ENDPOINT to a mirror's address. {advice}"
        ) from None


@lru_cache(maxsize=1)
def backbone_state(source: str, *, colour: bool = False, stage_count: int | None = None) -> State:
    """From a folder, or a name on Hugging Face with an optional `@revision`.

    The patch embedding is folded with the normalisation, to take levels of 0 to 255. Without
    `colour`, the backbone sees every photo in grey. Fewer stages make a smaller model file.
    """
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    from catchline.vision.graph import build_stages

    path = find_weights(source, _ADVICE)
    try:
        weights = {name: array.astype(np.float32) for name, array in load_file(path).items()}
        projection = weights["embeddings.patch_embeddings.projection.weight"]
        projection = projection.reshape(len(projection), 3, -1) / SPREAD[:, None]
        bias = weights["embeddings.patch_embeddings.projection.bias"]
        positions = weights["embeddings.position_embeddings"][0]
        by_level = projection.swapaxes(1, 2) if colour else projection.sum(axis=1)
        stages = build_stages(weights)[:stage_count]
        return {
            "projection": (by_level.reshape(len(bias), -1).T / 255).astype(np.float32),
            "bias": (bias - projection.sum(axis=2) @ MEAN).astype(np.float32),
            "class_token": weights["embeddings.cls_token"][0] + positions[0],
            "positions": positions[1:].astype(np.float16),
            "stages": [np.frombuffer(stage, np.uint8) for stage in stages],
        }
    except (OSError, SafetensorError, KeyError, ValueError, TypeError) as error:
        raise InputError(f"Cannot read {path} as DINOv2's weights ({error}). {_ADVICE}") from None
