"""Imports through the real product: HTTP, the reader's process, the workers and the commands."""

import json

import nats
import pytest

from memwarden.hosting.nats_server import producer_url
from memwarden.runtime.folder import DataFolder
from tests.support.commands import Script, terminal
from tests.support.importing import facts_csv
from tests.unit.readers.builders import chatgpt, code_record, lines, said, zipped

HARVEST = "/api/harvest"
FACTS = [
    "The boiler is in the attic",
    "Tomas plays the cello",
    "Our van is a blue Transit",
    "Staging listens on port 8041",
    "The depot uses forklifts",
]


def upload(api, *files, **params):
    response = api.request(
        "POST", f"{HARVEST}/preview", files=[("file", file) for file in files], params=params
    )
    assert response.status_code == 202, response.text
    return response.json()["import"]


def ready(api, found):
    """Imports get only spare processor time, so on a busy machine one wait is not enough."""
    for _ in range(5):
        found = api.get(f"{HARVEST}/imports/{found['id']}", wait=60)["import"]
        if found["status"] != "processing":
            return found
    raise AssertionError(found)


def preview(api, name, content):
    return ready(api, upload(api, (name, content)))


def items_of(api, found, **wanted):
    items = api.items(f"{HARVEST}/imports/{found['id']}/items", **wanted)
    return {item["claim_text"]: item for item in items}


def commit(api, found, **choice):
    return api.post(f"{HARVEST}/commit", {"import_id": found["id"], **choice})["import"]


def test_nothing_is_memory_before_the_commit_and_a_rejection_is_not_asked_again(api):
    with api.stream(f"{HARVEST}/progress") as progress:
        found = preview(api, "facts.csv", facts_csv(*FACTS))
        last = next(message for message in progress if message["phase"] == "idle")
    shown = items_of(api, found, limit=2)
    assert (last["status"], found["item_count"], sum(found["types"].values())) == ("preview", 5, 5)
    assert api.get("/api/search", q="boiler")["items"] == api.pending() == api.memories() == []

    api.post(f"{HARVEST}/imports/{found['id']}/reject", {"ids": [shown[FACTS[4]]["id"]]})
    after = commit(api, found, selected_ids=[shown[text]["id"] for text in FACTS[:4]])
    again = preview(api, "facts.csv", facts_csv(*FACTS))

    assert (after["status"], api.texts()) == ("committed", sorted(FACTS[:4]))
    assert api.get("/api/search", q="boiler")["items"][0]["text"] == FACTS[0]
    assert (again["status"], again["known"], api.pending()) == ("empty", 5, [])

    assert api.post(f"{HARVEST}/imports/{found['id']}/undo")["import"]["status"] == "preview"
    assert api.memories() == []


async def test_progress_is_announced_on_nats_without_any_text(api, product):
    async with await nats.connect(producer_url(DataFolder(product.data_dir))) as connection:
        announced = await connection.subscribe(f"memwarden.progress.{api.workspace}.*")
        await connection.flush()
        found = upload(api, ("boiler.csv", facts_csv(FACTS[0])))
        messages = [await announced.next_msg(timeout=60)]
        while json.loads(messages[-1].data)["phase"] != "idle":
            messages.append(await announced.next_msg(timeout=60))

    assert messages[-1].subject.endswith(found["id"])
    assert json.loads(messages[-1].data)["status"] == "preview"
    assert not [message for message in messages if b"boiler" in message.data]


def test_a_large_export_with_one_broken_conversation_is_partial_and_says_why(api):
    essay = said("assistant", "Here is the long answer that you wanted. " * 640_000)
    sound = chatgpt("Bees", "I keep bees.", essay)
    export = json.dumps([sound, {"id": "b", "title": "Torn", "mapping": "no messages here"}])
    assert len(export) > 25_000_000

    found = preview(api, "conversations.json", export)

    assert (found["status"], found["conversations"], found["error_count"]) == ("partial", 1, 1)
    (error,) = found["errors"]
    assert error["conversation"] == "Torn"
    assert error["cause"]

    mended = ("conversations.json", json.dumps([chatgpt("Torn", "I play the oboe.")]))
    assert ready(api, upload(api, mended, retry=found["id"]))["errors"] == []


def test_machine_text_and_secrets_are_kept_nowhere(api, product):
    secret = "ghp_" + "Zq7w" * 9
    result = [{"type": "tool_result", "tool_use_id": "t", "content": "I live in Quillfern."}]
    session = lines(code_record("user", result, uuid="a"))
    chat = [chatgpt(f"Key {secret}", f"Deploys run on Fridays. export SHIP_TOKEN={secret}")]
    files = [("session.jsonl", session), ("chats.zip", zipped({"conversations.json": chat}))]

    found = ready(api, upload(api, *files))

    assert {item["source"] for item in items_of(api, found).values()} <= {"chatgpt"}
    assert found["errors"] == []
    assert product.files_holding(secret) == product.files_holding("Quillfern") == []
    assert list((product.data_dir / "uploads").iterdir()) == []


