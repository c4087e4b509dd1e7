"""The examples and the loss of the two models that label tokens: the screen and the tagger."""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

import torch
from torch import Tensor
from torch.nn import functional

from memwarden.language.backbone import Backbone, Weights
from memwarden.language.labels import (
    COLUMNS,
    TAGGER_OUTPUTS,
    Being,
    Boundary,
    Mention,
    SkipReason,
    Weight,
    Worth,
    position,
)
from memwarden.language.languages import Language, is_english, language_of
from memwarden.language.screen import screen_context
from memwarden.language.sentences import blank_machine_text, last_question, sentence_spans
from memwarden.language.subjects import role_in, without_clitic
from memwarden.language.tokens import Token, Vocabulary, Window
from memwarden.model.base import Span
from memwarden.model.claims import ClaimKind, Sensitivity, Setting
from training.encoder import Encoder
from training.real import read_training_rows
from training.rows import Mark, Message, read_beings, read_messages
from training.variation import FRAMES, joined, lone_claims, profiles, sloppy, spliced

UNLABELLED = -100
# Rows of these files were written to look like real messages, and are all in every epoch.
LIFELIKE = ("coding", "chat", "corrections", "language", "private", "shapes")
SHARE_OF_TIDY_ROWS = 0.35
SHARE_OF_EMPTY_REAL_ROWS = 0.45
SHARE_SPLICED = 0.35
REPEATS_OF_REAL_CLAIMS = 2
LOSS_WEIGHTS = {
    Boundary: 3.0,
    Mention: 1.0,
    Sensitivity: 1.0,
    Weight: 0.5,
    ClaimKind: 0.4,
    SkipReason: 0.3,
    Being: 0.2,
    Worth: 2.0,
}


@dataclass(frozen=True)
class Example:
    ids: list[int]
    boundaries: list[int]
    mentions: list[int]
    stretches: list[tuple[Span, StrEnum]]
    """Labels for the mean of a range of tokens."""


