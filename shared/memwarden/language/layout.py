"""Where model files lie in the cache, and whether they are whole. Imports nothing heavy."""

import hashlib
import json
from functools import cache
from pathlib import Path

from memwarden.errors import ModelsUnavailable

ADAPTERS = Path(__file__).parent / "adapters"
SCREEN = "screen"
TAGGER = "tagger"
PAIRS = "pairs"
FOREIGN_PAIRS = "foreign_pairs"
BRIDGE = "bridge"
TOPICS = "topics"
ENGLISH, MULTILINGUAL, LARGE = "english", "multilingual", "large"
ADAPTERS_OF = {ENGLISH: (TAGGER, PAIRS), MULTILINGUAL: (SCREEN, BRIDGE), LARGE: (FOREIGN_PAIRS,)}
FIRST_DOWNLOAD = (ENGLISH, MULTILINGUAL)
"""The large encoder is fetched only when a claim in another language than English appears."""
WORDS = "words.npy"
ENGLISH_EMBEDDER = "Xenova/all-MiniLM-L6-v2"
TOKENIZER = "tokenizer.json"
SENTENCEPIECE = "sentencepiece.bpe.model"
EMBEDDER_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")

_MANIFEST = "manifest.json"
_GRAPH_VERSION = b"3"


def adapter_path(name: str) -> Path:
    return ADAPTERS / f"{name}.safetensors"


def encoders_folder(cache_dir: Path, backbone: str) -> Path:
    """Named after the adapters, so that releases which share a cache never mix their models."""
    return cache_dir / "models" / f"{backbone}-{_adapters_digest(backbone)}"


def encoder_file(name: str) -> str:
    return f"{name}.onnx"


def is_own_folder(embedding_model: str) -> bool:
    """Whether the setting names a folder of the user's rather than a model on the hub."""
    path = Path(embedding_model)
    return embedding_model.startswith((".", "~")) or path.is_absolute() or path.is_dir()


def embedder_folder(cache_dir: Path, embedding_model: str) -> Path:
    if is_own_folder(embedding_model):
        return Path(embedding_model).expanduser()
    return cache_dir / "models" / f"embedder-{embedding_model.replace('/', '--')}"


def embedder_file(folder: Path) -> Path | None:
    return next((folder / name for name in EMBEDDER_FILES if (folder / name).is_file()), None)


def seal(folder: Path) -> None:
    """Record the size and digest of each file, so that later damage is noticed."""
    manifest = {
        path.relative_to(folder).as_posix(): [path.stat().st_size, digest(path)]
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    }
    (folder / _MANIFEST).write_text(json.dumps(manifest))


def is_complete(folder: Path) -> bool:
    """Whether a sealed folder has all its files, at their sizes."""
    manifest = _manifest(folder)
    return bool(manifest) and all(
        (folder / name).is_file() and (folder / name).stat().st_size == size
        for name, (size, _) in manifest.items()
    )


def is_intact(folder: Path) -> bool:
    """Whether every byte is as it was sealed."""
    return is_complete(folder) and all(
        digest(folder / name) == expected for name, (_, expected) in _manifest(folder).items()
    )


def checked(folder: Path, name: str) -> Path:
    """The path of one sealed file. A damaged weight would load, and then answer wrongly."""
    path, manifest = folder / name, _manifest(folder)
    if name not in manifest or not path.is_file():
        raise ModelsUnavailable(f"the model file {path} is missing: it has not been fetched")
    if digest(path) != manifest[name][1]:
        raise ModelsUnavailable(f"the model file {path} is corrupt: restart to rebuild it")
    return path


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _manifest(folder: Path) -> dict[str, tuple[int, str]]:
    try:
        entries = json.loads((folder / _MANIFEST).read_text())
        return {name: (size, checksum) for name, (size, checksum) in entries.items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}


@cache
def _adapters_digest(backbone: str) -> str:
    contents = b"".join(adapter_path(name).read_bytes() for name in ADAPTERS_OF[backbone])
    return hashlib.sha256(_GRAPH_VERSION + contents).hexdigest()[:16]
