"""Turns downloads into the files that the product loads, and proves that they work."""

import json
import shutil
from pathlib import Path

import numpy as np
import onnx
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file

from memwarden.errors import ModelsUnavailable
from memwarden.language import layout
from memwarden.language.backbone import BACKBONES, Backbone, Weights, load_weights, with_adapter
from memwarden.language.downloads import NoSuchFile, download
from memwarden.language.embedder import POOLING_FILE, OnnxEmbedder
from memwarden.language.graph import Arithmetic, build_graph, word_table
from memwarden.language.runtime import Network

_PINNED_EMBEDDERS = {layout.ENGLISH_EMBEDDER: "751bff37182d3f1213fa05d7196b954e230abad9"}
_MAX_RELATIVE_ERROR = 0.2


def copy_embedder(name: str, downloads: Path, folder: Path) -> None:
    def copy(file: str) -> bool:
        try:
            source = download(name, _PINNED_EMBEDDERS.get(name), file, downloads)
        except NoSuchFile:
            return False
        (folder / file).parent.mkdir(exist_ok=True)
        shutil.copyfile(source, folder / file)
        return True

    if not (copy(layout.TOKENIZER) and any(copy(file) for file in layout.EMBEDDER_FILES)):
        raise ModelsUnavailable(f"the model {name} needs a {layout.TOKENIZER} and ONNX weights")
    if name not in _PINNED_EMBEDDERS:
        copy(POOLING_FILE)
    check_embedder(folder)


def check_embedder(folder: Path) -> None:
    embedder = OnnxEmbedder(folder, folder.name)
    try:
        vector = embedder.embed("The kettle is in the kitchen.")
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise ModelsUnavailable(f"the model in {folder} is not a text embedder") from error
    if not np.isfinite(vector).all():
        raise ModelsUnavailable(f"the model in {folder} gives vectors that are not numbers")


def build_encoders(name: str, downloads: Path, folder: Path) -> None:
    """All that is built on one backbone."""
    adapters = layout.ADAPTERS_OF[name]
    backbone = BACKBONES[adapters[0]]
    tokenizer, checkpoint = (
        download(backbone.repository, backbone.revision, file, downloads)
        for file in (backbone.tokenizer, "model.safetensors")
    )
    shutil.copyfile(tokenizer, folder / backbone.tokenizer)
    try:
        weights = load_weights(backbone, checkpoint)
    except SafetensorError as error:
        raise ModelsUnavailable(f"the download {checkpoint} is corrupt: delete it") from error
    np.save(folder / layout.WORDS, word_table(weights))
    for adapter in adapters:
        target = folder / layout.encoder_file(adapter)
        build_encoder(backbone, weights, layout.adapter_path(adapter), target)


def build_encoder(backbone: Backbone, weights: Weights, adapter: Path, target: Path) -> None:
    """Write the fastest graph that gives, on this processor, what the trained model gave."""
    merged = with_adapter(weights, load_file(adapter))
    with safe_open(adapter, "numpy") as file:
        notes = json.loads(file.metadata()["notes"])
    for arithmetic in (Arithmetic.INTEGER, Arithmetic.FLOAT):
        graph = build_graph(backbone, merged, pooled=notes["pooled"], arithmetic=arithmetic)
        onnx.save(graph, target)
        network = Network(target, target.with_name(layout.WORDS))
        if all(_agrees(network, probe["ids"], probe["logits"]) for probe in notes["probes"]):
            return
    raise ModelsUnavailable(
        f"the converted {adapter.stem} model gives wrong answers on this machine"
    )


def _agrees(network: Network, ids: list[int], expected: list[list[float]]) -> bool:
    error = np.linalg.norm(network.run(ids)[:, : len(expected[0])] - np.array(expected))
    return bool(error <= _MAX_RELATIVE_ERROR * np.linalg.norm(expected))
