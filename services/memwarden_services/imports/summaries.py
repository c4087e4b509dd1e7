"""Describe an import: its counts, its errors and its progress."""

from collections import Counter
from typing import Any, get_args

from memwarden.db.paging import Window
from memwarden.db.rows import ImportInputRow, ImportRow
from memwarden.db.transaction import Row, Snapshot
from memwarden.model.access import Caller
from memwarden.model.base import Page
from memwarden.model.imports import Band, Category, Import, ImportFailure
from memwarden_services.imports import inputs, phases
from memwarden_services.imports.items import ITEMS

_ERRORS_SHOWN = 100
_FAILURES = """
    SELECT origin, conversation, cause, users FROM import_failures WHERE import_id = :id
    UNION ALL
    SELECT origin, title, error, '{}' FROM submissions JOIN import_parts ON submission_id = id
    WHERE import_id = :id AND status = 'failed'
"""
_SPEAKERS = """
    SELECT speaker, count(*) FROM submissions AS s JOIN turns ON submission_id = s.id
    WHERE import_id = :id AND speaker NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 100
"""


def get(db: Snapshot, workspace: str, import_id: str, viewer: Caller) -> Import:
    return _describe(db, phases.visible(db, workspace, import_id, viewer))


def listed(db: Snapshot, workspace: str, window: Window, viewer: Caller) -> Page[Import]:
    query = """
        SELECT * FROM imports
        WHERE workspace = :workspace AND (:sender IS NULL OR json_extract(sender, '$.id') = :sender)
    """
    sender = None if viewer.is_reviewer else viewer.id
    rows = window.newest(db, ImportRow, query, workspace=workspace, sender=sender)
    return window.page(rows, lambda row: _describe(db, row))


def _describe(db: Snapshot, row: ImportRow) -> Import:
    import_id, progress = row["id"], phases.progress_of(db, row)
    files = inputs.of(db, import_id)
    formats, encodings = Counter[str](), Counter[str]()
    for file in files:
        formats.update(file["formats"])
        encodings.update(file["encodings"])
    failures = db.rows(f"{_FAILURES} LIMIT {_ERRORS_SHOWN}", id=import_id)
    return Import(
        **row,
        **_counts(db, import_id),
        status=progress.status,
        progress=progress,
        source=max(formats, key=formats.__getitem__, default=None),
        source_ids=list(dict.fromkeys(file["source_id"] for file in files)),
        conversations=sum(file["conversations"] for file in files),
        known=sum(file["known"] for file in files),
        earlier_import_ids=list(dict.fromkeys(i for file in files for i in file["earlier"])),
        skipped=_skipped(db, import_id, files),
        columns={name: role for file in files for name, role in file["columns"].items()},
        speakers=dict(db.execute(_SPEAKERS, id=import_id).fetchall()),
        encodings=encodings,
        user_count=db.value("SELECT count(*) FROM imports WHERE parent_id = :id", id=import_id),
        options=files[-1]["options"] if files else {},
        errors=[ImportFailure(**failure) for failure in failures],
        error_count=db.value(f"SELECT count(*) FROM ({_FAILURES})", id=import_id),
        retryable=inputs.is_retryable(db, import_id),
    )


def _counts(db: Snapshot, import_id: str) -> Row:
    groups = db.rows(
        f"""
        {ITEMS} SELECT category, source, band, state, selected, cautions, count(*) AS size
        FROM items GROUP BY 1, 2, 3, 4, 5, 6
        """,
        import_id=import_id,
    )

    def by(name: str, *always: Any) -> dict[Any, int]:
        sizes = dict.fromkeys(always, 0)
        for group in groups:
            sizes[group[name]] = sizes.get(group[name], 0) + group["size"]
        return sizes

    still_open = [group for group in groups if group["state"] == "open"]
    cautions = Counter[str]()
    for group in still_open:
        cautions.update(dict.fromkeys(group["cautions"] or [], group["size"]))
    states = by("state", "open", "committed", "rejected")
    return {f"{state}_count": size for state, size in states.items()} | {
        "item_count": sum(states.values()),
        "selected_count": sum(group["size"] for group in still_open if group["selected"]),
        "types": by("category", *Category),
        "sources": by("source"),
        "bands": by("band", *get_args(Band)),
        "cautions": cautions,
    }


def _skipped(db: Snapshot, import_id: str, files: list[ImportInputRow]) -> dict[str, int]:
    # Context was counted when it was read, whether or not it went on to the extractor.
    by_the_extractor = db.execute(
        """
        SELECT reason.key, sum(reason.value) FROM submissions, json_each(skipped) AS reason
        WHERE import_id = :id AND reason.key NOT IN ('assistant', 'system', 'tool') GROUP BY 1
        """,
        id=import_id,
    )
    skipped = Counter[str](dict(by_the_extractor.fetchall()))
    for file in files:
        skipped.update(file["skipped"])
    return dict(skipped.most_common())
