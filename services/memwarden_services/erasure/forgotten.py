"""Keyed hashes of what was erased, by which an import passes over it without storing it again."""

import re

from memwarden.db.rows import SubmissionRow, TurnRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.language.sentences import sentence_spans
from memwarden.ledger import extractions, submissions
from memwarden.model.claims import Setting
from memwarden.model.submission import Passage
from memwarden.rules.words import hash_text
from memwarden_services.erasure import masking
from memwarden_services.erasure.removal import AMONG, Versions
from memwarden_services.mirror import edits, queries

_FORMAT_8 = re.compile(r"\S.*?(?:[.!?](?=\s)|[。！？]|$)", re.MULTILINE)
"""How sentences were cut for the hashes of ledger format 8, which cannot be worked out anew.

Likewise, a change to `sentence_spans` leaves behind the hashes of sentences that it cuts otherwise.
"""


def add(tx: Transaction, workspace: str, digest: str) -> None:
    tx.execute(
        "INSERT OR IGNORE INTO forgotten (digest, workspace) VALUES (:digest, :workspace)",
        digest=digest,
        workspace=workspace,
    )


def add_sources(tx: Transaction, workspace: str, erased: list[Versions]) -> None:
    """Call while the claims' turns are still whole."""
    mirrored = queries.places_of(tx, workspace)
    for claim in erased:
        for text in claim["wordings"] if mirrored else ():
            add(tx, workspace, edits.line_digest(tx, workspace, text))
        turn = tx.get(TurnRow, id=claim["turn_id"])
        if source := turn["fingerprint"]:
            for text in claim["wordings"]:
                add(tx, workspace, extractions.forgotten_digest(tx, source, text))
        if (submission := tx.get(SubmissionRow, id=claim["submission_id"]))["ref"]:
            add(tx, workspace, extractions.entry_digest(tx, submission, claim["claim_text"]))
        if claim["import_id"]:
            bare = _bare(turn["content"], turn["about"]) if turn["atomic"] else []
            for sentence in {*_sentences_of(claim, turn["content"]), *bare}:
                add(tx, workspace, _digest(tx, workspace, "sentence", sentence))


def add_titles(tx: Transaction, workspace: str, erased: list[Versions]) -> list[str]:
    """Returns the titles of their conversations that share a word with them."""
    ids = [claim["submission_id"] for claim in erased]
    titles = tx.column(
        f"SELECT DISTINCT title FROM import_parts WHERE submission_id {AMONG} AND title NOT NULL",
        ids=ids,
    )
    words = masking.vocabulary(text for claim in erased for text in claim["wordings"])
    telling = [title for title in titles if words & masking.vocabulary([title])]
    for title in telling:
        add(tx, workspace, _digest(tx, workspace, "title", title))
    return telling


def exist(db: Snapshot) -> bool:
    return bool(db.value("SELECT 1 FROM forgotten LIMIT 1"))


def holds_title(db: Snapshot, workspace: str, title: str) -> bool:
    return _holds(db, workspace, "title", title)


def without_sentences(db: Snapshot, workspace: str, passage: Passage) -> Passage:
    """A paragraph of notes is known only by its words, so any edit makes it a new source.

    One that is unchanged must keep its words here, for they are what it is passed over by.
    """
    # A chat's message is another source once its speaker is named as the owner.
    is_named = passage.ref and passage.setting is not Setting.PEOPLE
    if is_named or submissions.is_forgotten(db, submissions.fingerprint(db, workspace, passage)):
        return passage
    text = passage.content
    bare = _bare(text, passage.about) if passage.atomic else []
    if any(_holds(db, workspace, "sentence", each) for each in bare):
        return passage.model_copy(update={"content": ""})
    unmarked = _FORMAT_8.finditer(text.replace("\n- ", "\n  "))  # It kept no bullets.
    sentences = {*sentence_spans(text), *(each.span() for each in unmarked)}
    erased = [span for span in sentences if _holds(db, workspace, "sentence", text[slice(*span)])]
    return passage.model_copy(update={"content": masking.blank(text, erased, filler=" ")})


def _bare(text: str, about: str | None) -> list[str]:
    """A row or a task without what a reader adds: its subject, its other cells, its heading."""
    words = re.sub(r" \([^()]*\)$", "", text.removeprefix(f"{about}: "))
    return [words] if words != about and len(masking.vocabulary([words])) > 1 else []


def _sentences_of(claim: Versions, content: str) -> list[str]:
    """Not a bare answer such as "Yes.", which means something else each time."""
    sentences = (
        content[start:end]
        for start, end in sentence_spans(content)
        if start < claim["span_end"] and claim["span_start"] < end
    )
    return [each for each in sentences if len(masking.vocabulary([each])) > 1 or not each.isascii()]


def _holds(db: Snapshot, workspace: str, kind: str, text: str) -> bool:
    return submissions.is_forgotten(db, _digest(db, workspace, kind, text))


def _digest(db: Snapshot, workspace: str, kind: str, text: str) -> str:
    return submissions.keyed(db, kind, workspace, hash_text(text))
