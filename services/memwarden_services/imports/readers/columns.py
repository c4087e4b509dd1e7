"""A sheet's rows as items: where its header is, and what each of its columns holds."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import chain, islice, zip_longest

from memwarden.language.words import word_set
from memwarden.model.claims import Setting, TurnRole
from memwarden.model.imports import Category, Caution, ColumnRole
from memwarden_services.imports.readers import limits
from memwarden_services.imports.readers.dates import readings_of
from memwarden_services.imports.readers.files import File, Thread
from memwarden_services.imports.readers.prose import PEOPLE_COLUMNS, row_statement
from memwarden_services.imports.readers.results import Item
from memwarden_services.imports.readers.speakers import role_of
from memwarden_services.imports.readers.values import label_of, tags_of

Row = list[str]

SAMPLE_ROWS = 50
_CLAIMS = word_set("memory memories fact facts claim statement observation")
_MESSAGES = word_set("text content message")
_NOTES = word_set("note notes comment comments description entry body")
_ROLES: dict[ColumnRole, Iterable[str]] = {
    "about": PEOPLE_COLUMNS | {"about", "entity"},
    "speaker": word_set("speaker author sender from said_by role"),
    "date": word_set("said_at date day created_at created timestamp time datetime updated_at"),
    "expires": word_set("expires_at expires expiration_date valid_until"),
    "tags": word_set("tags tag categories category labels"),
    "user": word_set("user user_id"),
    "ignore": word_set("id uuid # review_status"),
}
_ROLE_OF = {name: role for role, names in _ROLES.items() for name in names}
_OF_ANY_RECORD = word_set("source sources confidence")
_HEADER_WORDS = {*_CLAIMS, *_MESSAGES, *_NOTES, *_ROLE_OF, *_OF_ANY_RECORD} | word_set("""
    title subject task project decision status type kind item topic value key field question answer
    city country location address email phone team company job age birthday amount price cost
