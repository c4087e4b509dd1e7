"""Replay real histories through the hook, in order: what is added, what waits, and how fast.

Run: python -m tests.benchmarks.hook --data PATH --out FILE [REPOSITORY ...]

All that waits is approved when a conversation ends. FILE gets a line for each prompt, with what
was added to it, from which relevance is judged.
Without names, it replays every repository that nothing was trained or tuned on.
"""

import argparse
import json
import os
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
from training.real import TUNED_REPOSITORIES

WHILE_DOWN = 20


def histories(data):
    with (data / "coding.jsonl").open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def lines_in(output):
    return [line[2:] for line in context_in(output).split("\n") if line.startswith("- ")]


def timed(work):
    began = time.perf_counter()
    return work(), time.perf_counter() - began


def against_python(project, prompt):
    """The hook's answer, and its time as a multiple of a bare interpreter's."""
    _, bare = timed(lambda: subprocess.run([sys.executable, "-c", ""], check=True))
    output, took = timed(lambda: project.send("UserPromptSubmit", prompt=prompt))
    return output, took / bare


def replay(project, rows):
    api, seen = project.api, set()
    for project.session, conversation in groupby(rows, lambda row: row["conversation"]):
        start = lines_in(project.send("SessionStart", source="startup"))
        for row in conversation:
            if row["before"]:
                project.record("assistant", row["before"])
            output, ratio = against_python(project, row["text"])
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
                "ratio": ratio,
            }
            start = []
        while waiting := api.pending():
            api.decide(waiting[-1], "approve")


def while_down(product, project):
    product.run("down").check_returncode()
    for kept in range(1, WHILE_DOWN + 1):
        yield against_python(project, f"Why does test {kept} fail?")[1]
        # A process that the hook leaves behind keeps the prompt, and must not slow the next.
        wait_until(lambda n=kept: len([*product.data_dir.glob("unsent/*.json")]) == n, "the file")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--out", type=argparse.FileType("w"), required=True)
    parser.add_argument("--most", type=int, help="prompts of each repository")
    parser.add_argument("repositories", nargs="*")
    arguments = parser.parse_args()
    # Or the hook would be compiled anew for each prompt, as no installed one is.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    rows, results = histories(arguments.data), []
    untuned = sorted({row["source"] for row in rows} - {*TUNED_REPOSITORIES})
    with tempfile.TemporaryDirectory() as folder, running_product(folder) as product:
        for number, name in enumerate(arguments.repositories or untuned):
            project = Project(product, Path(folder, f"project{number}"))
            for each in replay(project, [r for r in rows if r["source"] == name][: arguments.most]):
                results.append(each)
                print(json.dumps(each), file=arguments.out, flush=True)
            # The next repository is another person's.
            for memory in project.api.memories():
                project.api.call("DELETE", f"/api/memories/{memory['id']}")
        down = list(while_down(product, project))
    totals = Counter()
    for each in results:
        totals.update({name: len(each[name]) for name in ("cards", "start", "added", "shown")})
    print(f"{len(results)} prompts in {len({each['conversation'] for each in results})} sessions")
    for name, total in totals.items():
        print(f"{name}: {total}, or {100 * total / len(results):.1f} for 100 prompts")
    print(f"The hook takes {median(each['ratio'] for each in results):.1f} times a bare Python.")
    print(f"With the service down, it takes {median(down):.1f} times.")


if __name__ == "__main__":
    main()
