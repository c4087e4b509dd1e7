"""Opens model files, and turns whatever is wrong with one into `ModelsUnavailable`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from memwarden.errors import ModelsUnavailable
from memwarden.language.backbone import Floats

_ERRORS_ONLY = 3


class Network:
    """An adapted encoder, ready to run."""

    def __init__(self, path: Path) -> None:
        self._session = open_session(path)

    def run(self, ids: Sequence[int]) -> Floats:
        """Logits, a row for each token. Inputs run singly: in a batch they shift each other."""
        (logits,) = self._session.run(None, {"ids": np.array([ids], np.int64)})
        return np.asarray(logits[0], np.float32)


def open_session(path: Path) -> onnxruntime.InferenceSession:
    _require(path)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = _ERRORS_ONLY
    try:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise _corrupt(path) from error


def open_tokenizer(path: Path) -> Tokenizer:
    _require(path)
    try:
        tokenizer = Tokenizer.from_file(str(path))
    except Exception as error:  # The library raises a bare Exception.
        raise _corrupt(path) from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def softmax(logits: Floats) -> Floats:
    shifted = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(shifted / shifted.sum(axis=-1, keepdims=True), np.float32)


def _require(path: Path) -> None:
    if not path.is_file():
        raise ModelsUnavailable(f"the model file {path} is missing")


def _corrupt(path: Path) -> ModelsUnavailable:
    return ModelsUnavailable(f"the model file {path} is corrupt")