def test_an_erased_claim_does_not_return_with_a_sync(api, product, tmp_path):
    notes, word = tmp_path / "notes.csv", "marrowvetch"
    notes.write_text(facts_csv(f"My locker word is {word}"))
    found = ready(api, api.post(f"{HARVEST}/preview", {"path": str(notes)})["import"])
    commit(api, found, filter={})
    api.post(f"/api/memories/{api.memories()[0]['id']}/erase")

    notes.write_text(facts_csv(f"My locker word is {word}", FACTS[0]))
    (source,) = api.items(f"{HARVEST}/sources")
    synced = ready(api, api.post(f"{HARVEST}/sources/{source['id']}/sync")["import"])

    assert list(items_of(api, synced)) == [FACTS[0]]
    assert product.files_holding(word) == []


def test_others_may_upload_but_not_read_a_path_or_a_preview_or_commit(api, product, tmp_path):
    agent = api.as_role("agent")
    found = ready(agent, agent.post(f"{HARVEST}/preview", {"data": facts_csv(FACTS[0])})["import"])
    own = f"{HARVEST}/imports/{found['id']}"

    assert items_of(api, found)[FACTS[0]]["perspective_id"] == "system"
    for caller, method, path, body, status in [
        (agent, "POST", f"{HARVEST}/preview", {"path": str(tmp_path)}, 403),
        (agent, "POST", f"{HARVEST}/sources/{found['source_ids'][0]}/sync", None, 403),
        (agent, "POST", f"{HARVEST}/commit", {"import_id": found["id"]}, 403),
        (agent, "GET", f"{own}/items", None, 403),
        (agent, "GET", "/api/export", None, 403),
        (api.as_role("app"), "GET", own, None, 404),
        (product.api(), "GET", own, None, 404),
        (
            api,
            "POST",
            f"{HARVEST}/preview",
            {"path": str(product.data_dir / "reviewer.token")},
            403,
        ),
        (api, "POST", f"{HARVEST}/preview", {"path": str(tmp_path / "missing")}, 422),
        (api, "POST", f"{HARVEST}/preview", {"source": "csv"}, 422),
        (api, "POST", f"{HARVEST}/commit", {"import_id": found["id"], "selected_ids": ["x"]}, 404),
        (api, "POST", f"{HARVEST}/sources/{found['source_ids'][0]}/sync", None, 409),
    ]:
        assert caller.request(method, path, json=body).status_code == status, (method, path)


def test_an_upload_that_breaks_off_leaves_nothing(api, product):
    body = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\nI keep'
    headers = {"Content-Type": "multipart/form-data; boundary=b"}

    response = api.request("POST", f"{HARVEST}/preview", content=body, headers=headers)

    assert (response.status_code, api.items(f"{HARVEST}/imports")) == (422, [])
    assert list((product.data_dir / "uploads").iterdir()) == []


def test_the_commands_export_a_workspace_and_restore_it(api, product, tmp_path):
    api.believe(FACTS[0])
    copy, path = product.api(), tmp_path / "export.jsonl"
    assert Script(api)("export", str(path)).status == 0

    unasked = Script(copy)("import", str(path), "--upload")
    assert (unasked.status, copy.memories()) == (0, [])
    assert FACTS[0] in unasked.out

    assert Script(copy)("import", str(path), "--yes", MEMWARDEN_TOKEN=None).status == 1
    done = Script(copy)("import", str(path), "--yes", "--json").json["import"]
    assert (done["status"], copy.texts()) == ("committed", [FACTS[0]])


def test_the_command_uploads_folders_and_pipes_and_fails_on_an_unknown_format(api, tmp_path):
    (tmp_path / "facts.csv").write_text(facts_csv(FACTS[0]))
    (tmp_path / "scan.pdf").write_bytes(b"%PDF-1.7\0")
    script = Script(api)

    both = script("import", str(tmp_path), "-", "--json", stdin=facts_csv(FACTS[1]).encode())
    unknown = script("import", str(tmp_path / "scan.pdf"))

    assert sorted(items_of(api, both.json["import"])) == FACTS[:2]
    assert unknown.status == 1
    assert "unknown format" in unknown.err


def test_the_servers_paths_are_for_a_reviewer_of_every_workspace(api, tmp_path):
    tenant, broken = api.as_role("reviewer", workspaces=[api.workspace]), tmp_path / "notes.json"
    broken.write_text("{]")
    for path in (broken, tmp_path / "missing"):
        asked = tenant.request("POST", "/api/harvest/preview", json={"path": str(path)})
        assert (asked.status_code, "every workspace" in asked.text) == (403, True)

    import_id = api.post("/api/harvest/preview", {"path": str(broken)})["import"]["id"]
    assert api.get(f"/api/harvest/imports/{import_id}", wait=60)["import"]["retryable"]
    assert tenant.request("POST", f"/api/harvest/imports/{import_id}/retry").status_code == 403
    assert [each["path"] for each in tenant.items("/api/harvest/sources")] == [None]


