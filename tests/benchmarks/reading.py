"""Time and memory for reading large exports.

Run: python -m tests.benchmarks.reading [FORMAT ...] [MEGABYTES ...]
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
from itertools import product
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


def sentence(dice):
    return f"I saw {' '.join(dice.choices(WORDS, k=60))}."


def chatgpt(dice):
    chat = conversation(dice)
    return json.dumps(chat), len(chat["mapping"])


def telegram(dice):
    sent = {"id": dice.getrandbits(30), "type": "message", "date": "2024-03-25T10:01:00"}
    return json.dumps(sent | {"from": "Ana", "from_id": "user1", "text": sentence(dice)}), 1


FORMATS = {
    "chatgpt": ("conversations.json", "[", ",", "]", chatgpt),
    "telegram": (
        "result.json",
        '{"name":"A","type":"personal_chat","messages":[',
        ",",
        "]}",
        telegram,
    ),
    "whatsapp": (
        "_chat.txt",
        "",
        "\n",
        "",
        lambda d: (f"25/03/2024, 10:01 - Ana: {sentence(d)}", 1),
    ),
    "csv": ("a.csv", "person,fact,date\n", "\n", "", lambda d: (f"Ana,{sentence(d)},3/25/24", 1)),
    "markdown": ("a.md", "", "\n\n", "", lambda d: (f"## Trip\n- {sentence(d)}", 1)),
}
"""The file's name, its start, separator and end, and what makes a record and counts its items."""


def write_export(path, megabytes, kind="chatgpt"):
    name, start, separator, end, record = FORMATS[kind]
    dice, size, messages = random.Random(1), 0, 0
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open(name, "w", force_zip64=True) as entry,
    ):
        while size < megabytes * MB:
            text, count = record(dice)
            messages += count
            size += entry.write(((separator if size else start) + text).encode())
        entry.write(end.encode())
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
    kinds = [each for each in sys.argv[1:] if each in FORMATS] or FORMATS
    sizes = [int(each) for each in sys.argv[1:] if each not in FORMATS] or (50, 500)
    print("format | MB | items | CPU, s | added memory, MB")
    for kind, megabytes in product(kinds, sizes):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "export.zip"
            written = in_new_process(write_export, path, megabytes, kind)
            items, seconds, added = in_new_process(measure, path)
        assert items == written
        print(f"{kind} | {megabytes} | {items:,} | {seconds:.1f} | {added:.0f}", flush=True)


if __name__ == "__main__":
    main()
