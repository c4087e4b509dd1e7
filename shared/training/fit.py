"""Trains one adapter and writes it where the package finds it. See `train.sh`."""

import argparse
import json
import random
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from safetensors.torch import save as serialize

from memwarden.language import layout
from memwarden.language.backbone import BACKBONES
from training.bridge import Bridging
from training.encoder import PADDING, Encoder
from training.messages import Tagging
from training.pairs import Comparing
from training.pretrained import open_embedder, open_vocabulary, open_weights

BATCH_TOKENS = 480
LEARNING_RATE = 2e-3
WARM_UP = 0.06
PROBES = 4
PROBED = 40

Task = Tagging | Comparing | Bridging


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adapter", choices=BACKBONES)
    parser.add_argument("--epochs", type=int, required=True)
    parser.add_argument("--rate", type=float, default=LEARNING_RATE)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--resume", type=Path, help="an adapter to continue from")
    parser.add_argument("--bfloat16", action="store_true", help="where the processor has it")
    parser.add_argument("--out", type=Path, default=layout.ADAPTERS)
    options = parser.parse_args()

    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(options.seed)
    backbone = BACKBONES[options.adapter]
    vocabulary = open_vocabulary(backbone)
    task: Task
    if options.adapter in (layout.PAIRS, layout.FOREIGN_PAIRS):
        task = Comparing(vocabulary, open_embedder(), english=options.adapter == layout.PAIRS)
    elif options.adapter == layout.BRIDGE:
        task = Bridging(vocabulary, open_embedder())
    else:
        task = Tagging(vocabulary, screens=options.adapter == layout.SCREEN)
    encoder = task.new_encoder(backbone, open_weights(backbone))
    if options.bfloat16:
        encoder.use_bfloat16()
    if options.resume:
        for name, tensor in load_file(options.resume).items():
            encoder.adapter[name].data = tensor.float()
    chance = random.Random(options.seed)
    options.out.mkdir(parents=True, exist_ok=True)
    for examples in fit(encoder, task, options.epochs, options.rate, chance):
        save(encoder, examples, options.out / f"{options.adapter}.safetensors", chance)


def fit(
    encoder: Encoder, task: Task, epochs: int, rate: float, chance: random.Random
) -> Iterator[list[Any]]:
    """Train, and pause after each epoch with its examples."""
    parameters = list(encoder.adapter.values())
    optimizer = torch.optim.AdamW(parameters, betas=(0.9, 0.98), weight_decay=0.02, fused=True)
    for epoch in range(epochs):
        encoder.training = True
        started, total, examples = time.monotonic(), 0.0, task.epoch(chance)
        steps = list(batches(examples, chance))
        chance.shuffle(steps)
        for step, batch in enumerate(steps):
            progress = (epoch + (step + 0.5) / len(steps)) / epochs
            optimizer.param_groups[0]["lr"] = rate * min(progress / WARM_UP, 1 - progress)
            loss = task.loss(encoder(padded(batch)), batch)
            optimizer.zero_grad()
            (loss * len(steps) / len(examples)).backward()
            torch.nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True)
            optimizer.step()
            total += loss.item()
        seconds = time.monotonic() - started
        print(f"epoch {epoch + 1}: loss {total / len(examples):.3f} in {seconds:.0f} s", flush=True)
        encoder.training = False
        yield examples


def batches(examples: list[Any], chance: random.Random) -> Iterator[list[Any]]:
    """Examples of about the same length, so that little of the work is padding."""
    batch: list[Any] = []
    for example in sorted(examples, key=lambda each: len(each.ids) + 2 * chance.random()):
        batch.append(example)
        if len(batch) * len(example.ids) >= BATCH_TOKENS:
            yield batch
            batch = []
    if batch:
        yield batch


def padded(batch: list[Any]) -> torch.Tensor:
    length = max(len(example.ids) for example in batch)
    return torch.tensor([each.ids + [PADDING] * (length - len(each.ids)) for each in batch])


def save(encoder: Encoder, examples: list[Any], path: Path, chance: random.Random) -> None:
    """Store a few answers with the weights, for conversion to check its graph against."""
    short = [example.ids for example in examples if 12 <= len(example.ids) <= 20]
    with torch.no_grad():
        probes = [
            {
                "ids": ids,
                "logits": encoder(torch.tensor([ids]))[0, :, :PROBED]
                .double()
                .round(decimals=2)
                .tolist(),
            }
            for ids in chance.sample(short, PROBES)
        ]
    weights = {name: tensor.detach().half() for name, tensor in encoder.adapter.items()}
    notes = json.dumps({"pooled": encoder.pooled, "probes": probes})
    path.write_bytes(serialize(weights, {"notes": notes}))


if __name__ == "__main__":
    main()
