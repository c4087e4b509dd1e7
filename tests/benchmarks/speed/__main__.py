"""Writing: acknowledging, importing and deciding, each beside its yardstick in one run.

    python -m tests.benchmarks.speed --data PATH [--keep FOLDER] [--only acknowledging]

PATH holds `locomo/conversations.json` and `real/chat.jsonl`. With --keep, vectors, filled ledgers
and the environments of mem0 and of the earlier release are reused. `docs/measurements.md`
describes each measure.
"""

import argparse
import itertools
import tempfile
from pathlib import Path

from tests.benchmarks.release import Release
from tests.benchmarks.speed import corpus, deciding, importing, peer, seeding
from tests.benchmarks.speed.probes import Probe, percentile, product_on
from tests.benchmarks.speed.searching import row

SIZE, ROUNDS = 10_000, 200
IMPORTED_MESSAGES, PROMPTS = 5_000, 600


def acknowledging(data, folder):
    """The import goes into the very workspace that the person is using."""
    listing, _ = corpus.load(folder)
    pairs = zip(listing["fresh"], itertools.cycle(listing["queries"]))
    turns = itertools.cycle(t for each in corpus.conversations(data) for t in corpus.turns_of(each))
    # A second pass over the conversations has other speakers, or it would be skipped as known.
    numbered = [
        turn | {"speaker": turn["speaker"] + "a" * (number // 2_500)}
        for number, turn in zip(range(IMPORTED_MESSAGES), turns, strict=False)
    ]
    add = peer.run(folder, "qdrant", SIZE)["add"]
    with product_on(seeding.seeded(folder, [SIZE])[SIZE], folder) as product:
        api, probe = product.api("default"), Probe(product)
        idle = [probe.round(*pair) for pair in itertools.islice(pairs, ROUNDS + 10)][10:]
        import_id = importing.begin(api, importing.as_table(numbered))
        busy = [probe.round(*pair) for pair in itertools.islice(pairs, ROUNDS)]
        assert importing.is_running(api, import_id), "the import ended before the measuring did"
    row("Acknowledgement, p50; mem0's add", percentile(idle, "acknowledge", 50), add)
    labels = ("Acknowledgement", "Decision", "Search", "Reaching the queue")
    for name, label in zip(("acknowledge", "decide", "search", "queue"), labels, strict=True):
        row(
            f"{label} during an import, p95; idle", *(percentile(r, name, 95) for r in (busy, idle))
        )


def importing_chats(data, folder):
    chats = importing.chatbot_history(data, PROMPTS)
    _compare("chatbot history", chats, importing.as_export(chats), folder)


def importing_locomo(data, folder):
    turns = corpus.turns_of(corpus.conversations(data)[0])
    _compare("LoCoMo", [turns], importing.as_table(turns), folder)


def _compare(name, conversations, file, folder):
    count = sum(turn["role"] == "user" for turns in conversations for turn in turns)
    with product_on(None, folder) as product:
        pace = count / importing.seconds(product, file)
    bare = count / importing.bare_seconds(conversations)
    row(f"Importing {name}; the bare models", pace, bare, "turns/s")
    with Release(folder).running(folder) as product:
        earlier = count / importing.seconds(product, file)
    row(f"Importing {name}; the earlier release", pace, earlier, "turns/s")


def batches(_data, folder):
    (few, many), (small, large) = deciding.SIZES, deciding.seconds(folder)
    for verb, *times in zip(("Deciding", "Undoing"), large, small, strict=True):
        row(f"{verb} {many:,} at once; {few}", *times)


def main():
    parts = {f.__name__: f for f in (acknowledging, importing_chats, importing_locomo, batches)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        corpus.build(arguments.data, folder, SIZE)
        print("| Measure | memwarden | Compared with | Ratio |\n|---|---|---|---|")
        for name in arguments.only:
            parts[name](arguments.data, folder)


if __name__ == "__main__":
    main()
