"""Pause a workspace: agents, hooks and apps can then recall, but store nothing."""

from fastapi import APIRouter
from pydantic import Field

from memwarden.errors import Forbidden, InvalidInput
from memwarden.http.context import RequestContext, Reviewer
from memwarden.model.base import Moment, Record, Request
from memwarden.runtime.folder import DataFolder
from memwarden.runtime.pauses import EVERYWHERE, Pauses

router = APIRouter(prefix="/api/pause", tags=["in"])


class PauseRequest(Request):
    until: Moment | None = Field(default=None, description="By default, until it is ended.")
    everywhere: bool = False


class Pause(Record):
    paused: bool
    everywhere: bool
    until: Moment | None = Field(description="Null if it lasts until it is ended.")


@router.get("")
async def get_pause(call: Reviewer) -> Pause:
    pauses = _pauses(call)
    here = [call.workspace]
    return Pause(paused=pauses.cover(here), everywhere=pauses.cover([]), until=pauses.until(here))


@router.put("")
async def pause(call: Reviewer, asked: PauseRequest) -> Pause:
    if asked.until and asked.until <= call.ledger.clock():
        raise InvalidInput("until: must be in the future")
    _pauses(call).begin([_place(call, everywhere=asked.everywhere)], asked.until)
    return await get_pause(call)


@router.delete("")
async def resume(call: Reviewer, everywhere: bool = False) -> Pause:
    """A pause of every workspace ends only with `everywhere`."""
    _pauses(call).end({call.workspace, _place(call, everywhere=everywhere)})
    return await get_pause(call)


def _place(call: RequestContext, *, everywhere: bool) -> str:
    if everywhere and not call.caller.reviews_everything:
        raise Forbidden("Only a reviewer of every workspace may pause or resume them all.")
    return EVERYWHERE if everywhere else call.workspace


def _pauses(call: RequestContext) -> Pauses:
    return Pauses(DataFolder(call.core.settings.data_dir))
