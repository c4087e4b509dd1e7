"""Measure mem0. `run` starts this module in an environment of its own, and reads its figures."""

import json
import os
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path
from statistics import median

ROOT = Path(__file__).parents[3]
REQUIREMENTS = [
    "mem0ai==2.2.1",
    "faiss-cpu",
    "onnxruntime",
    "tokenizers<1",
    "platformdirs",
    "safetensors",
]
SAMPLES = 40


def run(folder, store, size):
    python = folder / "peer" / "bin" / "python"
    if not python.exists():
        uv = ROOT / ".tools" / "bin" / "uv"
        subprocess.run([uv, "venv", "-q", "-p", sys.executable, folder / "peer"], check=True)
        install = [uv, "pip", "install", "-q", "--compile-bytecode", "-p", python]
        subprocess.run([*install, *REQUIREMENTS], check=True)
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "shared")])}
    command = [python, "-m", __name__, folder, store, str(size)]
    began = time.perf_counter()
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "ready\n"
        started = time.perf_counter() - began
        return {"start": started, **json.loads(process.stdout.readline())}


class SameEmbedder:
    def __init__(self):
        from memwarden.language.embedder import OnnxEmbedder
        from memwarden.runtime.settings import Settings

        settings = Settings()
        self._embedder = OnnxEmbedder.load(settings.cache_dir, settings.embedding_model)

    def embed(self, text, memory_action=None):
        return self._embedder.embed(text).tolist()

    def embed_batch(self, texts, memory_action=None):
        return [self.embed(text) for text in texts]


def start(scratch, store):
    # mem0 reads these when it is imported. Its model providers are configured but never called.
    os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": scratch}
    os.environ.pop("OPENROUTER_API_KEY", None)
    from mem0 import Memory

    unused = {
        "provider": "openai",
        "config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9"},
    }
    options = {"path": f"{scratch}/{store}", "embedding_model_dims": 384}
    if store == "faiss":
        options["distance_strategy"] = "cosine"
    memory = Memory.from_config(
        {"llm": unused, "embedder": unused, "vector_store": {"provider": store, "config": options}}
    )
    memory.embedding_model = SameEmbedder()
    return memory


def median_seconds(action, inputs):
    times = []
    for each in inputs:
        began = time.perf_counter()
        action(each)
        times.append(time.perf_counter() - began)
    return median(times)


def measure(memory, folder, store, size):
    import numpy as np

    corpus = json.loads((folder / "corpus.json").read_text())
    memory.vector_store.insert(
        vectors=np.load(folder / "vectors.npy", mmap_mode="r")[:size].tolist(),
        ids=[str(uuid.uuid4()) for _ in range(size)],
        payloads=[{"data": text, "user_id": "u"} for text in corpus["texts"][:size]],
    )

    def search(query):
        assert memory.search(query, top_k=10, filters={"user_id": "u"})["results"]

    figures = {"search": median_seconds(search, corpus["queries"][:SAMPLES])}
    if store == "qdrant":
        figures["add"] = median_seconds(
            lambda text: memory.add(text, user_id="u", infer=False), corpus["fresh"][:SAMPLES]
        )
    return figures


if __name__ == "__main__":
    folder, store, size = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        memory = start(scratch, store)
        print("ready", flush=True)
        print(json.dumps(measure(memory, folder, store, size) if size else {}))
        if store == "qdrant":
            memory.vector_store.client.close()
