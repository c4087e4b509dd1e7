"""Natural questions about one life: how many are answered, and how many rightly are not.

Run: python -m tests.benchmarks.questions [--split tuning] [--keep FOLDER] [--misses]
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

from tests.benchmarks.recall import approve_all
from tests.support.product import running_product

DATA = Path(__file__).parent / "recall_data"
TOP = 3


def lives(split):
    """Each life's name, its messages, and its questions with the words that answer them."""
    for file in sorted(DATA.glob(f"{split}_*.txt")):
        lines = [line for line in file.read_text("utf-8").splitlines() if line[0] != "#"]
        asked = [line[2:].split(" | ") for line in lines if line[0] == "?"]
        if asked:
            yield file.stem, [line for line in lines if line[0] != "?"], asked


def outcomes(api, asked):
    believed = api.texts()
    for question, *answers in asked:
        found = [hit["text"] for hit in api.get("/api/search", q=question, peek=True)["items"]]
        if not answers:
            yield "no answer, and nothing returned", not found, question, found
            continue
        answered = any(answer in text for answer in answers for text in found[:TOP])
        yield "answered in the top three", answered, question, found
        is_kept = any(answer in text for answer in answers for text in believed)
        yield "the answer became a memory", is_kept, question, []


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--split", choices=["held_out", "tuning"], default="held_out")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the ingested data here")
    parser.add_argument("--misses", action="store_true", help="print what went wrong")
    options = parser.parse_args()
    results = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        with running_product(folder, MEMWARDEN_RATE_LIMIT=0) as product:
            for name, messages, asked in lives(options.split):
                api = product.api(name)
                for message in [] if api.memories() else messages:
                    api.ingest(message)
                approve_all(api)
                for measure, is_right, *told in outcomes(api, asked):
                    results[measure].append(is_right)
                    if options.misses and not is_right:
                        print("missed:", measure, *told)
    for measure, each in results.items():
        print(f"{measure}: {sum(each)} of {len(each)}, {sum(each) / len(each):.0%}")


if __name__ == "__main__":
    main()
