"""The published models that training starts from, kept in the product's own download cache."""

from pathlib import Path
from tempfile import TemporaryDirectory

from memwarden.language import backbone, layout
from memwarden.language.conversion import copy_embedder
from memwarden.language.downloads import download
from memwarden.language.embedder import Embedder
from memwarden.language.tokens import Vocabulary
from memwarden.runtime.settings import load_settings


def open_vocabulary() -> Vocabulary:
    return Vocabulary(_backbone_file(layout.TOKENIZER))


def open_backbone() -> backbone.Weights:
    return backbone.load_backbone(_backbone_file("model.safetensors"))


def open_embedder() -> Embedder:
    with TemporaryDirectory() as folder:
        copy_embedder(layout.TOPIC_EMBEDDER, _downloads(), Path(folder))
        return Embedder(Path(folder), layout.TOPIC_EMBEDDER)


def _backbone_file(name: str) -> Path:
    return download(backbone.REPOSITORY, backbone.REVISION, name, _downloads())


def _downloads() -> Path:
    return load_settings().cache_dir / "downloads"