SAID = {"ana": "I keep bees on the roof.", "bo": "I restore old harmoniums."}
DUMPS = {
    "mem0.json": json.dumps([{"id": u, "user_id": u, "memory": text} for u, text in SAID.items()]),
    "sheet.csv": "user,memory\n" + "".join(f"{user},{text}\n" for user, text in SAID.items()),
    "claude.json": json.dumps(
        [
            {"account": {"uuid": user}, "chat_messages": [{"sender": "human", "text": text}]}
            for user, text in SAID.items()
        ]
    ),
}


@pytest.mark.parametrize("name", DUMPS)
def test_a_dump_of_several_users_asks_whose_to_take(api, product, tmp_path, name):
    (tmp_path / name).write_text(DUMPS[name])
    for choice in ([], ["--user", "anna"]):
        asked = Script(api)("import", str(tmp_path / name), "--yes", "--all", *choice)
        assert (asked.status, "--user: ana (1), bo (1)" in asked.err) == (1, True)
    assert api.texts() == []

    assert (
        Script(api)("import", str(tmp_path / name), "--yes", "--all", "--user", "ana").status == 0
    )
    (source,) = api.items("/api/harvest/sources")
    assert Script(api)("imports", "sync", source["id"], "--yes").status == 0
    assert ["bees" in text for text in api.texts()] == [True]
    assert product.files_holding("harmoniums") == []


def test_at_a_terminal_it_asks_across_files(api, tmp_path):
    for user in ("ana", "cy"):
        (tmp_path / f"{user}.json").write_text(
            json.dumps([{"user_id": user, "memory": f"Rows with {user}"}])
        )
    with terminal(api, "import", *map(str, sorted(tmp_path.glob("*.json"))), "--all") as screen:
        assert "1 ana 2 cy" in screen.expect("Enter for none")
        assert "with ana" not in screen.press("2\n", until="Commit 1 of them?")
        screen.press("y\n", until="1 committed")
    assert api.texts() == ["Rows with cy"]


def test_the_shape_of_a_note_is_kept_in_its_claims(api):
    steps = "Our release steps are always:\n1. bump the version\n2. run make dist\n3. upload"
    note = (
        f"- `pnpm e2e` - Run the browser tests before merging\n\n{steps}\n\n"
        "> [!quote] From an interview\n> I left my husband in 2019.\n\n"
        "## Anke Voss\n- Allergic to shellfish\n\n## Bo Lund\n- Allergic to shellfish\n"
    )
    assert set(items_of(api, preview(api, "notes.md", note))) == {
        "pnpm e2e - Run the browser tests before merging",
        steps,
        "Anke Voss: Allergic to shellfish",
        "Bo Lund: Allergic to shellfish",
    }


def test_a_chat_log_asks_which_speaker_is_the_owner(api, tmp_path):
    api.call("PATCH", f"/api/workspaces/{api.workspace}", {"time_zone": "Asia/Tokyo"})
    log = "25/03/2024, 10:01 - Ana: I live in Porto.\n25/03/2024, 10:02 - Ben: I live in Leeds.\n"
    (tmp_path / "chat.txt").write_text(log)
    with terminal(api, "import", str(tmp_path / "chat.txt")) as screen:
        assert "1 Ana 2 Ben" in screen.expect("Which is you?")
        assert "said by Ben" in screen.press("1\n", until="of them?")
    (found,) = api.items(f"{HARVEST}/imports")
    said_by = {item["perspective_id"]: item["said_at"] for item in items_of(api, found).values()}
    assert said_by == {"user": "2024-03-25T01:01:00Z", "speaker:Ben": "2024-03-25T01:02:00Z"}


def test_the_command_says_how_it_read_a_sheet_and_takes_corrections(api, tmp_path):
    sheet = tmp_path / "a.csv"
    sheet.write_bytes("kto,fact\nŁucja,Mieszka w Łodzi i pracuje w szpitalu".encode("cp1250"))
    shown = Script(api)("import", str(sheet), "--column", "kto=about").out
    assert "Read as Windows-1250" in shown
    assert "kto=about, fact=text" in shown
    assert "NAME=ROLE" in Script(api)("import", str(sheet), "--column", "kto=who").err
    (source,) = api.items(f"{HARVEST}/sources")
    assert Script(api)("imports", "rename-source", source["id"], "Family").status == 0
    assert "Family" in Script(api)("imports", "sources").out
    assert Script(api)("imports", "remove-source", source["id"]).status == 0
    assert api.items(f"{HARVEST}/sources") == []
