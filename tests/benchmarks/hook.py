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
from tests.support.waiting import wait_until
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
    api = project.api
    for project.session, conversation in groupby(rows, lambda row: row["conversation"]):
        start = lines_in(project.send("SessionStart", source="startup"))
        for row in conversation:
            if row["before"]:
                project.record("assistant", row["before"])
            before = {each["id"] for each in api.pending()}
            _, bare = timed(lambda: subprocess.run([sys.executable, "-c", ""], check=True))
            output, took = timed(lambda r=row: project.send("UserPromptSubmit", prompt=r["text"]))
            project.record("user", row["text"])
            wait_until(lambda: not api.get("/api/status")["backlog"], "the prompt to be read")
            cards = [each for each in api.pending() if each["id"] not in before]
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
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--most", type=int, help="prompts of each repository")
    parser.add_argument("repositories", nargs="+")
    arguments = parser.parse_args()
    rows, results = histories(arguments.data), []
    for name in arguments.repositories:
        with tempfile.TemporaryDirectory() as folder, running_product(folder) as product:
            project = Project(product, Path(folder, "project"))
            results += replay(project, [r for r in rows if r["source"] == name][: arguments.most])
    arguments.out.write_text("".join(f"{json.dumps(each)}\n" for each in results))
    totals = Counter()
    for each in results:
        totals.update({name: len(each[name]) for name in ("cards", "start", "added", "shown")})
    print(f"{len(results)} prompts in {len({each['conversation'] for each in results})} sessions")
    for name, total in totals.items():
        print(f"{name}: {total}, or {100 * total / len(results):.1f} for 100 prompts")
    print(f"The hook takes {median(each['ratio'] for each in results):.1f} times a bare Python.")


if __name__ == "__main__":
    main()
