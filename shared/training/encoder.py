"""The encoder in torch, frozen, with trainable low-rank updates. It mirrors `language/graph.py`."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from memwarden.language.backbone import LAYERS, MAX_TOKENS, Backbone, Weights

RANK = 12
FIRST_ADAPTED_LAYER = 2
ADAPTED_PARTS = ("query", "key", "value", "mix", "expand", "contract")
DROPOUT = 0.1
PADDING = -1


class Encoder:
    def __init__(
        self, backbone: Backbone, weights: Weights, head: tuple[Tensor, Tensor], *, pooled: bool
    ) -> None:
        self.backbone = backbone
        self.frozen = {name: torch.from_numpy(array) for name, array in weights.items()}
        self.pooled = pooled
        self.training = self.bfloat16 = False
        self.adapter = {"head.weight": nn.Parameter(head[0]), "head.bias": nn.Parameter(head[1])}
        for layer in range(FIRST_ADAPTED_LAYER, LAYERS):
            for part in ADAPTED_PARTS:
                name = f"layer.{layer}.{part}"
                outputs, inputs = self.frozen[f"{name}.weight"].shape
                down = torch.randn(RANK, inputs) / math.sqrt(inputs)
                self.adapter[f"{name}.down"] = nn.Parameter(down)
                self.adapter[f"{name}.up"] = nn.Parameter(torch.zeros(outputs, RANK))

    def use_bfloat16(self) -> None:
        """Multiplies three times as fast, on a processor that has the instructions."""
        self.bfloat16 = True
        for name, tensor in self.frozen.items():
            if name.startswith("layer.") and "_norm" not in name:
                self.frozen[name] = tensor.bfloat16()

    def __call__(self, ids: Tensor) -> Tensor:
        """Logits for each token, or if pooled for the first."""
        with torch.autocast("cpu", enabled=self.bfloat16):
            state = self.encode(ids).float()
        return functional.linear(state, self.adapter["head.weight"], self.adapter["head.bias"])

    def encode(self, ids: Tensor) -> Tensor:
        padding = (ids == PADDING)[:, None, None, :] * -1e9
        state = self.frozen["words.weight"][ids]
        if not self.backbone.relative_positions:
            state = state + self.frozen["places"][: ids.shape[1]]
        state = self.dropout(self.norm(state, "words_norm"))
        for index in range(LAYERS):
            layer = f"layer.{index}"
            attended = self.attend(state, padding, layer)
            if self.pooled and index == LAYERS - 1:
                state, attended = state[:, :1], attended[:, :1]
            state = self.feed_forward(state, attended, layer)
        return functional.gelu(self.linear(state, "pooler")) if self.pooled else state

    def attend(self, state: Tensor, padding: Tensor, layer: str) -> Tensor:
        batch, length, _ = state.shape
        query, key, value = (
            self.linear(state, f"{layer}.{part}")
            .view(batch, length, self.backbone.attention_heads, self.backbone.head_width)
            .transpose(1, 2)
            .contiguous()
            for part in ("query", "key", "value")
        )
        scores = query @ key.mT
        if self.backbone.relative_positions:
            distance = torch.arange(length)[:, None] - torch.arange(length)
            scores = scores + self.position_scores(query, f"{layer}.key", length + distance)
            scores = scores + self.position_scores(key, f"{layer}.query", length - distance).mT
        shares = torch.softmax(scores * self.backbone.attention_scale + padding, dim=-1)
        return (shares @ value).transpose(1, 2).reshape(batch, length, -1)

    def position_scores(self, content: Tensor, part: str, index: Tensor) -> Tensor:
        batch, heads, length, _ = content.shape
        table = self.frozen[f"{part}.positions"][..., MAX_TOKENS - length : MAX_TOKENS + length]
        scores = torch.einsum("bhtw,hwd->bhtd", content, table)
        return scores.gather(3, index.expand(batch, heads, length, length))

    def feed_forward(self, state: Tensor, attended: Tensor, layer: str) -> Tensor:
        state = self.norm(self.linear(attended, f"{layer}.mix") + state, f"{layer}.mix_norm")
        wide = functional.gelu(self.linear(state, f"{layer}.expand"))
        narrow = self.dropout(self.linear(wide, f"{layer}.contract"))
        return self.norm(narrow + state, f"{layer}.contract_norm")

    def linear(self, state: Tensor, part: str) -> Tensor:
        rows = state.reshape(-1, state.shape[-1])
        output = functional.linear(rows, self.frozen[f"{part}.weight"], self.frozen[f"{part}.bias"])
        if f"{part}.up" in self.adapter:
            narrow = rows @ self.adapter[f"{part}.down"].T
            output = torch.addmm(output, narrow, self.adapter[f"{part}.up"].T)
        return output.view(*state.shape[:-1], -1)

    def norm(self, state: Tensor, part: str) -> Tensor:
        gain, bias = self.frozen[f"{part}.weight"], self.frozen[f"{part}.bias"]
        return functional.layer_norm(state, gain.shape, gain, bias, self.backbone.norm_epsilon)

    def dropout(self, state: Tensor) -> Tensor:
        return functional.dropout(state, DROPOUT, self.training)
