"""Fetches the models into the user's cache, once."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from filelock import FileLock

from memwarden.errors import ModelsUnavailable
from memwarden.language import layout


def models_ready(cache_dir: Path, embedding_model: str) -> bool:
    """Whether every file is there at its size. Loading and fetching also check the contents."""
    if layout.is_own_folder(embedding_model):
        own = layout.embedder_folder(cache_dir, embedding_model)
        if layout.embedder_file(own) is None:
            return False
    embedders = [layout.embedder_folder(cache_dir, name) for name in _from_hub(embedding_model)]
    encoders = [layout.encoders_folder(cache_dir, name) for name in layout.FIRST_DOWNLOAD]
    return all(map(layout.is_complete, [*embedders, *encoders]))


def fetch_models(cache_dir: Path, embedding_model: str) -> None:
    """Download and build whatever is missing or damaged. Any number of processes may call this."""
    from memwarden.language import conversion

    if layout.is_own_folder(embedding_model):
        conversion.check_embedder(layout.embedder_folder(cache_dir, embedding_model))
    for name in _from_hub(embedding_model):
        copy = partial(conversion.copy_embedder, name, cache_dir / "downloads")
        _ensure(layout.embedder_folder(cache_dir, name), copy)
    for name in layout.FIRST_DOWNLOAD:
        fetch_encoders(cache_dir, name)


def fetch_encoders(cache_dir: Path, backbone: str) -> None:
    from memwarden.language import conversion

    build = partial(conversion.build_encoders, backbone, cache_dir / "downloads")
    _ensure(layout.encoders_folder(cache_dir, backbone), build)


def fetch_in_a_child(cache_dir: Path, backbone: str) -> None:
    """Converting takes memory that Python never gives back, so a worker does not do it itself."""
    if layout.is_intact(layout.encoders_folder(cache_dir, backbone)):
        return
    command = [sys.executable, "-P", "-m", __name__, str(cache_dir), backbone]
    child = subprocess.run(command, capture_output=True, text=True, check=False)
    if child.returncode:
        cause = child.stderr.strip().rpartition("\n")[2]
        raise ModelsUnavailable(cause or f"converting the {backbone} model was cut short")


def _from_hub(embedding_model: str) -> list[str]:
    names = dict.fromkeys([embedding_model, layout.ENGLISH_EMBEDDER])
    return [name for name in names if not layout.is_own_folder(name)]


def _ensure(folder: Path, fill: Callable[[Path], None]) -> None:
    """Fill a draft and then rename it, so that nobody ever loads half a model."""
    draft = folder.with_name(f"{folder.name}.draft")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.parent / "lock"), ExitStack() as cleanup:
            if layout.is_intact(folder):
                return
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            cleanup.callback(shutil.rmtree, draft, ignore_errors=True)
            fill(draft)
            layout.seal(draft)
            shutil.rmtree(folder, ignore_errors=True)
            draft.rename(folder)
    except OSError as error:
        raise ModelsUnavailable(f"cannot store the models in {folder.parent}: {error}") from error


if __name__ == "__main__":
    try:
        fetch_encoders(Path(sys.argv[1]), sys.argv[2])
    except ModelsUnavailable as unavailable:
        sys.exit(str(unavailable))
