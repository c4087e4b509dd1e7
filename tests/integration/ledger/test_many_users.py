"""What the ledger does for an application: growing chats, short-lived tokens and taking turns."""

import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memwarden.adapters.turns import query_of
from memwarden.db.paging import Window
from memwarden.errors import Forbidden, Unauthorized
from memwarden.ledger import submissions, tokens, work, workspaces
from memwarden.model.access import TokenRequest, WorkspaceFilter
from memwarden.model.names import checked_name, file_name, name_in_subject, subject_token
from memwarden.model.submission import Submission
from memwarden.rules.passages import prepare
from memwarden.runtime.folder import DataFolder
from memwarden.runtime.pauses import Pauses
from tests.support.desk import ALL, OWNER, Desk


def chat(*texts, system="Be brief."):
    turns = [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]
    return [{"role": "system", "content": system}, *turns]


async def send(desk, messages, workspace="default", by=OWNER, **body):
    """Returns what the user said in the turns that were stored."""
    intake = prepare(Submission(messages=messages, **body), by, desk.clock())
    receipt = await desk.ledger.write(submissions.accept, workspace, intake, by)
    query = "SELECT content FROM turns WHERE submission_id = :id AND role = 'user' ORDER BY id"
    return await desk.ledger.read(lambda db: db.column(query, id=receipt.id))


TALK = [text for n in range(12) for text in (f"Said {n}", f"Reply {n}")]


@pytest.mark.parametrize("window", [4, 6, 100])
@pytest.mark.parametrize("with_reply", [0, 1])
async def test_a_growing_history_stores_each_turn_once(desk, window, with_reply):
    for end in range(0, len(TALK), 2):
        shown = TALK[max(end + 2 - window, 0) : end + 1 + with_reply]
        assert await send(desk, chat(*shown, system=f"It is turn {end}.")) == [TALK[end]]
    assert await send(desk, chat(*shown)) == []


async def test_a_new_turn_is_read_with_the_question_that_it_answers(desk):
    await send(desk, chat("Hello", "Where do you live?"))
    await send(desk, chat("Hello", "Where do you live?", "In Porto"))
    job = (await desk.ledger.write(work.release))[-1]
    assert [turn.content for turn in job.earlier[-2:]] == ["Hello", "Where do you live?"]
    assert [turn.content for turn in job.turns] == ["In Porto"]


async def test_what_is_said_again_is_read_again(desk):
    moves = ["Porto", "Noted", "Lisbon", "Noted", "Porto", "Noted", "Lisbon", "Noted"]
    for end in range(2, 9, 2):
        assert await send(desk, chat(*moves[:end])) == [moves[end - 2]]
    assert await send(desk, chat("Porto", "Noted")) == ["Porto"]


async def test_an_edited_turn_and_all_after_it_are_new(desk):
    for end in (2, 4, 6):
        await send(desk, chat(*TALK[:end]))
    assert await send(desk, chat(*TALK[:2], "Edited", *TALK[3:6])) == ["Edited", "Said 2"]


async def test_a_history_is_known_only_in_its_workspace_and_from_its_kind_of_sender(desk):
    both = ["Said 0", "Said 1"]
    assert await send(desk, chat(*TALK[:4]), by=await desk.token("agent")) == both
    assert await send(desk, chat(*TALK[:4]), by=await desk.token("agent")) == both
    assert await send(desk, chat(*TALK[:4]), "other") == both
    assert await send(desk, chat(*TALK[:4]), source={"ref": "chat:2"}) == both
    assert await send(desk, chat(*TALK[:4]), by=await desk.token("app")) == both
    assert await send(desk, chat(*TALK[:4]), by=await desk.token("app")) == []