class Tagging:
    pooled = False

    def __init__(self, vocabulary: Vocabulary, *, screens: bool) -> None:
        """The screen learns from rows in every language, and the tagger from those in English."""
        self.vocabulary = vocabulary
        self.screens = screens
        self.beings = read_beings()
        self.written, self.real = (
            [row for row in rows if screens or is_in_english(row)]
            for rows in ([row for row in read_messages() if not row.held_out], read_training_rows())
        )

    def new_encoder(self, backbone: Backbone, weights: Weights) -> Encoder:
        head = torch.randn(TAGGER_OUTPUTS, backbone.width) * 0.01, torch.zeros(TAGGER_OUTPUTS)
        return Encoder(backbone, weights, head, pooled=self.pooled)

    def epoch(self, chance: random.Random) -> list[Example]:
        """A fresh draw of rows, varied anew, and some claims alone, as the classifier gets them."""
        written = [
            row
            for row in self.written
            if row.source.startswith(LIFELIKE) or chance.random() < SHARE_OF_TIDY_ROWS
        ]
        written += [row for row in written if row.source.startswith("language")]
        rows = [*self.mixed(written, chance), *profiles(self.written, chance)]
        rows += [row for row in self.real if row.marks] * REPEATS_OF_REAL_CLAIMS
        examples = [each for row in rows for each in self.whole(sloppy(row, chance), chance)]
        judged = (row for row in written if not self.screens or not is_english(row.text))
        claims = (claim for row in judged for claim in lone_claims(row, chance))
        return examples + [self.alone(*claim) for claim in claims]

    def mixed(self, written: list[Message], chance: random.Random) -> Iterator[Message]:
        """The written rows and the real ones that hold nothing, some of them run together."""
        empty = [row for row in self.real if not row.marks]
        hosts: dict[tuple[bool, Language], list[Message]] = defaultdict(list)
        for row in empty:
            if len(row.text) < 250:
                hosts[row.setting is Setting.CODING, language_of(row.text)].append(row)
        yield from chance.sample(empty, int(SHARE_OF_EMPTY_REAL_ROWS * len(empty)))
        tidy = []
        for row in written:
            fitting = hosts[row.source.startswith(("coding", "work")), language_of(row.text)]
            stands_alone = not (row.previous or row.skip in FRAMES or row.setting is Setting.PEOPLE)
            if fitting and stands_alone and len(row.text) < 250 and chance.random() < SHARE_SPLICED:
                yield spliced(row, chance.choice(fitting), chance)
            elif row.source.startswith(LIFELIKE):
                yield row
            else:
                tidy.append(row)
        yield from joined(tidy, chance)

    def whole(self, row: Message, chance: random.Random) -> Iterator[Example]:
        """The windows that hold a claim, and one of the others."""
        text, pasted = blank_machine_text(row.text)
        # Many messages come in alone, with nothing to tell where they were said.
        previous = row.previous if row.source != "real" or chance.random() < 0.25 else None
        setting = row.setting if chance.random() < 0.4 else Setting.UNKNOWN
        context = last_question(previous or "")
        if self.screens:
            context = screen_context(setting, previous, pasted=bool(pasted))
        windows = [window for window in self.vocabulary.windows(text, context) if window.tokens]
        drawn = chance.choice([*windows[:1], *windows]) if windows else None
        for window in windows:
            marks = [mark for mark in row.marks if covered(window.tokens, mark.span)]
            if marks or window is drawn:
                yield self.example(text, window, marks, row.skip)

    def example(
        self, text: str, window: Window, marks: list[Mark], skip: SkipReason | None
    ) -> Example:
        def rows(span: Span | None) -> list[int]:
            return [window.offset + row for row in covered(window.tokens, span or (0, 0))]

        boundaries, mentions = [UNLABELLED] * len(window.ids), [UNLABELLED] * len(window.ids)
        stretches: list[tuple[list[int], StrEnum | None]] = [(rows((0, len(text))), skip)]
        for row in rows((0, len(text))):
            boundaries[row] = position(Boundary.OUTSIDE)
        for mark in marks:
            inside, subject = rows(mark.span), rows(mark.subject)
            for row in inside:
                boundaries[row] = position(Boundary.INSIDE if row > inside[0] else Boundary.BEGIN)
                mentions[row] = position(Mention.SUBJECT if row in subject else Mention.OTHER)
            stretches += [(inside, label) for label in (mark.sensitivity, mark.weight, mark.kind)]
            if mark.subject:
                stretches.append((subject, self.being(text[slice(*mark.subject)])))
        for start, end in sentence_spans(text):
            holds = any(mark.span[0] < end and start < mark.span[1] for mark in marks)
            stretches.append((rows((start, end)), Worth.SOMETHING if holds else Worth.NOTHING))
        labelled = [((own[0], own[-1] + 1), label) for own, label in stretches if own and label]
        return Example(window.ids, boundaries, mentions, labelled)

    def being(self, subject: str) -> Being | None:
        words = without_clitic(subject).lower().split() or [""]
        if any(map(role_in, words)) and "'s " not in subject:
            return Being.PERSON
        if words[0] in ("the", "my", "our") and len(words) > 1 and words[1] != "user":
            return Being.THING
        return self.beings.get(words[0].rstrip("."))

    def alone(self, text: str, mark: Mark) -> Example:
        ids = next(self.vocabulary.windows(text)).ids
        labels = (mark.sensitivity, mark.weight, mark.kind)
        nothing = [UNLABELLED] * len(ids)
        return Example(ids, nothing, nothing, [((1, len(ids) - 1), label) for label in labels])

    def loss(self, logits: Tensor, batch: list[Example]) -> Tensor:
        total = torch.zeros(())
        for head, rows in (
            (Boundary, [example.boundaries for example in batch]),
            (Mention, [example.mentions for example in batch]),
        ):
            targets = torch.tensor(
                [row + [UNLABELLED] * (logits.shape[1] - len(row)) for row in rows]
            )
            each = functional.cross_entropy(
                logits[..., COLUMNS[head]].mT, targets, reduction="none"
            )
            # Between a mean for each token and one for each row, so that short rows count.
            counted = (targets != UNLABELLED).sum(dim=1).clamp(min=1)
            total = total + LOSS_WEIGHTS[head] * (each.sum(dim=1) / (counted * 10).sqrt()).sum()
        for head in (Sensitivity, Weight, ClaimKind, SkipReason, Being, Worth):
            labelled = [
                (logits[row, start:end, COLUMNS[head]].mean(dim=0), position(label))
                for row, example in enumerate(batch)
                for (start, end), label in example.stretches
                if isinstance(label, head)
            ]
            if labelled:
                means, wanted = zip(*labelled, strict=True)
                total = total + LOSS_WEIGHTS[head] * functional.cross_entropy(
                    torch.stack(means), torch.tensor(wanted), reduction="sum", label_smoothing=0.02
                )
        return total


def is_in_english(row: Message) -> bool:
    return not row.source.startswith("language") and is_english(row.text[:400])


def covered(tokens: list[Token], span: Span) -> list[int]:
    start, end = span
    return [
        index
        for index, token in enumerate(tokens)
        if token.start < end and (token.end > start or token.start == start)
    ]
