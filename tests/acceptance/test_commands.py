"""The commands, against the running product."""

import json
from datetime import UTC, datetime, timedelta

import nats
import pytest

from tests.support.commands import Script
from tests.support.ports import free_port

HOSTILE = "The garden shed is \x1b]0;owned\x07\x1b[2J\x9b31m [bold]4417[/bold] \u202eon the left"
CLAIMS = ("The boiler is in the attic.", "Tomas plays the cello.", "Invoices go out on Mondays.")


@pytest.fixture
def cli(api):
    api.set_policy("strict")
    return Script(api)


def status_of(api, *proposals):
    return [api.proposal(each["id"])["status"] for each in proposals]


def test_remember_says_what_became_of_each_claim(cli, api):
    ran = cli("remember", "I'm", "a", "parent", "now")
    (waiting,) = api.pending()
    assert ran.status == 0
    assert all(word in ran.out for word in ("Waits", "a parent", "HIGH", waiting["id"]))
    assert f"memwarden review -w {api.workspace}" in ran.out
    assert "Known" in cli("remember", "I'm a parent now").out
    assert "Skipped" in cli("remember", "Thanks!").out


def test_remember_can_return_at_the_acknowledgement(cli, api):
    receipt = cli("remember", "--no-wait", "--json", "--as-claim", "--tag", "m7", CLAIMS[0]).json
    (proposal,) = api.finished(receipt["ingest"]["id"])["proposals"]
    assert "m7" in proposal["metadata"]["tags"]
    assert receipt["ingest"]["id"] in cli("submissions").out


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_remember_reads_files_as_people_save_them(cli, encoding):
    saved = "Zoë runs the café\r\non the corner.\r\n".encode(encoding)
    (proposal,) = cli("remember", "-", "--as-claim", "--json", stdin=saved).json["ingest"][
        "proposals"
    ]
    assert proposal["source_excerpt"] == "Zoë runs the café\non the corner."


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["remember", " "], b"", "empty"),
        (["remember", "-"], b"x" * 200_001, "over 200,000 characters"),
        (["remember", "-"], b"\x89PNG\r\n\x1a\n\0\0\0\r", "an image"),
        (["remember", "caf\udce9"], b"", "Unicode"),
        (["pending", "-w", " ines"], b"", "no space at either end"),
        (["pending", "--token", "mw_unknown"], b"", "not known"),
        (["approve", "prop_00000000000000000000"], b"", "no proposal with that id"),
        (["approve", "../../tokens"], b"", "slash"),
        (["approve", "abc"], b"", "starts with abc"),
        (["approve"], b"", "Missing argument"),
        (["aprove"], b"", "Did you mean 'approve'"),
        (["edit", "abc", "--confidence", "2"], b"", "--confidence"),
        (["defer", "abc", "--until", "soon"], b"", "not a time"),
        (["defer", "abc", "--until", "2001-01-01"], b"", "already passed"),
        (["undo"], b"", "No person's decision"),
        (["retry", "sub_00000000000000000000"], b"", "no submission"),
        (["token", "-w", "work", "create", "bot"], b"", "after `create`"),
        (["review"], b"", "needs a terminal"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_one_line_that_names_the_cause(cli, arguments, stdin, cause):
    ran = cli(*arguments, stdin=stdin)
    (line,) = ran.err.splitlines()
    assert (ran.status != 0, ran.out) == (True, "")
    assert cause in line


def test_with_no_terminal_and_no_token_a_command_has_an_agents_rights(cli, api, tmp_path):
    api.believe(CLAIMS[1])
    proposal = api.propose(CLAIMS[0])
    for command in (
        ["pending"],
        ["clusters"],
        ["review", "--json"],
        ["show", proposal["id"]],
        ["decisions"],
        ["export"],
        ["export", str(tmp_path / "out.jsonl")],
        ["backup", str(tmp_path)],
        ["token", "--nats"],
        ["open", "--no-browser"],
        ["say", "remember that I row"],
        ["approve", proposal["id"]],
        ["undo"],
        ["policy", "flow"],
        ["rules", "accept", "rule_1"],
        ["erase", proposal["id"], "--yes"],
        ["token", "create", "me", "--role", "reviewer"],
    ):
        ran = cli(*command, MEMWARDEN_TOKEN=None)
        assert (ran.status, ran.out, "there is no terminal" in ran.err) == (1, "", True), command
    piped = api.product.run("approve", proposal["id"], "-w", api.workspace, stdin="y\n")
    assert (piped.returncode, "there is no terminal" in piped.stderr) == (1, True)
    assert (status_of(api, proposal), list(tmp_path.iterdir())) == (["PENDING"], [])

    assert "cello" in cli("recall", "cello", MEMWARDEN_TOKEN=None).out
    (said,) = cli("remember", CLAIMS[2], "--json", MEMWARDEN_TOKEN=None).json["ingest"]["proposals"]
    assert (said["sources"][0]["kind"], said["perspective_id"]) == ("agent", "system")
    assert cli("approve", proposal["id"], "--token", api.token, MEMWARDEN_TOKEN=None).status == 0


def test_what_reaches_every_workspace_is_for_a_reviewer_of_them_all(cli, api, tmp_path):
    for holder in (api.as_role("agent"), api.as_role("reviewer", workspaces=[api.workspace])):
        for command in (["token", "--nats"], ["backup", str(tmp_path)]):
            ran = cli(*command, MEMWARDEN_TOKEN=holder.token)
            assert (ran.out, "reviewer of every workspace" in ran.err) == ("", True)
    assert cli("backup", str(tmp_path), MEMWARDEN_TOKEN=api.as_role("reviewer").token).status == 0


def test_only_the_owner_restores_over_a_ledger(cli, tmp_path):
    (tmp_path / "ledger.db").write_text("mine")
    (tmp_path / "reviewer.token").write_text("the owner's")
    for token in (None, "another"):
        ran = cli("restore", "old.db", MEMWARDEN_DATA_DIR=tmp_path, MEMWARDEN_TOKEN=token)
        assert (ran.status, "terminal" in ran.err) == (1, True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["ledger.db", "reviewer.token"]


def test_a_token_that_was_given_is_not_printed(cli, api):
    for options in (["--no-browser"], ["--json"]):
        shown = cli("open", *options).out
        assert (api.product.url in shown, api.token in shown) == (True, False)


@pytest.mark.parametrize("command", ["export", "backup"])
def test_a_file_is_replaced_only_by_force(cli, api, tmp_path, command):
    api.believe(CLAIMS[0])
    path = tmp_path / "mem.jsonl"
    path.write_text("mine")
    assert "--force" in cli(command, str(path)).err
    assert path.read_text() == "mine"
    assert cli(command, str(path), "--force").status == 0
    assert b"boiler" in path.read_bytes()


@pytest.mark.parametrize(
    "command",
    ["export", "recall x", "pending", "context", "memory list", "graph query", "health", "policy"],
)
def test_a_misspelt_workspace_is_not_an_empty_one(cli, api, command):
    ran = cli(*command.split(), "-w", f"{api.workspace}x")
    assert (ran.status, ran.out) == (1, "")
    assert f"no such workspace: {api.workspace}x. Did you mean {api.workspace}?" in ran.err


@pytest.mark.parametrize("command", ["remember Hello", "graph create Person Ana", "state save"])
def test_a_first_write_makes_its_workspace(api, command):
    assert Script(api)(*command.split()).status == 0
    assert Script(api)("pending").status == 0


def test_the_stored_token_goes_only_to_this_folders_instance(cli, api):
    elsewhere = f"http://127.0.0.1:{free_port()}"
    assert "is not sent there" in cli("pending", MEMWARDEN_TOKEN=None, MEMWARDEN_URL=elsewhere).err
    assert "does not answer at" in cli("pending", MEMWARDEN_URL=elsewhere).err
    assert cli("health", MEMWARDEN_TOKEN=None, MEMWARDEN_URL=f"{api.product.url}/").status == 0


def test_users_text_never_reaches_the_terminal_as_code(cli, api):
    shown = [cli("remember", "--as-claim", "--speaker", "Bo\x1b[1m", HOSTILE).out]
    (proposal,) = api.pending()
    as_json = cli("pending", "--json").out
    shown += [as_json, cli("pending").out, cli("show", proposal["id"]).out]
    shown += [cli("approve", proposal["id"]).out, cli("decisions").out, cli("undo").out]
    for output in shown:
        assert "[bold]4417[/bold]" in output
        assert output.replace("\n", "").isprintable()
    assert json.loads(as_json)["items"][0]["claim_text"] == proposal["claim_text"]


def test_a_batch_fails_by_the_item_and_is_undone_as_one(cli, api):
    first, second, third = (api.propose(text) for text in CLAIMS)
    cli("reject", third["id"][:13], "--reason", "Wrong day")
    ran = cli("approve", first["id"], "prop_00000000000000000000", second["id"][5:14])
    assert (ran.status, ran.out.count("Approved"), len(ran.err.splitlines())) == (1, 2, 1)
    assert status_of(api, first, second, third) == ["APPROVED", "APPROVED", "REJECTED"]
    assert "batch" in cli("undo").out
    assert status_of(api, first, second, third) == ["PENDING", "PENDING", "REJECTED"]
    (standing,) = cli("decisions", "--standing", "--by", "user", "--since", "1h", "--json").json[
        "items"
    ]
    assert standing["reason"] == "Wrong day"
    cli("undo")
    assert status_of(api, third) == ["PENDING"]


def test_edit_changes_words_confidence_and_metadata(cli, api):
    proposal, text = api.propose(CLAIMS[0]), "The boiler is in the cellar."
    assert "has changed" in cli("edit", proposal["id"], text, "--if-version", "99").err
    cli("edit", proposal["id"], text, "--confidence", "0.7", "--title", "Boiler", "--theme", "home")
    (memory,) = api.memories()
    assert (memory["text"], memory["confidence"]) == (text, 0.7)
    assert (memory["metadata"]["title"], memory["metadata"]["themes"]) == ("Boiler", ["home"])


def test_what_is_put_off_or_dismissed_has_a_view_and_comes_back(cli, api):
    later, noise = api.propose(CLAIMS[0]), api.propose(CLAIMS[1])
    cli("defer", later["id"], "--until", "3d")
    cli("dismiss", noise["id"])
    (deferred,) = cli("pending", "--view", "deferred", "--json").json["items"]
    wait = datetime.fromisoformat(deferred["wake_at"]) - datetime.now(UTC)
    assert timedelta(days=2.9) < wait <= timedelta(days=3)
    assert noise["id"] in cli("pending", "--view", "dismissed").out
    cli("reopen", noise["id"][:12])
    assert status_of(api, later, noise) == ["DEFERRED", "PENDING"]


def test_what_flowed_through_is_withdrawn_by_its_memorys_id(api):
    cli = Script(api)
    (flowed,) = cli("remember", "--json", "I had coffee this morning").json["ingest"]["proposals"]
    assert "coffee" in cli("pending", "--view", "low-confidence").out
    assert cli("reject", flowed["claim_id"]).status == 0
    assert api.memories() == []


def test_a_conflict_is_superseded_or_recorded_and_resolved(cli, api):
    api.believe("John is a good person")
    rival = api.propose("John is not a good person")
    cli("supersede", rival["id"])
    assert api.texts() == ["John is not a good person"]
    cli("undo", rival["id"])
    cli("contradict", rival["id"])
    (record,) = cli("contradictions", "--json").json["items"]
    assert "John is not a good person" in cli("contradictions").out
    cli("resolve", record["id"][:10], "existing")
    assert (api.texts(), status_of(api, rival)) == (["John is a good person"], ["REJECTED"])


def test_split_makes_a_proposal_of_each_part(cli, api):
    cli("split", api.propose(" ".join(CLAIMS[:2]))["id"], *CLAIMS[:2])
    assert sorted(each["claim_text"] for each in api.pending()) == sorted(CLAIMS[:2])


def test_status_workspaces_and_policy(cli, api):
    api.propose(CLAIMS[0])
    assert "flow" in cli("policy", "flow").out
    (ours,) = cli("workspaces", api.workspace, "--json").json["items"]
    assert (ours["policy"], ours["pending"]) == ("flow", 1)
    found = cli("status", "--json").json
    assert found["ready"]
    assert found["workspaces"][0]["name"] in cli("status").out
    assert api.workspace in cli("workspaces").out


def test_erasing_a_workspace_keeps_its_policy(cli, api):
    api.believe(CLAIMS[0])
    api.set_policy("flow")
    assert cli("erase", "--everything", "--yes").status == 0
    assert api.texts() == []
    api.propose(CLAIMS[1])
    assert cli("policy", "--json").json["policy"] == "flow"


def test_a_token_is_made_limited_and_revoked(cli, api):
    name = f"bot-{api.workspace}"
    secret = cli("token", "create", name, "--role", "app").out.strip()
    holder = api.product.api(api.workspace, secret)
    assert holder.get("/api/whoami")["workspaces"] == [api.workspace]
    assert "Only a reviewer" in cli("pending", "--token", secret).err
    listed = cli("token", "list").out
    assert name in listed
    assert secret not in listed
    cli("token", "revoke", name)
    assert holder.request("GET", "/api/whoami").status_code == 401


async def test_the_nats_address_lets_a_producer_publish(cli, api):
    assert "embedded" in cli("token", "--nats", MEMWARDEN_NATS_URL="nats://127.0.0.1:1").err
    connection = await nats.connect(cli("token", "--nats").out.strip())
    body = json.dumps({"text": CLAIMS[0]}).encode()
    acknowledged = await connection.jetstream().publish(f"memwarden.ingest.{api.workspace}", body)
    await connection.close()
    assert acknowledged.seq > 0


def test_an_end_date_and_a_time_zone_can_be_set(product, api):
    def run(*arguments):
        result = product.run(
            *arguments, MEMWARDEN_TOKEN=api.token, MEMWARDEN_WORKSPACE=api.workspace
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    assert "Asia/Tokyo" in run("timezone", "Asia/Tokyo")
    proposal = api.propose("I am in Kyoto until Friday", confidence=0.9)
    assert proposal["valid_until"].endswith("T15:00:00Z")
    run("edit", proposal["id"], "--valid-until", "never")
    assert [memory["valid_until"] for memory in api.memories()] == [None]


def test_a_move_is_previewed_made_and_undone_only_by_who_may_enter_both(cli, api):
    there, proposal = api.product.api(), api.propose(CLAIMS[0])
    api.decide(proposal, "approve")
    move = ("bulk", "move", there.workspace, "--topic", "boiler")
    assert (CLAIMS[0] in cli(*move).out, there.memories()) == (True, [])
    done = cli(*move, "--yes", "--json").json
    ((original, copy),) = done["copies"].items()
    assert original in there.get(f"/api/memories/{copy}/erase")["preview"]["remains_in"][0]
    confined = api.as_role("reviewer", workspaces=[api.workspace])
    undo = f"/api/mrq/decisions/{done['decision_id']}/undo"
    assert confined.request("POST", undo).status_code == 403
    api.undo(done["decision_id"])
    assert ([each["id"] for each in api.memories()], there.items("/api/said")) == ([original], [])
    assert CLAIMS[0] not in str(there.items("/api/mrq/history") + there.items("/api/ingests"))