""")
_QUALIFIES = re.compile("stat[eu]|valid|true|active|current|verif|archiv|delet|obsolete|outdated")
_CATEGORIES = {"task": Category.TASKS, "project": Category.PROJECTS, "decision": Category.DECISIONS}
_SERIAL_DAY = re.compile(r"[3-6]\d{4}(?:[.,]\d+)?")
_SERIAL_EPOCH = datetime.combine(date(1899, 12, 30), time())
_SENTENCE = re.compile(r"(?:I|We|My|Our)(?:['’]\w+)? \S|(?:\S+ ){2}.*\.$|(?:\S+ ){8}|.*。$")
_FIGURE = re.compile(r"\W{0,2}\d")
_FORMULA_GUARD = re.compile(r"^'(?=[=+@-])")


def threads_of(title: str, rows: Iterator[Row], file: File) -> Iterator[Thread]:
    top = list(islice(rows, SAMPLE_ROWS))
    named = {_key(name) for name in file.options.columns if not name.isdigit()}
    header, sample = split_header(top, named, file.options.header)
    file.pass_over("title rows", len(top) - len(sample) - bool(header))
    sheet = _Sheet(header, sample, file)
    file.columns |= {column.name: column.role for column in sheet.columns[: limits.COLUMNS]}
    for row in chain(sample, rows):
        yield Thread(title, sheet.items(row))


def split_header(
    rows: list[Row], named: Iterable[str] = (), stated: bool | None = None
) -> tuple[Row, list[Row]]:
    """Title rows above a header fill fewer cells than it does. In doubt, a row is data."""
    usual, words = _usual(map(_filled, rows)), {*_HEADER_WORDS, *named}
    is_list = _usual(map(len, rows)) == 1
    for position, row in enumerate(rows if stated is not False else ()):
        below = rows[position + 1 :]
        keys, below_keys = ({*map(_key, each)} for each in (row, below[0] if below else ()))
        # Under a title, or under the names of groups of columns, lies the real header.
        outdone = len(below_keys & words) > len(keys & words) or _filled(row) < usual - 1
        if below and outdone and _are_names(below[0]) and _filled(row) <= _filled(below[0]):
            continue
        if _are_names(row) and (keys & words or (not is_list and _stands_out(row, below))):
            return row, below
        if _filled(row) >= min(usual, max(2, usual - 1)) and (stated or not is_list):
            return (row, below) if stated else ([], rows)
    return [], rows


def _stands_out(row: Row, below: list[Row]) -> bool:
    """Whether the row has a plain word where all under it have figures or sentences."""
    return (
        any(
            name and any(cells) and (_all(_FIGURE, cells) or _all(_SENTENCE, cells))
            for name, *cells in zip_longest(row, *below, fillvalue="")
        )
        and len(below) > 0
    )


def _all(pattern: re.Pattern[str], cells: list[str]) -> bool:
    return all(pattern.match(cell) for cell in cells if cell)


def _usual(counts: Iterable[int]) -> int:
    """The commonest, and of those the largest."""
    return max(Counter(counts).items(), key=lambda pair: pair[::-1], default=(0, 0))[0]


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _are_names(row: Row) -> bool:
    names = [cell for cell in row if cell]
    is_dated = any(readings_of(name, None) for name in names[:2])
    return not (is_dated or _FIGURE.match(names[0]) or any(map(_SENTENCE.match, names)))


def _key(name: str) -> str:
    return "_".join(name.lower().replace("-", " ").split())


@dataclass
class _Column:
    place: int
    heading: str
    sample: list[str]
    role: ColumnRole = "other"
    chosen: bool = False
    """A person gave it its role."""

    @property
    def name(self) -> str:
        return label_of(self.heading) or str(self.place + 1)

    @property
    def key(self) -> str:
        return _key(self.heading)

    def mostly(self, pattern: re.Pattern[str]) -> bool:
        return 2 * sum(bool(pattern.match(cell)) for cell in self.sample) > len(self.sample)


class _Sheet:
    """With a column of prose, that is the claim. Without one, the whole row is put into words."""

    def __init__(self, header: Row, sample: list[Row], file: File) -> None:
        self._file, self._header = file, header
        # An unquoted separator in a list of one column splits a line into cells with no heading.
        width = len(header) or _usual(map(len, sample))
        columns = islice(zip_longest(header, *sample, fillvalue=""), width)
        self.columns = [
            _Column(place, heading, list(filter(None, cells)))
            for place, (heading, *cells) in enumerate(columns)
            if header or any(cells)
        ]
        self._width = width
        chosen = {_key(name): role for name, role in file.options.columns.items()}
        for column in self.columns:
            stated = chosen.get(_key(column.name))
            column.role, column.chosen = stated or _ROLE_OF.get(column.key, "other"), bool(stated)
        self._prose = self._find_prose()
        for column in self.columns:
            if not column.chosen:
                column.role = self._role_of(column)
        if not self._prose and not self._having("about"):
            self._choose_subject()
        self._by_role = {role: self._having(role) for role in {each.role for each in self.columns}}

    def _having(self, role: ColumnRole) -> list[_Column]:
        return [column for column in self.columns if column.role == role]

    def _find_prose(self) -> _Column | None:
        free = [each for each in self._having("other") if not each.chosen]
        free = [
            each
            for each in free
            if each.key not in _OF_ANY_RECORD and (each.heading or each.sample)
        ]
        is_record = len(free) > 1 and any(_key(name) in ("name", "title") for name in self._header)
        wordy = [each for each in free if each.mostly(_SENTENCE) and not is_record]
        notes = [each for each in free if each.key in _NOTES and not is_record]
        candidates = chain(
            (each for each in free if each.key in _CLAIMS),
            (each for each in free if each.key in _MESSAGES),
            self._having("text"),
            (each for each in notes if len(free) == 1 or any(map(_SENTENCE.match, each.sample))),
            wordy,
            free if len(self.columns) == 1 else (),
        )
        return next(candidates, None)

    def _role_of(self, column: _Column) -> ColumnRole:
        prose = self._prose
        if prose is None:
            return column.role if column.role in ("about", "tags", "ignore") else "text"
        if column is prose:
            return "text"
        if column.key == "role" and not any(map(role_of, column.sample)) and self._having("about"):
            return "other"
        # Beside messages, these say who spoke in one conversation.
        if (column.key == "user" and prose.key not in _CLAIMS) or (
            column.key == "name" and prose.key == "message"
        ):
            return "speaker"
        is_dated = column.sample and all(readings_of(cell, None) for cell in column.sample)
        if is_dated and column.role == "other" and prose.key not in _HEADER_WORDS:
            return "date"
        return column.role

    def _choose_subject(self) -> None:
        named = (each for each in self._having("text") if not each.chosen and each.sample)
        ranked = sorted(named, key=lambda each: each.key != "title")
        if ranked and not ranked[0].mostly(_FIGURE):
            ranked[0].role = "about"

    def items(self, row: Row) -> Iterator[Item]:
        if row == self._header:
            self._file.pass_over("title rows")
            return
        row, spilled = row[: self._width] + [""] * (self._width - len(row)), row[self._width :]
        if any(spilled):
            row[-1] = ", ".join(filter(None, [row[-1], *spilled]))

        def cells(role: ColumnRole) -> list[tuple[_Column, str]]:
            return [
                (each, row[each.place]) for each in self._by_role.get(role, ()) if row[each.place]
            ]

        def first(role: ColumnRole) -> str:
            return next((cell for _, cell in cells(role)), "")

        self._file.pass_over("cells of columns that are ignored", len(cells("ignore")))
        texts, about = cells("text"), " ".join(cell for _, cell in cells("about"))
        if not (row[self._prose.place] if self._prose else texts or about):
            self._file.pass_over("rows without text")
            return
        role, speaker = self._voice([cell for _, cell in cells("speaker") + cells("user")])
        item = Item(
            content="",
            role=role,
            speaker=speaker,
            user=label_of(first("user")),
            said_at=self._moment(first("date")),
            expires_at=self._moment(first("expires")),
            tags=tags_of(";".join(cell for _, cell in cells("tags"))),
            details="; ".join(f"{each.name}: {cell}" for each, cell in cells("other")) or None,
            caution=self._caution(about, [each for each, _ in cells("other")]),
            setting=Setting.PEOPLE if speaker and not self._is_atomic else Setting.UNKNOWN,
            atomic=self._is_atomic and role == "user",
        )
        yield item.model_copy(update=self._worded(texts, about, speaker))

    @property
    def _is_atomic(self) -> bool:
        prose = self._prose
        return not prose or prose.key in _CLAIMS or len(self._by_role["text"]) > 1

    def _worded(
        self, texts: list[tuple[_Column, str]], about: str, speaker: str | None
    ) -> dict[str, object]:
        texts.sort(key=lambda pair: pair[0] is not self._prose)
        names, cells = [each.heading for each, _ in texts], [cell for _, cell in texts]
        subject = self._file.speaker(about) if about else None
        if not self._prose:
            text = row_statement(["", *names], [about, *cells], keep_order=True)
            category = _CATEGORIES.get(
                _key(next(filter(None, self._header), "")).removesuffix("_name")
            )
            return {"content": text, "about": None if category else subject, "category": category}
        text = row_statement(names, cells, keep_order=True) if len(cells) > 1 else cells[0]
        text = _FORMULA_GUARD.sub("", text)
        # "your sister" is how an export of ours names whom "My sister…" is about.
        is_role = about.startswith("your ") or (speaker and about.startswith(f"{speaker}'s "))
        if subject in (None, speaker) or is_role:
            return {"content": text}
        if not re.search(rf"(?<!\w){re.escape(about)}(?!\w)", text, re.IGNORECASE):
            text = f"{about}: {text}" if self._is_atomic else f"## {about}\n{text}"
        return {"content": text, "about": subject}

    def _voice(self, names: list[str]) -> tuple[TurnRole, str | None]:
        """A role that is unknown or missing is someone's, and never the owner's."""
        roles = [role_of(name) for name in names]
        if machine := next((role for role in roles if role not in ("user", None)), None):
            return machine, None
        unstated = not names and "speaker" in self._by_role and not self._is_atomic
        name = next((name for name in names if not role_of(name)), "Unknown" if unstated else "")
        return "user", self._file.speaker(name)

    def _caution(self, about: str, others: list[_Column]) -> Caution | None:
        """A column that nobody placed may take the claim back, or say that it is another's."""
        if not about and "about" in self._by_role:
            return Caution.WHOSE
        is_diary = self._prose and self._prose.key in _MESSAGES | _NOTES
        unplaced = [each for each in others if not each.chosen and each.key not in _OF_ANY_RECORD]
        doubted = any(not is_diary or _QUALIFIES.search(each.key) for each in unplaced)
        return Caution.COLUMN if doubted else None

    def _moment(self, cell: str) -> datetime | None:
        if _SERIAL_DAY.fullmatch(cell):
            seconds = round(float(cell.replace(",", ".")) * 86_400)
            cell = (_SERIAL_EPOCH + timedelta(seconds=seconds)).isoformat()
        return self._file.moment(cell)
