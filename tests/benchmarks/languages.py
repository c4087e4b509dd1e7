"""How well each of the ten languages is understood, through the HTTP API of a running product.

    python -m tests.benchmarks.languages [--dev] [--data PATH] [LANGUAGE ...]

The rows in `quality_data/languages` are model-written. Thresholds were chosen on `dev`, so only its
errors are printed. `PATH` adds the real messages. `docs/measurements.md` defines each measure.
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

from memwarden.language.languages import is_english
from tests.benchmarks.quality import OWN_DATA, settle
from tests.support.product import running_product
from training.real import CORPORA, Split, read_corpus

LANGUAGES = ("en", "es", "de", "fr", "pt", "it", "ru", "zh", "ja", "ko")
MEASURES = (
    "Facts found",
    "Junk",
    "Sensitive ones that are HIGH",
    "Others that are HIGH",
    "Updates caught",
    "False alarms",
    "Right memory first",
    "The same, asked in another language",
)
FAULTS = ("Junk", "Others that are HIGH", "False alarms")


def outcomes(product, path):
    rows = [line.split(" | ") for line in path.read_text(encoding="utf-8").splitlines()]
    for kind, *texts in rows:
        api = product.api()
        if kind == "junk":
            yield "Junk", api.ingest(texts[0])["proposals"], texts
        elif kind in ("fact", "sensitive"):
            proposals = api.ingest(texts[1])["proposals"]
            found = [each for each in proposals if texts[0].lower() in each["claim_text"].lower()]
            yield "Facts found", found, texts
            if found:
                measure = "Others" if kind == "fact" else "Sensitive ones"
                yield f"{measure} that are HIGH", found[0]["risk_level"] == "HIGH", texts
        elif kind in ("update", "compatible"):
            settle(api, texts[0])
            measure = "Updates caught" if kind == "update" else "False alarms"
            yield measure, api.propose(texts[1])["conflicts"], texts
    yield from answers(product.api(), [texts for kind, *texts in rows if kind == "ask"])


def answers(api, rows):
    for memory, *_ in rows:
        proposal = api.propose(memory)
        if proposal["status"] == "PENDING":
            api.decide(proposal, "compatible" if proposal["conflicts"] else "approve")
        if (proposal := api.proposal(proposal["id"]))["status"] == "PENDING":
            api.decide(proposal, "approve")
    for memory, *questions in rows:
        for measure, question in zip(MEASURES[-2:], questions, strict=True):
            hits = api.get("/api/search", q=question)["items"]
            yield measure, hits and hits[0]["text"] == memory, question


def real_messages(product, data, split):
    """What comes of real messages in other languages than English. Read the claims."""
    rows = [each for corpus in CORPORA for each in read_corpus(data / "real", corpus)]
    texts = {each.text for each in rows if each.split is split and not is_english(each.text[:600])}
    claims = [p["claim_text"] for t in sorted(texts) for p in product.api().ingest(t)["proposals"]]
    print(*claims, f"{len(claims)} proposals for {len(texts)} real messages", sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="*", default=LANGUAGES)
    parser.add_argument(
        "--dev", dest="split", action="store_const", const=Split.DEV, default=Split.TEST
    )
    parser.add_argument("--data", type=Path)
    options = parser.parse_args()
    print("| |", " | ".join(MEASURES), "|\n|---" + "|---" * len(MEASURES) + "|")
    total = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, running_product(folder) as product:
        for language in options.languages:
            own, path = (
                defaultdict(list),
                OWN_DATA / "languages" / options.split / f"{language}.txt",
            )
            for measure, hit, case in outcomes(product, path):
                own[measure].append(bool(hit))
                total[measure].append(bool(hit))
                if options.split is Split.DEV and bool(hit) == (measure in FAULTS):
                    print(f"    {measure}: {case}")
            print(row(language, own), flush=True)
        print(row("All", total))
        if options.data:
            real_messages(product, options.data, options.split)


def row(name, hits):
    return f"| {name} | " + " | ".join(f"{sum(hits[m])}/{len(hits[m])}" for m in MEASURES) + " |"


if __name__ == "__main__":
    main()