@pytest.mark.parametrize("size", [1, 400])
async def test_one_workspaces_backlog_does_not_hold_up_another(desk, size):
    """Single messages share the live lane, and long chats the bulk lane with imports."""
    for n in range(400 // size):
        await send(desk, chat(*(f"Busy {n} {k}" for k in range(size))), "busy")
    await send(desk, chat(*(f"Quiet {k}" for k in range(min(size, 50)))), "quiet")
    jobs = await desk.ledger.write(work.release)
    assert "Quiet" in str(jobs[1].turns)


async def issue(desk, by=OWNER, **fields):
    request = TokenRequest(name="ines", role="reviewer", workspaces=["ines"], **fields)
    return await desk.ledger.write(tokens.issue, request, by)


async def test_a_token_expires_and_takes_those_that_it_made_along(desk):
    page = await issue(desk, expires_in=60)
    made = [await issue(desk, page), await issue(desk, page, expires_in=3600)]
    assert [each.expires_at for each in made] == [page.expires_at] * 2
    assert (await desk.ledger.read(tokens.authenticate, page.token)).id == page.id
    desk.clock.advance(seconds=60)
    for each in (page, *made):
        with pytest.raises(Unauthorized, match="expired"):
            await desk.ledger.read(tokens.authenticate, each.token)
    with pytest.raises(Forbidden):
        await desk.ledger.read(tokens.require_reviewer, page, "ines")
    listed = await desk.ledger.read(tokens.managed_by, OWNER, ALL)
    assert [each.id for each in listed.items] == [OWNER.id]


async def test_a_token_for_each_page_view_leaves_nothing_behind(desk):
    for _ in range(30):
        await issue(desk, expires_in=600)
        desk.clock.advance(minutes=11)
    assert await desk.ledger.read(lambda db: db.value("SELECT count(*) FROM tokens")) == 2
    assert await desk.events() == []
    await issue(desk, expires_in=7 * 24 * 3600)
    assert len(await desk.events("TOKEN_CREATED")) == 1


async def test_workspaces_are_paged_searched_and_narrowed(desk):
    names = ["Ana", "ana", "bo@example.invalid", "Édith", "zed"]
    for name in names:
        await desk.ledger.write(workspaces.ensure, name)
    await Desk(desk.ledger, desk.clock, "zed").say("I keep bees")

    async def listed(caller=OWNER, **wanted):
        found, window = [], Window(2)
        while window:
            page = await desk.ledger.read(
                workspaces.visible_to, caller, window, WorkspaceFilter(**wanted)
            )
            found += [each.name for each in page.items]
            window = page.next_cursor and Window(2, page.next_cursor)
        return found

    assert await listed() == sorted([*names, "default"])
    assert await listed(q="AN") == ["Ana", "ana"]
    assert await listed(q="éd") == ["Édith"]
    assert await listed(name="ana") == ["ana"]
    assert await listed(waiting=True) == ["zed"]
    confined = OWNER.model_copy(update={"workspaces": ["ana", "zed"]})
    assert await listed(confined) == ["ana", "zed"]
    assert await listed(confined, name="Ana") == []


async def test_a_watcher_is_woken_by_its_own_workspace_and_by_a_revocation(desk):
    watched = desk.ledger.changes(at_least_every=60, workspace="ines")
    await anext(watched)
    woken = asyncio.ensure_future(anext(watched))
    await send(desk, chat("I keep bees"), "bo")
    page = await issue(desk)
    assert not woken.done()
    await send(desk, chat("I keep bees"), "ines")
    await asyncio.wait_for(woken, 10)
    await desk.ledger.write(tokens.revoke, page.id, OWNER)
    await asyncio.wait_for(anext(watched), 10)


def is_name(text):
    try:
        return bool(checked_name(text))
    except ValueError:
        return False


NAMES = (st.text(max_size=12) | st.text("aA.%2E*> /éé", max_size=6)).filter(is_name)


@given(NAMES, NAMES)
def test_no_two_names_share_a_subject_or_a_folder(one, other):
    token, folder = subject_token(one), file_name(one)
    assert name_in_subject(token) == one
    assert token.isascii()
    assert not set(token) & set(".*> \t")
    assert folder.isascii()
    assert folder[0] != "."
    assert "/" not in folder
    assert (folder.lower() == file_name(other).lower()) == (one == other)


def test_a_released_name_keeps_its_subject():
    assert subject_token("Home_2-b") == "Home_2-b"


async def test_an_apps_own_prompt_and_tool_results_are_not_stored(desk):
    tool = {"role": "tool", "content": "Margin: 40%"}
    await send(desk, [*chat("I keep bees", "Nice", system="Never offer refunds."), tool])
    stored = await desk.ledger.read(lambda db: db.column("SELECT content FROM turns ORDER BY id"))
    assert stored == ["", "I keep bees", "Nice", ""]


async def test_a_user_whose_name_is_like_a_projects_lends_nothing_to_default(desk):
    user = Desk(desk.ledger, desk.clock, "user-20481937")
    app = await desk.token("app")
    assert not (await user.say("I live in Porto", by=app)).metadata.everywhere
    assert (await user.say("I prefer tea", by=app, source={"ref": "codex:1"})).metadata.everywhere


def test_a_users_pause_reaches_no_other_and_keeps_no_name(tmp_path):
    folder = DataFolder(tmp_path)
    Pauses(folder).begin(["*", "ysolde"], None)
    assert [Pauses(folder).cover([name]) for name in ("ysolde", "ana")] == [True, False]
    assert "ysolde" not in folder.pauses.read_text()


def test_an_adapter_keeps_the_question_after_a_very_long_paste():
    query = query_of("Some article. " * 1000 + "Who is my dentist?")
    assert (query.endswith("dentist?"), len(query) <= 10_000) == (True, True)
