"""Runs networks in ONNX Runtime, on one thread."""

from functools import lru_cache

from onnxruntime import InferenceSession, SessionOptions


@lru_cache(maxsize=6)
def session(graph: bytes) -> InferenceSession:
    """Models with the same backbone, such as those of an evaluation's folds, share its sessions."""
    settings = SessionOptions()
    settings.intra_op_num_threads = 1
    return InferenceSession(graph, settings, ["CPUExecutionProvider"])
