"""The pair judge's examples and its loss."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import torch
from torch import Tensor

from memwarden.language import layout
from memwarden.language.backbone import Backbone, Weights
from memwarden.language.embedder import OnnxEmbedder
from memwarden.language.labels import PairLabel, Weight, position
from memwarden.language.languages import is_english
from memwarden.language.tokens import Vocabulary
from memwarden.language.voice import OWNER, in_third_person
from training.encoder import Encoder
from training.real import Split, labelled, note_lines, notes
from training.rows import Pair, read_lives, read_messages, read_pairs, read_parallel

CONFLICTS = (PairLabel.CONTRADICTION, PairLabel.UPDATE)
SMOOTHING = 0.01
# For each label, the row of the published head: contradiction twice, entailment and neutral.
PUBLISHED_ROWS = {layout.ENGLISH: [0, 0, 1, 2], layout.LARGE: [2, 2, 0, 1]}
UNRELATED_ROWS, UNRELATED_BELOW = 600, 0.2
CROSSED_ROWS = 800


@dataclass(frozen=True)
class Example:
    ids: list[int]
    accepted: tuple[PairLabel, ...]


class Comparing:
    pooled = True

    def __init__(self, vocabulary: Vocabulary, embedder: OnnxEmbedder, *, english: bool) -> None:
        """The judge for other languages learns from the English rows too, which are far more."""
        self.vocabulary = vocabulary
        rows = [pair for pair in read_pairs() if not pair.held_out]
        self.written = [pair for pair in rows if not pair.source.startswith("language")]
        self.foreign = [] if english else [p for p in rows if p.source.startswith("language")]
        self.parallel = [] if english else read_parallel()
        self.claims = [
            text
            for row in read_messages()
            for mark in row.marks
            if not row.held_out and len((text := row.text[slice(*mark.span)]).split()) > 3
            if is_english(text)
        ]
        self.embedder = embedder
        self.from_lives = [
            pair
            for name, life in read_lives().items()
            if not name.startswith("held_out")
            for pair in nearest_pairs(life, embedder, count=4)
        ]
        self.from_messages = message_pairs(embedder)
        self.from_real = real_pairs(embedder)

    def new_encoder(self, backbone: Backbone, weights: Weights) -> Encoder:
        weight, bias = (
            torch.tensor(weights[f"classifier.{part}"][PUBLISHED_ROWS[backbone.name]])
            for part in ("weight", "bias")
        )
        return Encoder(backbone, weights, (weight, bias), pooled=self.pooled)

    def epoch(self, chance: random.Random) -> list[Example]:
        """Every written pair once, in either order, and a fresh draw of the mined ones."""
        pools = (self.from_lives, 0.25), (self.from_messages, 0.1), (self.from_real, 0.12)
        mined = [
            pair
            for pool, share in pools
            for pair in chance.sample(pool, min(len(pool), int(share * len(self.written))))
        ]
        repeats = [
            Pair(PairLabel.DUPLICATE, pair.second, pair.second)
            for pair in chance.sample(self.written, len(self.written) // 80)
        ]
        rows = [*self.written, *mined, *repeats, *self.unrelated(chance)]
        if self.foreign:
            rows = [*chance.sample(rows, len(rows) // 2), *self.foreign * 2, *self.crossed(chance)]
        return [self.example(pair, chance) for pair in rows]

    def unrelated(self, chance: random.Random) -> Iterator[Pair]:
        """Words such as "now" and "tomorrow" make no update of what is about something else."""
        changes = [pair.second for pair in self.written if pair.label is PairLabel.UPDATE]
        for _ in range(UNRELATED_ROWS):
            first = chance.choice(self.claims)
            second = chance.choice(chance.choice([changes, self.claims]))
            if self.embedder.embed(first) @ self.embedder.embed(second) < UNRELATED_BELOW:
                yield Pair(PairLabel.COMPATIBLE, first, second)

    def crossed(self, chance: random.Random) -> Iterator[Pair]:
        """Pairs whose sides are each in any of the ten languages."""
        for _ in range(CROSSED_ROWS):
            fact, other = chance.sample(self.parallel, 2)
            label, seconds = chance.choices(
                [
                    (PairLabel.UPDATE, fact.update),
                    (PairLabel.DUPLICATE, fact.known),
                    (PairLabel.COMPATIBLE, other.known + other.update),
                ],
                weights=[3, 1, 3],
            )[0]
            yield Pair(label, chance.choice(fact.known), chance.choice(seconds))

    def example(self, pair: Pair, chance: random.Random) -> Example:
        first, second, accepted = pair.first, pair.second, (pair.label,)
        if chance.random() < (0.2 if pair.label is PairLabel.UPDATE else 0.45):
            first, second = second, first
            accepted = CONFLICTS if pair.label is PairLabel.UPDATE else accepted
        if chance.random() < 0.12 and is_english(first) and is_english(second):
            name = chance.choice([OWNER, OWNER, "Noor", "Daniel"])
            first, second = in_third_person(first, name), in_third_person(second, name)
        ids = self.vocabulary.pair(retyped(first, chance), retyped(second, chance))
        return Example(ids, accepted)

    def loss(self, logits: Tensor, batch: list[Example]) -> Tensor:
        """Telling a conflict from none matters more than telling which kind it is."""
        log_shares = torch.log_softmax(logits[:, 0], dim=-1)

        def missed(label_sets: list[tuple[PairLabel, ...]]) -> Tensor:
            allowed = torch.full_like(log_shares, -torch.inf)
            for row, labels in enumerate(label_sets):
                allowed[row, [position(label) for label in labels]] = 0
            return -torch.logsumexp(log_shares + allowed, dim=-1).sum()

        exact = [example.accepted for example in batch]
        coarse = [CONFLICTS if labels[0] in CONFLICTS else labels for labels in exact]
        return (
            0.4 * missed(exact) + 0.6 * missed(coarse) - SMOOTHING * log_shares.mean(dim=-1).sum()
        )


def retyped(text: str, chance: random.Random) -> str:
    if chance.random() < 0.12:
        return text.lower().replace("'", "").rstrip(".")
    return text[0].upper() + text[1:].rstrip(".")


def nearest_pairs(statements: list[str], embedder: OnnxEmbedder, count: int) -> list[Pair]:
    vectors = np.array([embedder.embed(statement) for statement in statements])
    nearest = np.argsort(-vectors @ vectors.T, axis=1)[:, 1 : count + 1]
    indices = {
        (min(own, other), max(own, other)) for own, row in enumerate(nearest) for other in row
    }
    return [Pair(PairLabel.COMPATIBLE, statements[a], statements[b]) for a, b in sorted(indices)]


def message_pairs(embedder: OnnxEmbedder) -> list[Pair]:
    """Claims of one message hold together, and so do separate episodes, however alike."""
    pairs, episodes = [], set()
    for row in (row for row in read_messages() if is_english(row.text)):
        whole = [(row.text[slice(*mark.span)], mark) for mark in row.marks if mark.subject]
        pairs += [Pair(PairLabel.COMPATIBLE, a, b) for (a, _), (b, _) in combinations(whole, 2)]
        episodes |= {
            text
            for text, mark in whole
            if mark.weight is Weight.PASSING and row.source.startswith(("talk", "advice"))
        }
    return pairs + nearest_pairs(sorted(episodes), embedder, count=2)


def real_pairs(embedder: OnnxEmbedder) -> list[Pair]:
    """The lines of one project's notes hold together, and so do a person's standing rules."""
    rules = [
        row.text[slice(*mark.span)] for row in labelled("coding", Split.TRAIN) for mark in row.marks
    ]
    documents = [note_lines(path.read_text(encoding="utf-8")) for path in notes(Split.TRAIN)]
    readable = (
        sorted({each for each in lines if 2 < len(each.split()) < 30 and is_english(each)})
        for lines in (rules, *documents)
    )
    pairs = (pair for lines in readable for pair in nearest_pairs(lines, embedder, count=4))
    return [
        pair for pair in pairs if pair.first not in pair.second and pair.second not in pair.first
    ]
