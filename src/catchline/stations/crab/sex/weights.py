"""Fetches a pretrained DINOv2, and turns it into what a model file holds."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from catchline.core.errors import InputError
from catchline.core.method import State

_FILE = "model.safetensors"
_ALTERNATIVES = (
    f"Give a folder that holds DINOv2's {_FILE} with `--set backbone=FOLDER`. Or, for rig photos "
    "on a plain belt, train with no download with `--set sex_features=apron`."
)
# The normalisation that DINOv2 was trained with, for red, green and blue.
_MEAN, _SPREAD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


def _find(source: str) -> Path:
    folder = Path(source).expanduser()
    if folder.is_dir():
        return folder / _FILE
    if folder.is_absolute() or source.count("/") != 1 or source.startswith("."):
        raise InputError(f"The backbone folder {source} does not exist. {_ALTERNATIVES}")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(source, _FILE)
        return Path(cached if isinstance(cached, str) else hf_hub_download(source, _FILE))
    except Exception as error:  # The hub, its HTTP client and its transfer library share no base.
        raise InputError(
            f"Cannot download the backbone {source} ({type(error).__name__}). {_ALTERNATIVES}"
        ) from None


@lru_cache(maxsize=1)
def backbone_state(source: str) -> State:
    """The patch embedding is folded with the normalisation, to take grey levels of 0 to 255."""
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    from catchline.stations.crab.sex.graph import build_stages

    path = _find(source)
    try:
        weights = {name: array.astype(np.float32) for name, array in load_file(path).items()}
        projection = weights["embeddings.patch_embeddings.projection.weight"]
        projection = projection.reshape(len(projection), 3, -1) / _SPREAD[:, None]
        bias = weights["embeddings.patch_embeddings.projection.bias"]
        positions = weights["embeddings.position_embeddings"][0]
        return {
            "projection": (projection.sum(axis=1).T / 255).astype(np.float32),
            "bias": (bias - projection.sum(axis=2) @ _MEAN).astype(np.float32),
            "class_token": weights["embeddings.cls_token"][0] + positions[0],
            "positions": positions[1:].astype(np.float16),
            "stages": [np.frombuffer(stage, np.uint8) for stage in build_stages(weights)],
        }
    except (OSError, SafetensorError, KeyError, ValueError, TypeError) as error:
        raise InputError(
            f"Cannot read {path} as DINOv2's weights ({error}). {_ALTERNATIVES}"
        ) from None
