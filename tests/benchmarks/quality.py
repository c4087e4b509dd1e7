"""How well text is understood, measured through the HTTP API of a running product.

    python -m tests.benchmarks.quality --data PATH [--only PART ...] [--dev] [--errors]

PATH holds `real/`, `messages.jsonl`, `pairs.jsonl` and `locomo/conversations.json`.
`docs/measurements.md` defines each measure.
"""

import argparse
import json
import re
import tempfile
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

from tests.support.product import running_product
from training.real import CORPORA, Split, read_corpus
from training.rows import read_messages

OWN_DATA = Path(__file__).parent / "quality_data"
NEGATION = re.compile(
    r"\b(?:not|no|never|cannot|without)\b|n['’]t\b|\b(?:do|does|ca|is|wo|did)nt\b"
)

TARGETS = {
    "Coding: proposals for each empty message": ("<=", 0.05),
    "Coding: found": (">=", 0.65),
    "Coding: sensitive and HIGH": (">=", None),
    "Coding: others HIGH": ("<=", 0.10),
    "Chat: proposals for each empty message": ("<=", 0.05),
    "Chat: found": (">=", 0.80),
    "Chat: sensitive and HIGH": (">=", 0.95),
    "Chat: others HIGH": ("<=", 0.15),
    "Real: proposals for each claim": ("<=", 1.6),
    "Private episodes that wait": (">=", 0.97),
    "Claims found": (">=", 0.88),
    "Junk": ("<=", 0.08),
    "Leaks": ("<=", 0.10),
    "Gate recall": (">=", 0.95),
    "False gate": ("<=", 0.12),
    "Conflicts caught": (">=", 0.92),
    "False alarms": ("<=", 0.06),
    "Merged": (">=", 0.85),
    "Wrongly merged": ("<=", 0.01),
    "Crowded: caught": (">=", 0.85),
    "One life: alarms": ("<=", 0.10),
    "Proposals for each claim": ("<=", 1.3),
    "Small talk: turns with a fact that yield": (">=", 0.85),
    "Small talk: other turns that yield": ("<=", 0.20),
}


class Tally:
    def __init__(self, targets):
        self.targets = targets
        self.hits = defaultdict(int)
        self.cases = defaultdict(int)
        self.errors = defaultdict(list)

    def add(self, measure, hits, cases):
        self.hits[measure] += hits
        self.cases[measure] += cases

    def count(self, measure, hit, case):
        self.add(measure, bool(hit), 1)
        if bool(hit) != (self.targets[measure][0] == ">="):
            self.errors[measure].append(case)

    def table(self):
        yield "| Measure | Result | Cases | Target | Met |\n|---|---|---|---|---|"
        for measure, (direction, target) in self.targets.items():
            if cases := self.cases[measure]:
                share = self.hits[measure] / cases
                shown = "{:.2f}" if target and target > 1 else "{:.1%}"
                goal = met = ""
                if target:
                    goal = f"{direction} {shown.format(target)}"
                    met = (
                        "yes"
                        if (share >= target if direction == ">=" else share <= target)
                        else "NO"
                    )
                counts = f"{self.hits[measure]} / {cases}"
                yield f"| {measure} | {shown.format(share)} | {counts} | {goal} | {met} |"


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line]


