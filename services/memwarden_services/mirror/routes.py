"""Turn a workspace's Markdown mirror on and off."""

import asyncio
import os
import shutil
from pathlib import Path

from fastapi import APIRouter

from memwarden.errors import Forbidden, InvalidInput
from memwarden.http.context import Owner, RequestContext, Reviewer, Wait
from memwarden.model.base import Record
from memwarden.model.mirror import RULES_FILES, Mirror, MirrorNews, MirrorOptions, RulesFile
from memwarden.model.names import file_name
from memwarden.runtime.folder import DataFolder
from memwarden_services.mirror import block, queries

router = APIRouter(prefix="/api/mirror", tags=["upkeep"])


class MirrorAnswer(Record):
    mirror: Mirror


@router.get("")
async def get_mirror(call: Reviewer) -> MirrorAnswer:
    places = await call.read(queries.places_of)
    files = [each["path"] for each in places if each["active"] and not each["is_folder"]]
    place = next((each for each in places if each["is_folder"]), {"active": False, "path": None})
    news = call.core.mirror_news.get(str(place["path"]), MirrorNews())
    return MirrorAnswer(mirror=Mirror(**place, **dict(news), rules_files=files))


@router.put("")
async def start_mirror(
    call: Reviewer, options: MirrorOptions | None = None, wait: Wait = 0
) -> MirrorAnswer:
    """Keep the workspace as Markdown files. `wait` holds the answer until they are written."""
    options, data = options or MirrorOptions(), DataFolder(call.core.settings.data_dir.absolute())
    if options.git and not shutil.which("git"):
        raise InvalidInput("git: it is not installed where the service runs")
    if options.path and call.caller.workspaces is not None:
        raise Forbidden("Only a reviewer of every workspace may choose the folder.")
    earlier = (await get_mirror(call)).mirror.path
    path = options.path or earlier or str(data.mirrors / file_name(call.workspace))
    known = await call.ledger.read(queries.everywhere)
    path = await asyncio.to_thread(_usable, path, {place["path"] for place in known})
    return await _start(call, path, wait, git=options.git)


@router.put("/rules")
async def mirror_rules(call: Owner, file: RulesFile, wait: Wait = 0) -> MirrorAnswer:
    """Keep the approved rules in a marked block of a file, whose edits come back as proposals."""
    path = Path(file.path)
    if not path.is_absolute() or path.name not in RULES_FILES:
        raise InvalidInput(f"path: must be absolute, and end in {' or '.join(RULES_FILES)}")
    if not file.active:
        await call.write(queries.turn_off, call.caller.actor, str(path))
        return await get_mirror(call)
    try:
        await asyncio.to_thread(block.begin, path)
    except (OSError, ValueError) as error:
        raise _unusable(error) from None
    return await _start(call, str(path), wait, git=False)


async def _start(call: RequestContext, path: str, wait: float, *, git: bool) -> MirrorAnswer:
    call.core.mirror_news.pop(path, None)
    await call.write(queries.turn_on, path, call.caller.actor, git=git)

    async def written() -> bool:
        return path in call.core.mirror_news

    await call.wait_until(written, wait)
    return await get_mirror(call)


@router.delete("")
async def stop_mirror(call: Reviewer) -> MirrorAnswer:
    """Its files stay as they are, until something in the workspace is erased."""
    await call.write(queries.turn_off, call.caller.actor)
    return await get_mirror(call)


def _unusable(error: Exception) -> InvalidInput:
    cause = getattr(error, "strerror", None) or "not a valid path"
    return InvalidInput(f"path: cannot be used ({cause.lower()})")


def _usable(given: str, mirrors: set[str]) -> str:
    """A file that was there under one of our names would be taken for an edit."""
    given = os.path.expanduser(given)  # noqa: PTH111 - which leaves an unknown ~user as it is
    if not Path(given).is_absolute():
        raise InvalidInput("path: must be absolute, or start with ~/")
    if Path(given).name in RULES_FILES:
        raise InvalidInput("path: must be a folder; `memwarden mirror rules` writes to that file")
    try:
        path = Path(given).resolve()
        if path.is_file() or (str(path) not in mirrors and mirrors & set(map(str, path.parents))):
            raise InvalidInput("path: must be a folder, and not inside another mirror")
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        names = {each.name for each in path.iterdir()} - {".obsidian", ".DS_Store"}
    except (OSError, ValueError, RuntimeError) as error:
        raise _unusable(error) from None
    if str(path) not in mirrors and names:
        raise InvalidInput("path: must be an empty folder")
    return str(path)
