"""Send files to be imported, follow the import, and tell what it found."""

import os
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from datetime import timedelta
from pathlib import Path
from typing import IO, Any

from memwarden import Client
from memwarden.errors import InvalidInput
from memwarden.model.imports import Caution, Import, ImportItem, ImportStatus, Phase, Progress
from memwarden_services.cli.terminal import Styled, say, say_table, warn

HARVEST = "/api/harvest"

_CAUTIONS = {
    Caution.PRIVATE: "private",
    Caution.LOW_CONFIDENCE: "passing or uncertain",
    Caution.CONFLICT: "in conflict",
    Caution.HISTORY: "replaced by a newer item",
    Caution.INSTRUCTION: "reads as an instruction",
    Caution.ATTACHMENT: "from an attached document",
    Caution.UNCHECKED: "unchecked",
    Caution.RESEMBLES_REJECTED: "like one you rejected",
}
_SHOWN = 5


def ask(client: Client, method: str, path: str, **options: Any) -> Import:
    return Import(**client.request(method, f"{HARVEST}{path}", **options)["import"])


def send(client: Client, paths: list[Path], source: str | None, *, by_path: bool) -> Import:
    """A path that the server reads for itself becomes a source that can be synced."""
    for path in paths:
        if str(path) != "-" and not path.exists():
            raise InvalidInput(f"There is no file or folder {path}.")
    if by_path and len(paths) == 1 and (paths[0].is_file() or paths[0].is_dir()):
        body = {"path": str(paths[0].resolve()), "source": source}
        return ask(client, "POST", "/preview", json=body)
    with ExitStack() as stack:
        try:
            form: list[Any] = [("file", stack.enter_context(_opened(path))) for path in paths]
        except OSError as error:
            raise InvalidInput(f"Cannot read {error.filename}: {error.strerror}.") from None
        form += [("source", (None, source))] if source else []
        return ask(client, "POST", "/preview", files=form)


def follow(client: Client, found: Import, *, quietly: bool) -> Import:
    """Wait until the import is idle, with a bar where someone can see it."""
    if found.status is not ImportStatus.PROCESSING:
        return found
    from rich.console import Console
    from rich.progress import BarColumn, TextColumn
    from rich.progress import Progress as Bar

    columns = (TextColumn("{task.description:<10}"), BarColumn(), TextColumn("{task.fields[note]}"))
    hidden = quietly or not sys.stderr.isatty()
    with Bar(*columns, console=Console(stderr=True), transient=True, disable=hidden) as bar:
        task = bar.add_task(found.progress.phase, total=1, note="")
        for now in client.progress(found.id):
            if now.phase is Phase.IDLE:
                break
            bar.update(task, description=now.phase, completed=now.share, note=_pace(now))
    return ask(client, "GET", f"/imports/{found.id}")


def tell(found: Import) -> None:
    read = f"{_many(found.conversations, 'conversation')} read"
    say(Styled(found.name, "bold"), f": {found.status}, {read}", Styled(f"  {found.id}", "dim"))
    for error in found.errors[:_SHOWN]:
        place = ", ".join(filter(None, (error.origin, error.conversation)))
        warn(Styled("Failed: ", "red"), f"{place}: {error.cause}")
    if found.error_count > _SHOWN:
        warn(f"And {found.error_count - _SHOWN:,} more; --json lists the first hundred.")
    if found.item_count:
        say(f"{_many(found.item_count, 'item')}: {_tally(found.types)}")
        states = {
            "committed": found.committed_count,
            "rejected": found.rejected_count,
            "selected": found.selected_count,
            "left out": found.open_count - found.selected_count,
        }
        say(_tally(states))
    if found.cautions:
        cautions = {_CAUTIONS[name]: size for name, size in found.cautions.items()}
        say(Styled(f"Not preselected: {_tally(cautions)}", "dim"))
    if found.skipped:
        skipped = {reason.replace("_", " "): size for reason, size in found.skipped.items()}
        say(Styled(f"Passed over: {_tally(skipped)}", "dim"))
    if found.known:
        earlier = f", in {', '.join(found.earlier_import_ids)}" if found.earlier_import_ids else ""
        say(f"Already known: {_many(found.known, 'message')}{earlier}.")


def list_items(items: list[ImportItem]) -> None:
    rows = [
        (_mark(item), Styled(item.id, "dim"), item.category, item.band, _described(item))
        for item in items
    ]
    say_table(rows, ("", "id", "category", "confidence", "claim"))


@contextmanager
def _opened(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if path.is_dir():
        with tempfile.TemporaryFile() as packed:
            _pack(path, packed)
            packed.flush()
            yield f"{path.resolve().name}.zip", packed
    elif path.is_file():
        with path.open("rb") as file:
            yield path.name, file
    else:
        # A pipe does not tell its length, and an upload must.
        opened = nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb")
        with opened as source, tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(source, copy)
            copy.flush()
            yield "pasted", copy


def _pack(folder: Path, packed: IO[bytes]) -> None:
    """Hidden files and links would be passed over on the other side, so they are not sent."""
    with zipfile.ZipFile(packed, "w", strict_timestamps=False) as archive:
        for parent, folders, names in os.walk(folder):
            folders[:] = [name for name in folders if not name.startswith(".")]
            for path in (Path(parent, name) for name in names if not name.startswith(".")):
                if path.is_file() and not path.is_symlink():
                    archive.write(path, path.relative_to(folder))


def _pace(now: Progress) -> str:
    count = f"{now.done:,}" if now.total is None else f"{now.done:,} of {now.total:,}"
    if now.seconds_left is None:
        return count
    return f"{count}, {timedelta(seconds=round(now.seconds_left))} left"


def _mark(item: ImportItem) -> str:
    return ("[x]" if item.selected else "[ ]") if item.state == "open" else item.state


def _described(item: ImportItem) -> str:
    notes = [_CAUTIONS[caution] for caution in item.cautions]
    notes += ["repeats a known claim"] if item.duplicate_of else []
    notes += [f"was {item.restores_as}"] if item.restores_as not in (None, "live") else []
    return f"{item.claim_text}  ({'; '.join(notes)})" if notes else item.claim_text


def _tally(sizes: dict[Any, int]) -> str:
    return ", ".join(f"{size:,} {name}" for name, size in sizes.items() if size)


def _many(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
