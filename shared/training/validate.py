"""Runs the shipped extractor and judge on the held-out rows, and prints their errors.

Run as `PYTHONPATH=shared .venv/bin/python -m training.validate [PART ...] [OPTION ...]`.
The part `notes` needs `REAL_TEXT`, and runs only when it is named.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from memwarden.language.bridge import BridgedEmbedder
from memwarden.language.classifier import LocalClassifier
from memwarden.language.extractor import LocalExtractor
from memwarden.language.labels import PairLabel, Weight
from memwarden.language.protocols import Embedder
from memwarden.language.sameness import plain_words
from memwarden.language.store import fetch_models
from memwarden.model.base import Span
from memwarden.model.claims import Claim, Relation, Sensitivity, Statement, Turn
from memwarden.runtime.settings import DEFAULT_EMBEDDING_MODEL, load_settings
from training.real import Split, note_lines, notes
from training.rows import Mark, Message, Pair, read_lives, read_messages, read_pairs

Outcome = tuple[str, bool, str]
"""A measure, whether this case counts towards it, and the case."""

GOOD = {"claims found", "gate recall", "weight right", "caught", "kind right", "merged"}
NEIGHBOURS = 48
CLOSEST_IN_NOTES = 500


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["messages", "pairs", "lives"])
    parser.add_argument("--errors", action="store_true")
    parser.add_argument("--foreign", action="store_true", help="the rows in other languages")
    options = parser.parse_args()

    cache = load_settings().cache_dir
    fetch_models(cache, DEFAULT_EMBEDDING_MODEL)
    classifier, embedder = LocalClassifier.load(cache), BridgedEmbedder(cache)
    messages, pairs = (
        [row for row in rows if row.held_out and is_foreign(row) == options.foreign]
        for rows in (read_messages(), read_pairs())
    )
    parts = {
        "messages": message_outcomes(LocalExtractor.load(cache), classifier, messages),
        "pairs": pair_outcomes(classifier, embedder, pairs),
        "lives": life_outcomes(classifier, embedder),
        "notes": note_outcomes(classifier, embedder),
    }
    measures: dict[str, list[tuple[bool, str]]] = defaultdict(list)
    for part in options.parts:
        for measure, counts, case in parts[part]:
            measures[measure].append((counts, case))
    for measure, cases in sorted(measures.items()):
        hits = sum(counts for counts, _ in cases)
        print(f"{measure}: {hits / len(cases):.1%} ({hits} of {len(cases)})")
        for counts, case in cases:
            if options.errors and counts != (measure in GOOD):
                print(f"    {case}")


def is_foreign(row: Message | Pair) -> bool:
    return row.source.startswith("language")


def message_outcomes(
    extractor: LocalExtractor, classifier: LocalClassifier, rows: list[Message]
) -> Iterator[Outcome]:
    for row in rows:
        earlier = [Turn(content=row.previous, role="assistant")] if row.previous else []
        claims = extractor.extract(Turn(content=row.text, setting=row.setting), earlier).claims
        case = f"{row.text!r} -> {[claim.text for claim in claims]}"
        if not row.marks:
            yield "junk", bool(claims), case
            continue
        unmatched = list(claims)
        for mark in row.marks:
            claim = next((each for each in unmatched if covers(each.span, mark.span)), None)
            yield "claims found", claim is not None, f"<{row.text[slice(*mark.span)]}> {case}"
            if claim:
                unmatched.remove(claim)
                yield from trait_outcomes(claim, mark, classifier)
        yield "leaks", any(is_stray(claim, row) for claim in unmatched), case


def trait_outcomes(claim: Claim, mark: Mark, classifier: LocalClassifier) -> Iterator[Outcome]:
    gated = {claim.sensitivity, classifier.assess(claim.text).sensitivity} != {Sensitivity.NONE}
    yield "false gate" if mark.sensitivity is Sensitivity.NONE else "gate recall", gated, claim.text
    lasting = (claim.confidence or 0) >= 0.6
    yield "weight right", lasting == (mark.weight is Weight.LASTING), f"{mark.weight}: {claim.text}"


def overlap(one: Span, other: Span) -> int:
    return max(min(one[1], other[1]) - max(one[0], other[0]), 0)


def covers(found: Span, wanted: Span) -> bool:
    return overlap(found, wanted) >= 0.8 * (wanted[1] - wanted[0])


def is_stray(claim: Claim, row: Message) -> bool:
    return not any(overlap(claim.span, mark.span) for mark in row.marks)


def pair_outcomes(
    classifier: LocalClassifier, embedder: Embedder, pairs: list[Pair]
) -> Iterator[Outcome]:
    for pair in pairs:
        found = relations(classifier, embedder, pair.second, [pair.first]).get(pair.first)
        case = f"{pair.label} | {pair.first} | {pair.second} -> {found}"
        merged, conflicts = found is Relation.DUPLICATE, bool(found and found.is_conflict)
        yield "merged" if pair.label is PairLabel.DUPLICATE else "wrongly merged", merged, case
        if pair.label is PairLabel.COMPATIBLE:
            yield "false alarms", conflicts, case
        elif pair.label is not PairLabel.DUPLICATE:
            yield "caught", conflicts, case
            if conflicts:
                yield "kind right", str(found) == pair.label, case


def life_outcomes(classifier: LocalClassifier, embedder: Embedder) -> Iterator[Outcome]:
    for life in (life for name, life in read_lives().items() if name.startswith("held_out")):
        for index, text in enumerate(life):
            found = relations(classifier, embedder, text, life[:index])
            yield "alarms in a life", bool(found), f"{text} -> {found}"


def relations(
    classifier: LocalClassifier, embedder: Embedder, text: str, known: list[str]
) -> dict[str, Relation]:
    vector = embedder.embed(text)
    earlier = [
        Statement(id=each, text=each, similarity=float(embedder.embed(each) @ vector))
        for each in known
    ]
    nearest = sorted(earlier, key=lambda each: -each.similarity)[:NEIGHBOURS]
    return {
        each.id: each.relation for each in classifier.compare(Statement(id="", text=text), nearest)
    }


def note_outcomes(classifier: LocalClassifier, embedder: Embedder) -> Iterator[Outcome]:
    """The closest lines of each real note that differ in their words. Read any that merge."""
    pairs = []
    for path in [*notes(Split.TRAIN), *notes(Split.TEST)]:
        found = note_lines(path.read_text(encoding="utf-8"))
        lines = {" ".join(plain_words(line)): line for line in found if len(line.split()) > 2}
        vectors = {words: embedder.embed(line) for words, line in lines.items()}
        pairs += [
            (float(vectors[a] @ vectors[b]), lines[a], lines[b])
            for a, b in combinations(lines, 2)
            if a not in b and b not in a
        ]
    for similarity, first, second in sorted(pairs, reverse=True)[:CLOSEST_IN_NOTES]:
        earlier = Statement(id="a", text=first, similarity=similarity)
        findings = classifier.compare(Statement(id="b", text=second), [earlier])
        merged = any(each.relation is Relation.DUPLICATE for each in findings)
        yield "lines of notes merged", merged, f"{first} | {second}"


if __name__ == "__main__":
    main()
