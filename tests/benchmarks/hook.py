"""Replay real histories through the hook, in order: what is added, what waits, and how fast.

Run: python -m tests.benchmarks.hook --data PATH --out FILE REPOSITORY ...

All that waits is approved when a conversation ends. FILE gets a line for each prompt, with what
was added to it, from which relevance is judged.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import groupby
from pathlib import Path
from statistics import median

from tests.support.hooks import Project, context_in
from tests.support.product import running_product
from training.real import Split, read_corpus


def histories(data):
    usable = {row.id for row in read_corpus(data, "coding") if row.split is not Split.TEST}
    rows = map(json.loads, (data / "coding.jsonl").read_text().split("\n")[:-1])
    return [row for row in rows if row["id"] in usable]


def lines_in(output):
    return [line[2:] for line in context_in(output).split("\n") if line.startswith("- ")]


def timed(work):
    began = time.perf_counter()
    return work(), time.perf_counter() - began


def replay(project, rows):
    api, seen = project.api, set()
    for project.session, conversation in groupby(rows, lambda row: row["conversation"]):
        start = lines_in(project.send("SessionStart", source="startup"))
        for row in conversation:
            if row["before"]:
                project.record("assistant", row["before"])
            _, bare = timed(lambda: subprocess.run([sys.executable, "-c", ""], check=True))
            output, took = timed(lambda r=row: project.send("UserPromptSubmit", prompt=r["text"]))
            project.record("user", row["text"])
            latest = api.get("/api/ingests", limit=1)["items"]
            new = api.finished(latest[0]["id"])["proposals"] if latest else []
            cards = [each for each in new if each["status"] == "PENDING" and each["id"] not in seen]
            seen.update(each["id"] for each in cards)
            yield row | {
                "start": start,
                "added": lines_in(output),
                "shown": output.get("systemMessage", "").splitlines(),
                "cards": [(each["claim_text"], each["metadata"]["everywhere"]) for each in cards],
                "ratio": took / bare,
            }
            start = []
        while waiting := api.pending():
            api.decide(waiting[-1], "approve")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--out", type=argparse.FileType("w"), required=True)
    parser.add_argument("--most", type=int, help="prompts of each repository")
    parser.add_argument("repositories", nargs="+")
    arguments = parser.parse_args()
    rows, results = histories(arguments.data), []
    for name in arguments.repositories:
        with tempfile.TemporaryDirectory() as folder, running_product(folder) as product:
            project = Project(product, Path(folder, "project"))
            for each in replay(project, [r for r in rows if r["source"] == name][: arguments.most]):
                results.append(each)
                print(json.dumps(each), file=arguments.out, flush=True)
    totals = Counter()
    for each in results:
        totals.update({name: len(each[name]) for name in ("cards", "start", "added", "shown")})
    print(f"{len(results)} prompts in {len({each['conversation'] for each in results})} sessions")
    for name, total in totals.items():
        print(f"{name}: {total}, or {100 * total / len(results):.1f} for 100 prompts")
    print(f"The hook takes {median(each['ratio'] for each in results):.1f} times a bare Python.")


if __name__ == "__main__":
    main()
