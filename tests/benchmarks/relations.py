"""Precision and recall of the relations that the graph reads from messages.

Run: python -m tests.benchmarks.relations [--split tuning] [--misses]

An edge is right if its relation, its direction and both whole names are. `mentioned_with` states
nothing, and is not counted.
"""

import argparse
import re
import tempfile
from pathlib import Path

from memwarden.ledger.graph.schema import MENTIONED, built_in
from tests.benchmarks.recall import approve_all
from tests.support.product import running_product

DATA = Path(__file__).parent / "recall_data"


def key(source, relation, target):
    ends = [source.casefold(), target.casefold()]
    return relation, *(sorted(ends) if built_in().relations[relation].symmetric else ends)


def labelled(split):
    relation = re.compile(f" ({'|'.join(built_in().relations)}) ")
    for line in (DATA / f"{split}_relations.txt").read_text("utf-8").splitlines():
        if line[0] != "#":
            message, _, edges = line.partition(" =>")
            yield message, {key(*relation.split(e.strip())) for e in edges.split(";") if e}


def drawn(api, message):
    api.ingest(message)
    approve_all(api)
    graph = api.get("/api/graph/neighbours")
    names = {node["id"]: node["name"] for node in graph["nodes"]}
    edges = (edge for edge in graph["edges"] if edge["relation"] != MENTIONED)
    return {key(names[e["source"]], e["relation"], names[e["target"]]) for e in edges}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--split", choices=["held_out", "tuning"], default="held_out")
    parser.add_argument("--misses", action="store_true", help="print what went wrong")
    options = parser.parse_args()
    right = found = stated = 0
    with (
        tempfile.TemporaryDirectory() as folder,
        running_product(folder, MEMWARDEN_RATE_LIMIT=0) as product,
    ):
        for message, expected in labelled(options.split):
            edges = drawn(api := product.api(), message)
            right += len(edges & expected)
            found += len(edges)
            stated += len(expected)
            if options.misses and edges != expected:
                print(
                    api.texts() or message, "wrong:", edges - expected, "lacks:", expected - edges
                )
    print(f"precision {right} of {found}, {right / found:.0%}")
    print(f"recall {right} of {stated}, {right / stated:.0%}")


if __name__ == "__main__":
    main()
