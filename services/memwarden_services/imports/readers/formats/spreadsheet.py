"""Sheets as spreadsheets save them: CSV with any usual separator, and Excel's workbooks."""

import csv
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import datetime
from itertools import islice
from typing import IO

from memwarden_services.imports.readers import columns, limits
from memwarden_services.imports.readers.columns import SAMPLE_ROWS, Row, split_header
from memwarden_services.imports.readers.files import Broken, File, Thread, Unreadable
from memwarden_services.imports.readers.values import clean

WORKBOOK = "xl/workbook.xml"

_SEPARATORS = ",;\t|"
_DECLARED = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)


def recognises(file: File) -> bool:
    if file.suffix in (".csv", ".tsv") or _DECLARED.match(file.head):
        return True
    if file.suffix in (".md", ".json", ".jsonl") or (file.neighbours and file.suffix != ".txt"):
        return False
    if file.hint in ("csv", "text", "markdown"):
        return file.hint == "csv"
    separator = _separator(file.head)
    rows = _sample(file.head, separator)
    header, body = split_header(rows)
    # Prose has commas too, but with a space after them and never the same number on each line.
    tight = separator != "," or file.head.count(", ") < file.head.count(",") / 2
    first = header or (rows[0] if len(rows) > 1 else [])
    regular = bool(body) and sum(len(row) == len(first) for row in body) >= 0.9 * len(body)
    return len(first) > 1 and all(first) and tight and regular and len(body) > len(rows) / 3


def read(file: File) -> Iterator[Thread]:
    return columns.threads_of(file.path.stem, rows_of(file), file)


def rows_of(file: File) -> Iterator[Row]:
    lines = file.lines()
    if declared := _DECLARED.match(file.head):
        next(lines)
    for row in _parse(lines, declared[1] if declared else _separator(file.head)):
        if isinstance(row, Broken):
            file.note(row)
        else:
            yield row


def read_workbook(archive: zipfile.ZipFile, stream: IO[bytes], file: File) -> Iterator[Thread]:
    """Rows are streamed. The rest, such as the table of all distinct texts, is held in memory."""
    from openpyxl import load_workbook

    held = (
        each for each in archive.infolist() if not re.match("xl/(worksheets|media)/", each.filename)
    )
    if sum(each.file_size for each in held) > limits.RECORD_CHARS:
        raise Unreadable("its texts and styles are larger than the limit of 64 MB: save it as CSV")
    with warnings.catch_warnings(action="ignore"):  # They tell of styles that are not read.
        workbook = load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    with closing(workbook):
        for sheet in workbook.worksheets:
            if sheet.sheet_state != "visible":
                file.pass_over("hidden sheets")
                continue
            sheet.reset_dimensions()  # Some programs misstate them.
            rows = ([_shown(value) for value in row] for row in sheet.iter_rows(values_only=True))
            title = (
                f"{file.path.stem}: {sheet.title}"
                if len(workbook.worksheets) > 1
                else file.path.stem
            )
            yield from columns.threads_of(title, filter(any, rows), file)


def _shown(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    return (
        f"{value:.15g}" if isinstance(value, float) else "" if value is None else clean(str(value))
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
    rows = islice(_parse(head.splitlines(keepends=True), separator), SAMPLE_ROWS)
    return [row for row in rows if isinstance(row, list)]


def _separator(head: str) -> str:
    """The one that cuts the most rows into the same number of cells, under a header."""

    def fit(separator: str) -> tuple[bool, int, int]:
        rows = _sample(head, separator)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, count = widths.most_common(1)[0] if widths else (0, 0)
        return len(split_header(rows)[0]) > 1, count, width

    return max(_SEPARATORS, key=fit)
