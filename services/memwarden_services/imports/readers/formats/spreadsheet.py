"""CSV, as spreadsheets save it: any usual separator, with title rows and blank rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import chain, islice

from memwarden.model.imports import Category
from memwarden_services.imports.readers.files import Broken, File, Thread
from memwarden_services.imports.readers.prose import row_statement
from memwarden_services.imports.readers.results import Item
from memwarden_services.imports.readers.values import clean, label_of, moment_of, tags_of

Row = list[str]

_SEPARATORS = ",;\t|"
_DECLARED = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
_SAMPLE_ROWS = 50
_CLAIMS = ("memory", "memories", "fact", "facts", "claim", "statement", "observation")
_MESSAGES = ("text", "content", "message")
_NOTES = ("note", "notes", "comment", "description", "entry", "body")
_DATES = ("said_at", "date", "created_at", "created", "timestamp", "time", "updated_at")
_EXPIRIES = ("expires_at", "expires", "expiration_date")
_SPEAKERS = ("speaker", "author", "user", "user_id", "sender", "from")
_USERS = ("user_id", "user")
_TAGS = ("tags", "tag", "categories", "category", "labels")
_ABOUT_THE_ROW = {*_DATES, *_EXPIRIES, *_SPEAKERS, *_TAGS, "id", "role", "source", "confidence", ""}
_KNOWN = {*_CLAIMS, *_MESSAGES, *_NOTES, *_ABOUT_THE_ROW} - {""}
_MACHINE_ROLES = {"assistant": "assistant", "ai": "assistant", "system": "system", "tool": "tool"}
_CATEGORIES = {"task": Category.TASKS, "project": Category.PROJECTS, "decision": Category.DECISIONS}
_DAY_AND_MONTH = re.compile(r"\b(\d\d?)[/-](\d\d?)[/-]\d{4}\b")
_SERIAL_DAY = re.compile(r"[3-6]\d{4}(?:\.\d+)?")
_SERIAL_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_SENTENCE = re.compile(r"(?:I|We|My|Our)\S* \S+ |(?:\S+ ){2}.*\.$|(?:\S+ ){8}")
_FORMULA_GUARD = re.compile(r"^'(?=[=+@-])")


def recognises(file: File) -> bool:
    if file.suffix in (".csv", ".tsv") or _DECLARED.match(file.head):
        return True
    if file.suffix in (".md", ".json", ".jsonl") or (file.neighbours and file.suffix != ".txt"):
        return False
    if file.hint in ("csv", "text", "markdown"):
        return file.hint == "csv"
    separator = _separator(file.head)
    rows = _sample(file.head, separator)
    header, body = _split_header(rows)
    # Prose has commas too, but with a space after them and never the same number on each line.
    tight = separator != "," or file.head.count(", ") < file.head.count(",") / 2
    regular = bool(body) and sum(len(row) == len(header) for row in body) >= 0.9 * len(body)
    return len(header) > 1 and all(header) and tight and regular and len(body) > len(rows) / 3


def read(file: File) -> Iterator[Thread | Broken]:
    day_first = _day_first(file.head)
    for row in rows_of(file):
        if isinstance(row, Broken):
            yield row
        else:
            yield Thread(file.path.stem, _item(*row, file, day_first))


def rows_of(file: File) -> Iterator[tuple[Row, Row] | Broken]:
    """Each row of data, with the header (empty where there is none)."""
    lines = file.lines()
    if declared := _DECLARED.match(file.head):
        next(lines)
    rows = _parse(lines, declared[1] if declared else _separator(file.head))
    sample = list(islice(rows, _SAMPLE_ROWS))
    sound = [row for row in sample if isinstance(row, list)]
    header, body = _split_header(sound)
    file.pass_over("title rows", len(sound) - len(body) - bool(header))
    yield from (row for row in sample if isinstance(row, Broken))
    for row in chain(body, rows):
        if isinstance(row, Broken):
            yield row
        elif row != header:
            yield header, row


def _item(header: Row, row: Row, file: File, day_first: bool | None) -> Iterator[Item]:
    keys = [_key(name) for name in header]
    cells = dict(zip(keys, row, strict=False))
    column = _text_column(keys)
    if column is None:
        text = row_statement(header, row) if header else ", ".join(filter(None, row))
        category = _CATEGORIES.get(next(filter(None, keys), "").removesuffix("_name"))
        tags = tags_of(_first(cells, _TAGS))
        yield Item(content=text, atomic=bool(header), category=category, tags=tags)
        return
    # An unquoted separator in the last column splits it in cells that have no heading.
    spilled = row[len(keys) :] if column == keys[-1] else []
    file.pass_over("cells beyond the last column", sum(map(bool, row[len(keys) + len(spilled) :])))
    if not (text := ", ".join(filter(None, [cells.get(column), *spilled]))):
        file.pass_over("rows without text")
        return
    yield Item(
        content=_FORMULA_GUARD.sub("", text),
        role=_MACHINE_ROLES.get(_first(cells, ("role", *_SPEAKERS)).lower(), "user"),
        speaker=_speaker(_first(cells, _SPEAKERS)),
        # Beside messages, a column `user` says who spoke in one conversation.
        user=label_of(_first(cells, _USERS if column in _CLAIMS else _USERS[:1])),
        said_at=_moment(_first(cells, _DATES), file, day_first),
        atomic=column in _CLAIMS,
        tags=tags_of(_first(cells, _TAGS)),
        expires_at=_moment(_first(cells, _EXPIRIES), file, day_first),
    )


def _parse(lines: Iterable[str], separator: str) -> Iterator[Row | Broken]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    while True:
        line = reader.line_num + 1
        try:
            raw = next(reader)
        except StopIteration:
            return
        except csv.Error:
            yield Broken(f"line {line}", f"line {line} has a cell of more than 128 KB")
            continue
        if _has_open_quote(raw, separator):
            cause = f"a quote on line {line} is never closed, and takes in the lines after it"
            yield Broken(f"line {line}", cause)
        elif any(row := [clean(cell) for cell in raw]) and not row[0].startswith("```"):
            yield row


def _has_open_quote(row: Row, separator: str) -> bool:
    """Such a cell runs on to the end of the file, with the line ends and separators on its way."""
    last = row[-1] if row else ""
    return last.endswith("\n") and last.count("\n") > 1 and last.count(separator) > 1


def _sample(head: str, separator: str) -> list[Row]:
    rows = islice(_parse(head.splitlines(keepends=True), separator), _SAMPLE_ROWS)
    return [row for row in rows if isinstance(row, list)]


def _separator(head: str) -> str:
    """The one that cuts the most rows into the same number of cells, under a header."""

    def fit(separator: str) -> tuple[bool, int, int]:
        rows = _sample(head, separator)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, count = widths.most_common(1)[0] if widths else (0, 0)
        header, _ = _split_header(rows)
        return len(header) > 1 and any(_key(name) in _KNOWN for name in header), count, width

    return max(_SEPARATORS, key=fit)


def _split_header(rows: list[Row]) -> tuple[Row, list[Row]]:
    """The header and the rows below it. Title rows above it fill fewer cells than it does."""
    is_list = _usual(map(len, rows)) == 1
    usual = _usual(map(_filled, rows))
    for position, row in enumerate(rows):
        below = rows[position + 1 :]
        # A header may be one cell short too, but then it is the corner above the rows' labels.
        narrow = row[0] and _filled(row) < min(usual, _filled(below[0]) if below else 0)
        if narrow and _are_names(below[0]):
            continue
        if _are_names(row) and _text_column([_key(cell) for cell in row]):
            return row, below
        if not is_list and _filled(row) >= max(2, usual - 1):
            return (row, below) if _are_names(row) else ([], rows)
    return [], rows


def _usual(counts: Iterable[int]) -> int:
    """The commonest, and of those the largest."""
    return max(Counter(counts).items(), key=lambda pair: pair[::-1], default=(0, 0))[0]


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _are_names(row: Row) -> bool:
    names = [cell for cell in row if cell]
    return any(map(str.isalpha, names[0])) and not any(map(_SENTENCE.match, names))


def _text_column(keys: list[str]) -> str | None:
    """The column that holds whole statements. Beside a name or a title, it is one cell of many."""
    if column := next((key for key in _CLAIMS if key in keys), None):
        return column
    others = [key for key in keys if key not in _ABOUT_THE_ROW]
    if len(others) == 1 and others[0] in _NOTES:
        return others[0]
    has_subject = not {"name", "title", "subject"}.isdisjoint(keys)
    return None if has_subject else next((key for key in _MESSAGES if key in keys), None)


def _key(name: str) -> str:
    return "_".join(name.lower().replace("-", " ").split())


def _first(cells: dict[str, str], keys: Iterable[str]) -> str:
    return next((cells[key] for key in keys if cells.get(key)), "")


def _speaker(name: str) -> str | None:
    return None if name.lower() in ("user", "human", "me", *_MACHINE_ROLES) else label_of(name)


def _day_first(head: str) -> bool | None:
    """One date like 25/03/2024 settles how 01/02/2024 is meant, unless another disagrees."""
    pairs = [(int(first), int(second)) for first, second in _DAY_AND_MONTH.findall(head)]
    orders = {first > 12 for first, second in pairs if (first > 12) != (second > 12)}
    return orders.pop() if len(orders) == 1 else None


def _moment(cell: str, file: File, day_first: bool | None) -> datetime | None:
    if _SERIAL_DAY.fullmatch(cell):
        return _SERIAL_EPOCH + timedelta(days=float(cell))
    moment = moment_of(cell, day_first=day_first)
    if cell and not moment:
        file.pass_over("dates that are ambiguous or unreadable (write them as 2024-12-31)")
    return moment
