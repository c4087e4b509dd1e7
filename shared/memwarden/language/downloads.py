"""Single files from the model hub."""

import os
from pathlib import Path

from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

from memwarden.errors import ModelsUnavailable
from memwarden.language.layout import digest

# The SHA-256 of each file that we ship against, by repository and revision.
_DIGESTS = {
    ("Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"): {
        "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        "onnx/model_quantized.onnx": (
            "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"
        ),
    },
    ("cross-encoder/nli-deberta-v3-xsmall", "a150876415327c80daeff35ca6f68f5ed8cf5c24"): {
        "tokenizer.json": "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
        "model.safetensors": "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
    },
    (
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    ): {
        "sentencepiece.bpe.model": (
            "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865"
        ),
        "model.safetensors": "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    },
    ("MoritzLaurer/mDeBERTa-v3-base-mnli-xnli", "8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c"): {
        "tokenizer.json": "3aca3ce69a0a35aeb144a52c4f1d41c4246b8785f8f398315cc8fb6b24057810",
        "model.safetensors": "65af59b1ff4450b09ecbf13ca35c840dbf038b26ff8e10e5ea89ca724828ed1e",
    },
}


class NoSuchFile(ModelsUnavailable):
    """The model exists, but not that file of it."""


def download(repository: str, revision: str | None, name: str, folder: Path) -> Path:
    """Fetch a file unless `folder` has it intact. A model that the user named has no digest."""
    expected = _DIGESTS.get((repository, revision or ""), {}).get(name)
    for again in (False, True):
        path = _ask_hub(repository, revision, name, folder, again=again)
        if expected is None or digest(path) == expected:
            return path
    raise ModelsUnavailable(f"the download of {name} from {repository} has the wrong checksum")


def _ask_hub(repository: str, revision: str | None, name: str, to: Path, *, again: bool) -> Path:
    # The hub's transfer library keeps its logs and chunks here, or else under the home folder.
    os.environ["HF_XET_CACHE"] = str(to.absolute() / "xet")
    try:
        return Path(
            hf_hub_download(repository, name, revision=revision, cache_dir=to, force_download=again)
        )
    except LocalEntryNotFoundError as error:
        raise ModelsUnavailable(
            f"cannot download {repository}: the model hub is out of reach, or HF_HUB_OFFLINE is set"
        ) from error
    except EntryNotFoundError as error:
        raise NoSuchFile(f"the model {repository} has no file {name}") from error
    except Exception as error:  # The client lets the errors of its changing HTTP library through.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ModelsUnavailable(f"cannot download {repository}: {cause}") from error
