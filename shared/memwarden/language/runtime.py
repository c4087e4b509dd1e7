"""Opens model files, and turns whatever is wrong with one into `ModelsUnavailable`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from memwarden.errors import ModelsUnavailable
from memwarden.language import layout
from memwarden.language.backbone import BACKBONES, Floats

_ERRORS_ONLY = 3


class Network:
    """An adapted encoder, ready to run.

    The table of word vectors is most of a model, and no adapter changes it. So it is mapped from
    one file for all adapters and processes, and only the words that occur are ever read.
    """

    def __init__(self, graph: Path, words: Path) -> None:
        self._session = open_session(graph)
        self._words = np.load(words, mmap_mode="r")

    @classmethod
    def load(cls, cache_dir: Path, name: str) -> Self:
        folder = layout.encoders_folder(cache_dir, BACKBONES[name].name)
        return cls(*(layout.checked(folder, f) for f in (layout.encoder_file(name), layout.WORDS)))

    def run(self, ids: Sequence[int]) -> Floats:
        """Logits, a row for each token. Inputs run singly: in a batch they shift each other."""
        rows = np.take(self._words, [ids])
        (logits,) = self._session.run(None, {"words": rows["vector"] * rows["scale"]})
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
