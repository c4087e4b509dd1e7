"""Real people's messages, and our labels for them. The text itself is public, and is not kept here.

`REAL_TEXT` names the folder that holds it; `MODEL_CARD.md` says where it comes from.
"""

import csv
import json
import os
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from memwarden.language.labels import Weight
from memwarden.language.sentences import blank_machine_text, sentence_spans
from memwarden.language.shapes import sections
from memwarden.model.claims import ClaimKind, Sensitivity, Setting
from training.rows import DATA, Mark, Message

CORPORA = {"coding": Setting.CODING, "chat": Setting.UNKNOWN}
# No other repository is trained or tuned on, so nobody's prompts are both there and in the test.
TUNED_REPOSITORIES = (
    "AmbidextrousCoatie/league_analyzer",
    "daviswhitehead/chef-chopsky",
    "destyler/destyler",
    "specstoryai/getspecstory",
)
TUNED_NOTES = (*TUNED_REPOSITORIES, "DakineMI/mcp-gateway", "hpm27/agente-bsc-rag")


class Split(StrEnum):
    TRAIN = "train"
    DEV = "dev"
    TEST = "test"


@dataclass(frozen=True)
class RealMessage:
    id: str
    source: str
    text: str
    before: str | None
    split: Split
    reference: dict[str, Any] | None
    """The label that came with the data, if any. It is only ever measured on."""


def read_corpus(folder: Path, corpus: str) -> list[RealMessage]:
    """A conversation with a reference label in it is never trained on."""
    rows = _json_lines(folder / f"{corpus}.jsonl")
    references = {label["id"]: label for label in _json_lines(folder / f"{corpus}-labels.jsonl")}
    measured = {row["conversation"] for row in rows if row["id"] in references}

    def split(row: dict[str, Any]) -> Split:
        if corpus == "coding" and row["source"] not in TUNED_REPOSITORIES:
            return Split.TEST
        if row["conversation"] not in measured:
            return Split.TRAIN
        tuned = corpus == "coding" or zlib.crc32(row["conversation"].encode()) % 2
        return Split.DEV if tuned else Split.TEST

    return [
        RealMessage(
            row["id"],
            row["source"],
            row["text"],
            row["before"],
            split(row),
            references.get(row["id"]),
        )
        for row in rows
    ]


def notes(split: Split, folder: Path | None = None) -> list[Path]:
    """Instruction files and decision records. Each is named `owner+repository+file`."""
    paths = sorted(((folder or Path(os.environ["REAL_TEXT"])) / "notes").glob("*.md"))
    tuned = [path for path in paths if "/".join(path.name.split("+")[:2]) in TUNED_NOTES]
    return [path for path in paths if (path in tuned) != (split is Split.TEST)]


def note_lines(markdown: str) -> list[str]:
    """Each sentence alone, and each line under its heading, as an import gives them."""
    text = blank_machine_text(markdown.replace("**", ""))[0]
    titled = [
        f"{title}: {text[slice(*line)].strip()}"
        for section in sections(text)
        if (title := section.title(text))
        for line in section.lines
    ]
    return titled + [text[slice(*span)].strip("#-* ") for span in sentence_spans(text)]


def read_training_rows() -> list[Message]:
    return [row for corpus in CORPORA for row in labelled(corpus, Split.TRAIN)]


def labelled(corpus: str, split: Split) -> Iterator[Message]:
    """Each text once, less those labelled unsure. A message that has no label holds nothing."""
    labels, seen = _labels(corpus), set[str]()
    for row in read_corpus(Path(os.environ["REAL_TEXT"]), corpus):
        if row.split is split and not row.reference and row.text.strip() and row.text not in seen:
            seen.add(row.text)
            if None not in labels[row.id]:
                marks = tuple(filter(None, labels[row.id]))
                yield Message(row.text, marks, row.before, None, "real", CORPORA[corpus])


def _labels(corpus: str) -> dict[str, list[Mark | None]]:
    labels: dict[str, list[Mark | None]] = defaultdict(list)
    with (DATA / "real" / f"{corpus}.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            labels[row["id"]].append(_mark(row) if row["start"] else None)
    return labels


def _mark(row: dict[str, str]) -> Mark:
    subject = (int(row["subject_start"]), int(row["subject_end"])) if row["subject_end"] else None
    traits = Sensitivity(row["sensitivity"]), Weight(row["weight"]), ClaimKind(row["kind"])
    return Mark((int(row["start"]), int(row["end"])), subject, *traits)


def _json_lines(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]
