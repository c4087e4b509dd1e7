"""Teaches the multilingual encoder to give the vector that the English embedder would."""

import random
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from memwarden.language.backbone import Backbone, Floats, Weights
from memwarden.language.embedder import OnnxEmbedder
from memwarden.language.languages import is_english
from memwarden.language.sentences import sentence_spans
from memwarden.language.tokens import Vocabulary
from training.encoder import Encoder
from training.real import read_training_rows
from training.rows import read_messages, read_pairs, read_topics, read_translations

ENGLISH_ROWS = 8000
RIDGE = 0.02


@dataclass(frozen=True)
class Example:
    ids: list[int]
    vector: Floats


class Bridging:
    """The encoder already puts translations together, so English rows teach it every language."""

    pooled = False

    def __init__(self, vocabulary: Vocabulary, embedder: OnnxEmbedder) -> None:
        texts = {text for pair in read_pairs() for text in (pair.first, pair.second)}
        texts |= {phrase for phrase, _ in read_topics()}
        for row in (*read_messages(), *read_training_rows()):
            spans = sentence_spans(row.text)[:2] if not row.held_out else []
            texts |= {row.text[start:end] for start, end in spans if 8 < end - start < 110}
        english = sorted(filter(is_english, texts))
        self.english = [Example(vocabulary.alone(text), embedder.embed(text)) for text in english]
        self.translated = [
            Example(vocabulary.alone(text), embedder.embed(row[0]))
            for row in read_translations()
            for text in row
        ]

    def new_encoder(self, backbone: Backbone, weights: Weights) -> Encoder:
        """Its head starts as the best linear map from the one model's vectors to the other's."""
        head = torch.eye(backbone.width), torch.zeros(backbone.width)
        encoder = Encoder(backbone, weights, head, pooled=self.pooled)
        rows = sorted(self.epoch(random.Random(0)), key=lambda each: len(each.ids))
        with torch.no_grad():
            own = torch.cat(
                [
                    encoder(torch.tensor([each.ids for each in rows if len(each.ids) == n])).mean(1)
                    for n in sorted({len(each.ids) for each in rows})
                ]
            )
        wanted = torch.tensor(np.array([each.vector for each in rows]))
        own = own - (centre := own.mean(dim=0))
        spread = own.T @ own
        damped = spread + RIDGE * spread.diag().mean() * torch.eye(backbone.width)
        matrix = torch.linalg.solve(damped, own.T @ wanted).T
        # At this scale the head learns at the same pace as the other weights.
        scale = float(1 / matrix.norm(dim=1).mean())
        encoder.adapter["head.weight"].data = scale * matrix.contiguous()
        encoder.adapter["head.bias"].data = scale * (wanted.mean(dim=0) - matrix @ centre)
        return encoder

    def epoch(self, chance: random.Random) -> list[Example]:
        return chance.sample(self.english, ENGLISH_ROWS) + self.translated * 2

    def loss(self, logits: Tensor, batch: list[Example]) -> Tensor:
        means = [logits[row, : len(each.ids)].mean(dim=0) for row, each in enumerate(batch)]
        wanted = torch.tensor(np.array([each.vector for each in batch]))
        return (1 - functional.cosine_similarity(torch.stack(means), wanted)).sum()
