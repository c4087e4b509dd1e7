"""List, count, edit and select the items of an import."""

from unicodedata import normalize

from memwarden.db.paging import Window
from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.errors import Conflict, NotFound
from memwarden.ledger import cards
from memwarden.model.access import Caller
from memwarden.model.imports import ImportItem, ItemEdit, ItemFilter, ItemPage
from memwarden.model.memory import LASTING
from memwarden_services.erasure.removal import AMONG
from memwarden_services.imports import phases

# A repeat that was folded into another item is only a source of that one, and has no row in
# import_items. Nor has any other proposal, until the import is sorted.
ITEMS = f"""
    WITH described AS (
        SELECT
            p.number, p.id, p.import_id, p.duplicate_of,
            coalesce(i.new_text, p.claim_text) AS text,
            coalesce(i.new_confidence, iif(p.confidence_known, p.confidence, NULL)) AS confidence,
            coalesce(i.category, part.category, CASE
                WHEN p.kind = 'decision' THEN 'Decisions'
                WHEN p.kind = 'plan' THEN 'Tasks'
                WHEN p.kind = 'convention' OR json_extract(p.metadata, '$.repo') != ''
                    THEN 'Projects'
                ELSE 'Memories'
            END) AS category,
            CASE
                WHEN NOT p.preview THEN 'committed'
                WHEN p.status IN ('REJECTED', 'DISMISSED') THEN 'rejected'
                ELSE 'open'
            END AS state,
            coalesce(i.chosen, i.cautions = '[]', FALSE) AS wanted,
            i.cautions, i.history_of, i.new_text, i.new_confidence, i.restores_as,
            part.format AS source, part.origin, part.title, part.details
        FROM proposals AS p
        CROSS JOIN import_parts AS part ON part.submission_id = p.submission_id
        LEFT JOIN import_items AS i ON i.number = p.number
        WHERE p.import_id = :import_id AND p.processed
            AND (i.number IS NOT NULL OR (p.preview AND p.status != 'MERGED'))
    ),
    items AS (
        SELECT
            *,
            state = 'committed' OR (state = 'open' AND wanted) AS selected,
            CASE
                WHEN confidence IS NULL THEN 'unknown'
                WHEN confidence >= 0.8 THEN 'high'
                WHEN confidence >= {LASTING} THEN 'medium'
                ELSE 'low'
            END AS band
        FROM described
    )
"""
_TESTS = {
    "min_confidence": "confidence >= :min_confidence",
    "caution": ":caution IN (SELECT value FROM json_each(cautions))",
    "duplicate": "(duplicate_of IS NOT NULL) = :duplicate",
}
_ACCENTED = [chr(point) for point in (*range(0xC0, 0x250), *range(0x1E00, 0x1F00))]
_SEARCHED = "text || ' ' || coalesce(title, '') || ' ' || coalesce(details, '') || ' ' || origin"


def listed(
    db: Snapshot,
    workspace: str,
    import_id: str,
    viewer: Caller,
    wanted: ItemFilter,
    window: Window,
    offset: int = 0,
) -> ItemPage:
    """In the order in which they were found."""
    phases.visible(db, workspace, import_id, viewer)
    condition, values = _condition(import_id, wanted)
    rows = db.rows(
        f"""
        {ITEMS} SELECT * FROM items WHERE number > :after AND {condition}
        ORDER BY number LIMIT :limit OFFSET :offset
        """,
        after=window.after(0)[0],
        limit=window.fetch,
        offset=offset,
        **values,
    )
    page = window.page(rows, lambda row: _show(db, workspace, row, viewer))
    total = db.value(f"{ITEMS} SELECT count(*) FROM items WHERE {condition}", **values)
    return ItemPage(items=page.items, next_cursor=page.next_cursor, total=total)


def open_among(
    db: Snapshot, import_id: str, ids: list[str] | None, wanted: ItemFilter | None
) -> list[Row]:
    """The number and id of each open item that is named, or else that matches."""
    condition, values = _condition(import_id, wanted or ItemFilter())
    if ids is not None:
        condition += f" AND number IN (SELECT number FROM proposals WHERE id {AMONG})"
    query = f"{ITEMS} SELECT number, id, state FROM items WHERE {condition} ORDER BY number"
    rows = db.rows(query, ids=ids, **values)
    found = {row["id"] for row in rows}
    if strangers := [place for place, each in enumerate(ids or []) if each not in found]:
        raise NotFound(f"The import has no item with the id at position {strangers[0]}.")
    return [row for row in rows if row["state"] == "open"]


