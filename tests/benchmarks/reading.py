"""Time and memory for reading a large ChatGPT export.

Run: python -m tests.benchmarks.reading [MEGABYTES ...]
"""

import json
import multiprocessing
import random
import resource
import sys
import tempfile
import time
import uuid
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from memwarden_services.imports.readers import Conversation, Failure, read_path

MB = 1_000_000
WORDS = ["the", "we", "garden", "moved", "café", "train", "Ghent", "sister", "deploy", "🙂"]


def conversation(dice):
    mapping, parent = {}, None
    for turn in range(dice.randint(2, 60)):
        key = str(uuid.UUID(int=dice.getrandbits(128)))
        role, length = ("assistant", 300) if turn % 2 else ("user", 40)
        message = {
            "id": key,
            "author": {"role": role, "name": None, "metadata": {}},
            "create_time": 1.7e9 + turn,
            "content": {"content_type": "text", "parts": [" ".join(dice.choices(WORDS, k=length))]},
            "recipient": "all",
            "metadata": {"finish_details": {"type": "stop"}, "citations": []},
        }
        mapping[key] = {"id": key, "parent": parent, "message": message}
        parent = key
    return {"id": parent, "title": "A chat", "mapping": mapping, "current_node": parent}


def write_export(path, megabytes):
    dice, size, messages = random.Random(1), 0, 0
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("conversations.json", "w", force_zip64=True) as entry,
    ):
        while size < megabytes * MB:
            chat = conversation(dice)
            messages += len(chat["mapping"])
            size += entry.write((b"," if size else b"[") + json.dumps(chat).encode())
        entry.write(b"]")
    return messages


def peak_megabytes():
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / MB


def measure(path):
    before, began, items = peak_megabytes(), time.process_time(), 0
    for result in read_path(path):
        assert not isinstance(result, Failure), result
        items += len(result.items) if isinstance(result, Conversation) else 0
    return items, time.process_time() - began, peak_megabytes() - before


def in_new_process(function, *arguments):
    """Peak memory never falls, so each step gets a process of its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main():
    print("JSON, MB | messages | CPU, s | added memory, MB")
    for megabytes in map(int, sys.argv[1:] or (50, 500)):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "export.zip"
            written = in_new_process(write_export, path, megabytes)
            items, seconds, added = in_new_process(measure, path)
        assert items == written
        print(f"{megabytes} | {items:,} | {seconds:.1f} | {added:.0f}")


if __name__ == "__main__":
    main()
