"""The published models that training starts from, kept in the product's own download cache."""

from pathlib import Path
from tempfile import TemporaryDirectory

from memwarden.language import layout
from memwarden.language.backbone import Backbone, Weights, load_weights
from memwarden.language.conversion import copy_embedder
from memwarden.language.downloads import download
from memwarden.language.embedder import OnnxEmbedder
from memwarden.language.tokens import Vocabulary
from memwarden.runtime.settings import load_settings


def open_vocabulary(backbone: Backbone) -> Vocabulary:
    return Vocabulary(backbone, _backbone_file(backbone, backbone.tokenizer))


def open_weights(backbone: Backbone) -> Weights:
    return load_weights(backbone, _backbone_file(backbone, "model.safetensors"))


def open_embedder() -> OnnxEmbedder:
    with TemporaryDirectory() as folder:
        copy_embedder(layout.ENGLISH_EMBEDDER, _downloads(), Path(folder))
        return OnnxEmbedder(Path(folder), layout.ENGLISH_EMBEDDER)


def _backbone_file(backbone: Backbone, name: str) -> Path:
    return download(backbone.repository, backbone.revision, name, _downloads())


def _downloads() -> Path:
    return load_settings().cache_dir / "downloads"
