import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from memwarden.errors import ModelsUnavailable
from memwarden.language import conversion, downloads, layout
from memwarden.language.backbone import ENGLISH, load_weights
from memwarden.language.embedder import OnnxEmbedder
from memwarden.language.extractor import LocalExtractor
from memwarden.language.store import fetch_models, models_ready
from memwarden.runtime.settings import DEFAULT_EMBEDDING_MODEL as MODEL


@pytest.fixture
def own_cache(model_cache, tmp_path):
    """Shares the downloads and the encoders, and has its own copy of the embedder."""
    (tmp_path / "models").mkdir()
    (tmp_path / "downloads").symlink_to(model_cache / "downloads")
    for name in layout.FIRST_DOWNLOAD:
        layout.encoders_folder(tmp_path, name).symlink_to(layout.encoders_folder(model_cache, name))
    embedders = [layout.embedder_folder(cache, MODEL) for cache in (model_cache, tmp_path)]
    shutil.copytree(*embedders)
    return tmp_path


def test_an_empty_cache_says_what_is_missing(tmp_path):
    assert not models_ready(tmp_path, MODEL)
    with pytest.raises(ModelsUnavailable, match="missing"):
        LocalExtractor.load(tmp_path)
    with pytest.raises(ModelsUnavailable, match="missing"):
        OnnxEmbedder.load(tmp_path, MODEL)


def test_fetching_offline_names_the_cause(tmp_path):
    script = (
        "import sys, pathlib; from memwarden.language.store import fetch_models;"
        "assert 'numpy' not in sys.modules; fetch_models(pathlib.Path(sys.argv[1]), sys.argv[2])"
    )
    command, env = (
        [sys.executable, "-c", script, tmp_path, MODEL],
        os.environ | {"HF_HUB_OFFLINE": "1"},
    )
    result = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    assert "ModelsUnavailable: cannot download" in result.stderr
    assert not models_ready(tmp_path, MODEL)


def test_a_damaged_weight_is_noticed_and_repaired(own_cache):
    before = OnnxEmbedder.load(own_cache, MODEL).embed("a kettle")
    with layout.embedder_file(layout.embedder_folder(own_cache, MODEL)).open("r+b") as file:
        file.seek(5_000_000)
        file.write(b"damage")
    with pytest.raises(ModelsUnavailable, match="corrupt"):
        OnnxEmbedder.load(own_cache, MODEL)
    fetch_models(own_cache, MODEL)
    assert np.array_equal(OnnxEmbedder.load(own_cache, MODEL).embed("a kettle"), before)


def test_a_folders_name_follows_its_weights(own_cache):
    folder = layout.embedder_folder(own_cache, MODEL)
    before = OnnxEmbedder.load(own_cache, str(folder)).name
    with layout.embedder_file(folder).open("r+b") as file:
        file.seek(5_000_000)
        file.write(b"change")
    assert OnnxEmbedder.load(own_cache, str(folder)).name != before


def test_vectors_have_unit_length_and_follow_meaning(model_cache):
    embedder = OnnxEmbedder.load(model_cache, MODEL)
    dog, puppy, tax = map(embedder.embed, ["my dog", "our puppy", "tax return " * 500])
    assert dog.dtype == np.float32
    assert np.linalg.norm(tax) == pytest.approx(1)
    assert dog @ puppy > dog @ tax


def test_a_conversion_that_answers_wrongly_is_refused(model_cache, tmp_path):
    checkpoint = conversion.download(
        ENGLISH.repository, ENGLISH.revision, "model.safetensors", model_cache / "downloads"
    )
    weights = load_weights(ENGLISH, checkpoint)
    weights["pooler.weight"] = -weights["pooler.weight"]
    np.save(tmp_path / layout.WORDS, conversion.word_table(weights))
    with pytest.raises(ModelsUnavailable, match="wrong answers"):
        conversion.build_encoder(
            ENGLISH, weights, layout.adapter_path(layout.PAIRS), tmp_path / "pairs.onnx"
        )


def test_a_download_is_judged_by_its_content_and_not_its_name(model_cache, tmp_path, monkeypatch):
    pinned = (MODEL, conversion._PINNED_EMBEDDERS[MODEL], layout.TOKENIZER)
    blob, fetches = tmp_path / ("0" * 64), []
    shutil.copyfile(downloads.download(*pinned, model_cache / "downloads"), blob)

    def hub(*_, force_download, **__):
        fetches.append(force_download)
        return blob

    monkeypatch.setattr(downloads, "hf_hub_download", hub)
    assert (downloads.download(*pinned, tmp_path), fetches) == (blob, [False])
    blob.write_text("{}")
    with pytest.raises(ModelsUnavailable, match="wrong checksum"):
        downloads.download(*pinned, tmp_path)
    assert fetches == [False, False, True]


def test_the_hubs_transfer_library_writes_only_in_the_cache(tmp_path):
    """It opens its log as it loads, which the hub's client makes it do at the first large file."""
    script = """
import pathlib, sys
from memwarden.language import downloads
downloads.hf_hub_download = lambda *_, **__: __import__("hf_xet").__file__
downloads.download("some/model", None, "weights", pathlib.Path(sys.argv[1]))
"""
    home, cache = tmp_path / "home", tmp_path / "cache"
    subprocess.run([sys.executable, "-c", script, cache], env={"HOME": str(home)}, check=True)
    assert list(cache.rglob("*.log"))
    assert not home.exists()
