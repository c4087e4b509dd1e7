"""Whether conflicts are real and corrections are caught, through a running product.

    python -m tests.benchmarks.conflicts --data PATH [--only PART ...] [--dev] [--errors]

PATH holds `real/`, `decode/human-bot.jsonl` and `locomo/conversations.json`. `--dev` takes the rows
that may be tuned on. `docs/measurements.md` defines each measure.
"""

import zlib

from tests.acceptance.test_imports import items_of, preview
from tests.benchmarks.quality import conversations, own_lines, rows, run, settle
from training.real import Split, notes, read_corpus
from training.rows import read_lives

TARGETS = {
    "Notes: claims flagged": ("<=", 0.03),
    "Corrections caught": (">=", 0.85),
    "Terse rules: alarms": ("<=", 0.05),
    "DECODE: caught": (">=", 0.68),
    "DECODE: false": ("<=", 0.04),
    "Coding prompts: claims flagged": ("<=", None),
    "Conversation: claims flagged": ("<=", None),
}


def count_flagged(tally, measure, proposal):
    others = [other["text"] for other in proposal["conflicts"]]
    tally.count(measure, others, f"{proposal['claim_text']!r} | {others}")


def measure_notes(product, options, tally):
    for path in notes(Split.DEV if options.dev else Split.TEST, options.data / "real"):
        api = product.api()
        for item in items_of(api, preview(api, "notes.md", path.read_bytes())).values():
            count_flagged(tally, "Notes: claims flagged", item)


def measure_corrections(product, options, tally):
    """Other facts come between, so that it has to find what it corrects."""
    pairs = [line.split(" | ") for line in own_lines("corrections.txt")][not options.dev :: 2]
    for known, typed in pairs:
        api = product.api()
        ids = settle(api, known)[1]
        for other in own_lines("life.txt")[:3]:
            settle(api, other)
        proposals = api.ingest(typed)["proposals"]
        caught = any(other["id"] in ids for each in proposals for other in each["conflicts"])
        claims = [each["claim_text"] for each in proposals]
        tally.count("Corrections caught", caught, f"{known} | {typed} -> {claims}")


def measure_rules(product, _options, tally):
    api = product.api()
    for text in read_lives()["held_out_project_api"]:
        count_flagged(tally, "Terse rules: alarms", settle(api, text)[0])


def measure_decode(product, options, tally):
    for row in rows(options.data / "decode" / "human-bot.jsonl"):
        if bool(zlib.crc32(str(row["id"]).encode()) % 2) != options.dev:
            continue
        last = row["turns"][-1]["agent_id"]
        messages = [
            {
                "role": "user" if turn["agent_id"] == last else "assistant",
                "content": turn["text"],
                "ref": str(place),
            }
            for place, turn in enumerate(row["turns"])
            if turn["text"].strip()
        ]
        proposals = product.api().ingest(messages=messages)["proposals"]
        flagged = any(
            each["conflicts"] and each["sources"][0]["ref"] == messages[-1]["ref"]
            for each in proposals
        )
        said = [each["content"] for each in messages if each["role"] == "user"]
        case = f"{said} -> {[each['claim_text'] for each in proposals]}"
        tally.count("DECODE: caught" if row["is_contradiction"] else "DECODE: false", flagged, case)


def measure_stream(api, submissions, measure, tally):
    """A conflict marks both of its sides, so both count. `--errors` lists them, to be read."""
    ingests = [api.ingest(messages=messages)["id"] for messages in submissions]
    for proposal in (each for ingest in ingests for each in api.finished(ingest)["proposals"]):
        count_flagged(tally, measure, proposal)


def measure_coding(product, options, tally):
    """Each repository's prompts in order, in a workspace of its own."""
    prompts = {}
    for row in read_corpus(options.data / "real", "coding"):
        if (row.split is not Split.TEST) == options.dev and row.text.strip():
            prompts.setdefault(row.source, []).append({"role": "user", "content": row.text})
    for messages in prompts.values():
        batches = [messages[start : start + 10] for start in range(0, len(messages), 10)]
        measure_stream(product.api(), batches, "Coding prompts: claims flagged", tally)


def measure_conversation(product, options, tally):
    sessions = list(conversations(options.data).values())[not options.dev]
    measure_stream(product.api(), sessions, "Conversation: claims flagged", tally)


PARTS = {
    "notes": measure_notes,
    "corrections": measure_corrections,
    "rules": measure_rules,
    "decode": measure_decode,
    "coding": measure_coding,
    "conversation": measure_conversation,
}

if __name__ == "__main__":
    run(__doc__, PARTS, TARGETS)