def set_all(tx: Transaction, numbers: list[int], /, **values: object) -> None:
    changes = ", ".join(f"{name} = :{name}" for name in values)
    among = "number IN (SELECT value FROM json_each(:numbers))"
    tx.execute(f"UPDATE import_items SET {changes} WHERE {among}", numbers=numbers, **values)


def edit(
    tx: Transaction, workspace: str, import_id: str, item_id: str, editor: Caller, change: ItemEdit
) -> ImportItem:
    """Changing an item's text or confidence also selects it, unless the edit says otherwise."""
    phases.idle(tx, workspace, import_id, editor)
    item = _item(tx, import_id, item_id)
    if item["state"] != "open":
        raise Conflict(f"The item is already {item['state']}.")
    if change.seen_text not in (None, item["text"]):
        raise Conflict("The item has changed: it was reworded since you saw it.")
    if change.text is not None:
        _refuse_a_repeat(tx, import_id, item_id, change.text.strip())
    values: Row = {"category": change.category, "new_confidence": change.confidence}
    reworked = change.text is not None or change.confidence is not None
    values["chosen"] = (reworked or None) if change.selected is None else change.selected
    values = {name: value for name, value in values.items() if value is not None}
    if change.text is not None:
        extracted = tx.value("SELECT claim_text FROM proposals WHERE id = :id", id=item_id)
        values["new_text"] = None if change.text.strip() == extracted else change.text.strip()
    if values:
        set_all(tx, [item["number"]], **values)
    return _show(tx, workspace, _item(tx, import_id, item_id), editor)


def _refuse_a_repeat(db: Snapshot, import_id: str, item_id: str, text: str) -> None:
    same = "id != :id AND state != 'rejected' AND lower(text) = lower(:text)"
    if db.value(
        f"{ITEMS} SELECT 1 FROM items WHERE {same}", import_id=import_id, id=item_id, text=text
    ):
        raise Conflict("Another item already says that. Unselect or reject this one.")


def _item(db: Snapshot, import_id: str, item_id: str) -> Row:
    query = f"{ITEMS} SELECT * FROM items WHERE id = :id"
    if item := db.row(query, import_id=import_id, id=item_id):
        return item
    raise NotFound("The import has no item with that id.")


def _show(db: Snapshot, workspace: str, item: Row, viewer: Caller) -> ImportItem:
    card = cards.get(db, workspace, item["id"], viewer)
    own = ("category", "selected", "state", "source", "origin", "title", "band", "restores_as")
    shown = {name: item[name] for name in (*own, "details")} | {
        "claim_text": item["text"],
        "original_text": card.claim_text if item["text"] != card.claim_text else None,
        "confidence": card.confidence if item["confidence"] is None else item["confidence"],
        "cautions": item["cautions"] or [],
        "history_of": item["history_of"],
    }
    return ImportItem(**dict(card) | shown)


def _condition(import_id: str, wanted: ItemFilter) -> tuple[str, Row]:
    values = wanted.model_dump(exclude_none=True, exclude={"q"})
    tests = [_TESTS.get(name, f"{name} = :{name}") for name in values]
    for place, word in enumerate((wanted.q or "").split()):
        tests.append(f"{_SEARCHED} GLOB :word{place}")
        values[f"word{place}"] = _anywhere_in_any_case(word)
    return " AND ".join(["TRUE", *tests]), values | {"import_id": import_id}


def _anywhere_in_any_case(word: str) -> str:
    """A GLOB pattern, because LIKE knows the cases of ASCII letters only, and no accents."""

    def either_case(letter: str) -> str:
        forms = {form for form in (letter, letter.lower(), letter.upper()) if len(form) == 1}
        forms |= {each for each in _ACCENTED if normalize("NFD", each)[0] in forms}
        return f"[{''.join(forms)}]" if len(forms) > 1 or letter in "*?[" else letter

    return f"*{''.join(map(either_case, word))}*"
