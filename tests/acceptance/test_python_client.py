"""The Python client, against the running product."""

import inspect
import io
import subprocess
import sys
from datetime import UTC, datetime
from itertools import islice

import httpx
import pytest

from memwarden import AsyncClient, Client
from memwarden.errors import Conflict, Forbidden, InvalidInput, NotFound, Unauthorized, Unavailable
from memwarden.model.events import Event
from memwarden.model.submission import StatedClaim
from tests.support.ports import free_port

CLAIMS = ("The boiler is in the attic.", "Tomas plays the cello.", "Invoices go out on Mondays.")


@pytest.fixture
def client(api):
    api.set_policy("strict")
    with Client(api.product.url, api.token, workspace=api.workspace) as connected:
        yield connected


async def answer(result):
    return await result if inspect.isawaitable(result) else result


@pytest.mark.parametrize("kind", [Client, AsyncClient])
async def test_both_clients_go_from_ingest_to_recall_and_back(api, kind):
    api.set_policy("strict")
    client = kind(api.product.url, api.token, workspace=api.workspace)
    said = {"claims": [StatedClaim(text=CLAIMS[0])], "said_at": datetime(2024, 5, 1, tzinfo=UTC)}
    receipt = await answer(client.ingest(**said, idempotency_key="once"))
    assert (await answer(client.ingest(**said, idempotency_key="once"))).id == receipt.id

    (proposal,) = (await answer(client.outcome(receipt.id))).proposals
    decision = await answer(client.decide(proposal.id, "approve", version=proposal.version))
    (hit,) = (await answer(client.recall("boiler", review_status="approved"))).items
    assert (hit.id, hit.sources[0].said_at) == (decision.claim_id, said["said_at"])

    await answer(client.edit_memory(hit.id, pinned=True))
    assert "boiler" in (await answer(client.context())).text
    archived = await answer(client.archive(hit.id, reason="Moved out"))
    assert (await answer(client.memories())).items == []
    await answer(client.undo(archived.decision.id))
    assert (await answer(client.request("GET", "/api/memories")))["items"][0]["id"] == hit.id
    assert len(await answer(client.history(hit.id))) >= 3
    await answer(client.close())


async def test_lists_and_events_are_followed_by_both_clients(api, client):
    client.outcome(client.ingest(claims=[{"text": text} for text in CLAIMS]).id)
    past = list(client.every(client.audit, limit=2))
    assert sorted(each.claim_text for each in client.every(client.pending, limit=2)) == sorted(
        CLAIMS
    )
    assert list(islice(client.events(after=past[0].id), len(past) - 1)) == past[1:]
    async with AsyncClient(api.product.url, api.token, workspace=api.workspace) as other:
        assert [event async for event in other.every(other.audit, limit=2)][: len(past)] == past
        assert await anext(other.events(after=past[0].id)) == past[1]


def test_an_import_is_previewed_edited_committed_and_undone(client):
    notes = "\n\n".join(CLAIMS).encode()
    started = client.preview_files({"notes.txt": notes})
    assert next(client.progress(started.id)).import_id == started.id
    assert client.import_outcome(started.id).status == "preview"

    (item,) = client.every(client.import_items, started.id, q="boiler")
    client.edit_import_item(started.id, item.id, text="The boiler is in the cellar.")
    client.select_import_items(started.id, where={}, selected=False)
    client.select_import_items(started.id, ids=[item.id])
    assert client.commit_import(started.id).committed_count == 1
    assert [each.text for each in client.memories().items] == ["The boiler is in the cellar."]

    assert client.undo_import(started.id).committed_count == 0
    assert [each.name for each in client.sources().items] == ["notes.txt"]
    client.discard_import(started.id)
    assert client.memories().items == []


@pytest.mark.parametrize("kind", [Client, AsyncClient])
async def test_both_clients_reach_the_graph_triggers_export_and_erasing(api, kind):
    client, file = kind(api.product.url, api.token, workspace=api.workspace), io.BytesIO()
    await answer(client.create_entity("Project", "../Kite"))
    task = await answer(client.create_entity("Task", "Paint", {"status": "open"}))
    await answer(client.relate("../Kite", "Paint", "has_task"))
    assert [e.target for e in (await answer(client.entity("../Kite"))).edges] == [task.entity_id]
    await answer(client.update_entity("Paint", {"status": "done"}))
    assert [e.name for e in (await answer(client.tasks("../Kite", status="done"))).items] == [
        "Paint"
    ]
    await answer(client.unrelate("../Kite", "Paint"))
    assert (await answer(client.neighbours("Paint"))).edges == []
    assert (await answer(client.say("what do I know about Paint"))).memories

    await answer(client.export(file, "markdown"))
    assert b"Paint" in file.getvalue()
    assert task.memory_id in (await answer(client.erase(task.memory_id))).claim_ids
    await answer(client.erase_workspace(api.workspace))
    assert (await answer(client.entities())).items == []
    await answer(client.close())


class Flaky(httpx.HTTPTransport):
    """Loses each connection in the middle of its second message."""

    def handle_request(self, request):
        response = super().handle_request(request)
        return httpx.Response(response.status_code, content=self._cut(response))

    def _cut(self, response):
        received = b""
        for chunk in response.stream:
            received += chunk
            if received.count(b"\r\n\r\n") >= 2:
                break
        response.close()
        yield received[: received.index(b"\r\n\r\n") + 30]
        raise httpx.ReadError("lost")


def test_events_resume_after_a_lost_connection_with_none_missed_or_repeated(api, client):
    api.propose(CLAIMS[0])
    past = client.audit().items
    with Client(api.product.url, api.token, workspace=api.workspace, transport=Flaky()) as flaky:
        events = (each for each in flaky.events(after=0) if isinstance(each, Event))
        assert list(islice(events, 3)) == past[:3]


def test_refusals_are_raised_as_memwardens_errors(api, client):
    proposal = api.propose(CLAIMS[0])
    agent = Client(client.url, client.create_token("bot", "agent").token)
    for error, cause, call in (
        (NotFound, "no proposal", lambda: client.proposal("prop_what?#")),
        (NotFound, "no proposal", lambda: client.in_workspace("other").proposal(proposal["id"])),
        (InvalidInput, "slash", lambda: client.proposal("../../tokens")),
        (InvalidInput, "exactly one", client.ingest),
        (InvalidInput, "must look like", lambda: Client("localhost:8420")),
        (Conflict, "has changed", lambda: client.decide(proposal["id"], "approve", version=99)),
        (Forbidden, "Only a reviewer", agent.pending),
        (Unauthorized, "not known", lambda: next(Client(client.url, "mw_unknown").events())),
        (Unavailable, "does not answer", Client(f"http://127.0.0.1:{free_port()}", "t").status),
    ):
        with pytest.raises(error, match=cause):
            call()


def test_the_package_loads_no_library_and_the_client_no_server():
    script = """
import sys, memwarden
assert not {"httpx", "pydantic"} & set(sys.modules)
memwarden.Client
assert not {"fastapi", "faststream", "nats", "numpy", "sqlite3"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