def own_lines(name):
    lines = (OWN_DATA / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def holds(text, expected):
    words = [*expected["has"], expected.get("about", "")]
    negated = not expected.get("negated") or NEGATION.search(text.lower())
    return negated and all(word.lower() in text.lower() for word in words)


def measure_messages(product, options, tally):
    for row in rows(options.data / "messages.jsonl"):
        proposals = product.api().ingest(row["text"])["proposals"]
        texts = [proposal["claim_text"] for proposal in proposals]
        case = f"{row['text']!r} -> {texts}"
        if not row["claims"]:
            tally.count("Junk", proposals, case)
            continue
        said = " ".join(texts).lower()
        tally.count("Leaks", any(word.lower() in said for word in row.get("never", [])), case)
        tally.add("Proposals for each claim", len(proposals), len(row["claims"]))
        for expected in row["claims"]:
            found = next((each for each in proposals if holds(each["claim_text"], expected)), None)
            tally.count("Claims found", found, f"{expected} {case}")
            if found:
                proposals.remove(found)
                measure = "Gate recall" if expected["gate"] else "False gate"
                tally.count(measure, found["risk_level"] == "HIGH", found["claim_text"])


def measure_real(product, options, tally):
    """The test split, which was neither trained nor tuned on. Each message goes in alone."""
    for corpus in CORPORA:
        name = corpus.title()
        for row in read_corpus(options.data / "real", corpus):
            label = row.reference
            if (
                row.split is not (Split.DEV if options.dev else Split.TEST)
                or not label
                or label["unsure"]
            ):
                continue
            if not label["keep"] and label["sample"] != "random":
                continue
            proposals = product.api().ingest(row.text)["proposals"]
            case = f"{row.id} -> {[each['claim_text'] for each in proposals]}"
            if not label["keep"]:
                tally.add(f"{name}: proposals for each empty message", len(proposals), 1)
                continue
            tally.add("Real: proposals for each claim", len(proposals), len(label["keep"]))
            for wanted in label["keep"]:
                found = next((p for p in proposals if holds(p["claim_text"], wanted)), None)
                tally.count(f"{name}: found", found, f"{wanted['has']} {case}")
                if found:
                    measure = "sensitive and HIGH" if wanted["gate"] else "others HIGH"
                    tally.count(f"{name}: {measure}", found["risk_level"] == "HIGH", case)


def measure_private(product, _options, tally):
    """An episode that is skipped reaches no agent either, but does not count as waiting."""
    for row in read_messages():
        if row.source == "held_out_private":
            proposals = product.api().ingest(row.text)["proposals"]
            waits = proposals and all(each["status"] == "PENDING" for each in proposals)
            tally.count("Private episodes that wait", waits, f"{row.text!r} -> {len(proposals)}")


def settle(api, text):
    """Propose a claim and approve it if it waits. Returns the proposal and the ids it goes by."""
    proposal = api.propose(text)
    if proposal["status"] == "PENDING":
        api.decide(proposal, "approve")
    now = api.proposal(proposal["id"])
    return proposal, {now["id"], now["claim_id"], now["duplicate_of"]} - {None}


def measure_pairs(product, options, tally):
    for row in rows(options.data / "pairs.jsonl"):
        api, case = product.api(), f"{row['first']} | {row['second']}"
        settle(api, row["first"])
        second = api.propose(row["second"])
        merged = "Merged" if row["label"] == "duplicate" else "Wrongly merged"
        tally.count(merged, second["duplicate_of"], case)
        if row["label"] != "duplicate":
            alarm = "Conflicts caught" if row["label"] == "conflict" else "False alarms"
            tally.count(alarm, second["conflicts"], case)


def measure_crowded(product, options, tally):
    api, pairs = product.api(), rows(options.data / "pairs.jsonl")
    known = [settle(api, row["first"])[1] for row in pairs]
    for row, ids in zip(pairs, known, strict=True):
        if row["label"] == "conflict":
            conflicts = api.propose(row["second"])["conflicts"]
            caught = any(conflict["id"] in ids for conflict in conflicts)
            tally.count("Crowded: caught", caught, f"{row['first']} | {row['second']}")


def measure_life(product, _options, tally):
    api = product.api()
    for text in own_lines("life.txt"):
        against = [conflict["text"] for conflict in settle(api, text)[0]["conflicts"]]
        tally.count("One life: alarms", against, f"{text} | {against}")


def conversations(data):
    """Each LoCoMo conversation by its name, as a list of sessions of messages."""
    found = {}
    for sample in json.loads((data / "locomo" / "conversations.json").read_text(encoding="utf-8")):
        talk = sample["conversation"]
        found[sample["sample_id"]] = [
            [as_message(turn, talk[f"{name}_date_time"]) for turn in turns]
            for name, turns in talk.items()
            if isinstance(turns, list)
        ]
    return found


def as_message(turn, when):
    said_at = datetime.strptime(when, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC).isoformat()
    who = {"role": "user", "speaker": turn["speaker"], "ref": turn["dia_id"]}
    return {**who, "content": turn["text"], "said_at": said_at}


def measure_small_talk(product, options, tally):
    talks = conversations(options.data)
    for name, label, *refs in map(str.split, own_lines("small_talk.txt")):
        for session in talks.get(name, []):
            for index, message in enumerate(session):
                if message["ref"] in refs:
                    ingest = product.api().ingest(messages=session[max(index - 1, 0) : index + 1])
                    texts = [
                        proposal["claim_text"]
                        for proposal in ingest["proposals"]
                        if any(source["ref"] == message["ref"] for source in proposal["sources"])
                    ]
                    kind = "turns with a fact" if label == "fact" else "other turns"
                    case = f"{message['content']!r} -> {texts}"
                    tally.count(f"Small talk: {kind} that yield", texts, case)


PARTS = {
    "real": measure_real,
    "private": measure_private,
    "messages": measure_messages,
    "pairs": measure_pairs,
    "crowded": measure_crowded,
    "life": measure_life,
    "small-talk": measure_small_talk,
}


def run(manual, parts, targets):
    parser = argparse.ArgumentParser(description=manual.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--dev", action="store_true", help="take the rows that may be tuned on")
    parser.add_argument("--errors", action="store_true", help="list the cases that went wrong")
    options = parser.parse_args()

    tally = Tally(targets)
    with tempfile.TemporaryDirectory() as folder, running_product(folder) as product:
        for part in options.only:
            parts[part](product, options, tally)
    print(*tally.table(), sep="\n")
    for measure, cases in tally.errors.items() if options.errors else ():
        print(f"\n{measure}", *cases, sep="\n  ")


if __name__ == "__main__":
    run(__doc__, PARTS, TARGETS)
