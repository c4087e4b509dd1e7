"""The mirror, with real files and real git."""

import json
import os
import subprocess

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from memwarden.db.paging import Window
from memwarden.ledger.journal import Author
from memwarden.model.claims import Relation
from memwarden.model.decision import Action, DecidedBy, DecisionOptions
from memwarden.model.erasure import Erasable
from memwarden.model.palace import Plan
from memwarden.model.state import WorkingState
from memwarden_services.decider import decisions
from memwarden_services.erasure import erase as erasure
from memwarden_services.erasure import plan
from memwarden_services.erasure.purging import Purger
from memwarden_services.erasure.routes import remains_of
from memwarden_services.memories import forgetting
from memwarden_services.mirror import block, pages, queries
from memwarden_services.mirror.service import Mirrors
from memwarden_services.palaces import palaces
from memwarden_services.upkeep import runs
from memwarden_services.working_state import routes
from tests.support.desk import OWNER
from tests.support.erasing import SECRET, holding

IDENTITY = {"sensitivity": "identity"}


class Vault:
    def __init__(self, desk, root):
        self.desk, self.root, self.news = desk, root, {}
        self.restart()

    def restart(self):
        self.mirrors = Mirrors(self.desk.ledger, self.news)

    async def sync(self):
        assert await self.mirrors.sync(), self.news
        await self.desk.drain()

    def read(self, file):
        return (self.root / file).read_text()

    def edit(self, file, old, new, *, save=str.encode):
        assert old in self.read(file)
        (self.root / file).write_bytes(save(self.read(file).replace(old, new)))
        os.utime(self.root / file, (0, 0))

    def git(self, *arguments):
        command = ["git", "-C", self.root, *arguments]
        return subprocess.run(command, capture_output=True, errors="replace", check=True).stdout

    def holding(self, text):
        files = (path for path in self.root.rglob("*.md") if text in path.read_text())
        return sorted(path.relative_to(self.root).as_posix() for path in files)

    async def erase(self, kind, target_id):
        """Returns where the words remain."""
        which, ledger = ("default", Erasable(kind), target_id), self.desk.ledger
        remains = await remains_of(ledger, "default", await ledger.read(plan.of, *which))
        await ledger.write(erasure.erase, *which, "owner")
        await Purger(ledger, [self.mirrors.erase]).purge()
        return sorted(os.path.relpath(path, self.root) for path in remains)

    def commit(self, *options):
        self.git("-c", "user.name=Noor", "-c", "user.email=n@example.com", "commit", *options)


@pytest.fixture
async def vault(desk, tmp_path):
    await desk.ledger.write(queries.turn_on, "default", str(tmp_path / "vault"), "owner", git=True)
    vault = Vault(desk, tmp_path / "vault")
    await vault.sync()
    return vault


async def test_a_teams_rules_go_into_a_block_and_edits_to_it_come_back(desk, shelf, tmp_path):
    team, own = Vault(desk, tmp_path), "# Ours\r\n\r\nRead me caf\xe9.\r\n".encode("cp1252")
    file = tmp_path / "AGENTS.md"
    file.write_bytes(own)
    block.begin(file)
    await desk.ledger.write(queries.turn_on, "default", str(file), "owner", git=False)
    for text in ("Use `pnpm`", "Tag <!-- memwarden:end --> first", "Squash commits", SECRET):
        await shelf.edit(last := await shelf.keep(text), store="procedural")
    await desk.believe("I was born in Ghent", traits=IDENTITY)
    await desk.say("This one waits")
    await team.sync()
    assert await team.erase("memory", last) == []
    written = file.read_bytes()
    assert written.startswith(own)
    assert (written.count(b"\r\n- "), written.count(b"<!-- memwarden:end")) == (3, 1)

    edited = written.replace(b"`pnpm`", b"`bun`").replace(b"- Squash", b"- Sign releases\r\n#")
    edited = b"".join(line for line in edited.splitlines(True) if not line.startswith(b"# commits"))
    file.write_bytes(edited)
    os.utime(file, (0, 0))
    await team.sync()
    waiting = {each.claim_text: each for each in await desk.pending()}
    assert set(waiting) == {"Use `bun`", "Sign releases", "This one waits"}
    assert file.read_bytes() == edited

    await desk.decide(waiting["Use `bun`"], "APPROVE")
    await desk.decide(waiting["Sign releases"], "REJECT")
    (squash,) = await desk.ledger.read(
        lambda db: db.column("SELECT id FROM waiting_forget_requests")
    )
    await desk.ledger.write(lambda tx: tx.update("forget_requests", squash, status="declined"))
    await team.sync()
    found = [word in file.read_bytes() for word in (b"bun", b"pnpm", b"Sign", b"Squash", own)]
    assert found == [True, False, False, True, True]


async def test_each_store_has_its_place(desk, shelf, vault):
    born = await desk.believe("I was born in Ghent", traits=IDENTITY)
    tea = await desk.say("I had tea", 0.3)
    pinned = await shelf.keep("../../etc/passwd is no path")
    await shelf.edit(pinned, pinned=True)
    steps = await shelf.keep("Tag before you release")
    await shelf.edit(steps, store="procedural")
    await desk.say("This one waits")
    await desk.ledger.write(routes._save, "default", OWNER, WorkingState(current_task="Weeding"))
    await vault.sync()

    entity = f"memory/graph/entities/{born.entity_id}.md"
    assert vault.holding("Ghent") == ["IDENTITY.md", "MEMORY.md", entity]
    assert vault.holding("I had tea") == [f"memory/episodes/{tea.said_at.astimezone():%F}.md"]
    assert vault.holding("passwd") == ["MEMORY.md", f"memory/vault/{pinned}.md"]
    assert vault.holding("Tag before") == [f"memory/procedures/{steps}.md"]
    assert (vault.holding("Weeding"), vault.holding("waits")) == (["SESSION-STATE.md"], [])
    assert f"(entities/{born.entity_id}.md)" in vault.read("memory/graph/index.md")
    assert vault.git("status", "--porcelain") == ""


async def test_front_matter_tells_provenance_and_supersession(desk, vault):
    old = await desk.believe("My dentist is Aho", source={"ref": 'a: "b"\n---'})
    desk.relate("My dentist is Aho", Relation.UPDATE, "My dentist is Brandt")
    new = await desk.decide(await desk.say("My dentist is Brandt"), "SUPERSEDE")
    await vault.sync()

    (file,) = vault.holding("Brandt")
    first, second = yaml.safe_load(vault.read(file).split("\n---\n")[0])["memories"]
    assert (first["supersedes"], second["superseded_by"]) == ([old.claim_id], new.claim_id)
    assert (first["reviewed_by"], second["sources"][0]["ref"]) == (OWNER.actor, 'a: "b"\n---')


async def test_a_decision_or_a_batch_is_one_commit_with_its_actor_and_a_note(desk, vault):
    one, *others = [await desk.say(text) for text in ("Vans rust", "Kilns crack", "Sheds leak")]
    decision = await desk.decide(one, "APPROVE", reason="Seen it.")
    for proposal in others:
        await vault.sync()
        vault.restart()
        author = Author(actor="reviewer:Noor", decided_by=DecidedBy.USER, batch_id="batch_1")
        arguments = (author, Action.APPROVE, proposal.id, DecisionOptions())
        await desk.ledger.write(decisions.decide, "default", *arguments)
    await vault.sync()
    await desk.undo(decision)
    await vault.sync()

    assert vault.git("log", "--format=%an: %s").splitlines()[:-1] == [
        f"{OWNER.actor}: UNDO APPROVE by {OWNER.actor}",
        "reviewer:Noor: APPROVE 2 by reviewer:Noor",
        f"{OWNER.actor}: APPROVE by {OWNER.actor}",
    ]
    assert json.loads(vault.git("notes", "show", "HEAD~2"))["reason"] == "Seen it."
    assert "+- Vans rust" in vault.git("show", "HEAD~2")
    assert len(vault.read("memory/meta/audit.log").splitlines()) == 4


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: text.replace("\n", " \r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
    ],
    ids=["plain", "windows", "utf-16", "cp1252"],
)
async def test_a_hand_edit_waits_as_a_proposal_and_is_never_overwritten(desk, vault, save):
    await desk.believe("I was born in Ghent", traits=IDENTITY)
    await vault.sync()
    await desk.set_policy("flow")
    vault.edit(
        "MEMORY.md", "- I was born in Ghent", "I keep bees\n- I was born in Liège", save=save
    )
    edited = (vault.root / "MEMORY.md").read_bytes()
    await desk.believe("I am a nurse", traits=IDENTITY)
    for _ in range(2):
        await vault.sync()
        vault.restart()

    moved, bees = await desk.pending()
    assert (moved.claim_text, bees.claim_text) == ("I was born in Liège", "I keep bees")
    assert (vault.root / "MEMORY.md").read_bytes() == edited
    assert vault.news[str(vault.root)].edited == ["MEMORY.md"]

    await desk.decide(moved, "APPROVE")
    await desk.decide(bees, "REJECT")
    await vault.sync()
    assert await desk.believed() == ["I am a nurse", "I was born in Liège"]
    assert [word in vault.read("MEMORY.md") for word in ("nurse", "Liège", "bees")] == [1, 1, 0]
    assert [path.read_bytes() for path in (vault.root / "edits").iterdir()] == [edited]
    assert await desk.pending() == []


async def test_a_deleted_line_asks_to_forget(desk, vault):
    memory_id = (await desk.believe("I was born in Ghent", traits=IDENTITY)).claim_id
    await vault.sync()
    vault.edit("MEMORY.md", f"- I was born in Ghent ^{memory_id.replace('_', '-')}", "")
    await vault.sync()
    (request,) = (await desk.ledger.read(forgetting.waiting, "default", Window())).items
    assert (request.memory_id, await desk.believed()) == (memory_id, ["I was born in Ghent"])


async def test_a_file_of_ones_own_is_left_alone_and_a_deleted_page_returns(desk, vault):
    (vault.root / "Ideas.md").write_text("- Buy a kiln\n")
    (vault.root / "MEMORY.md").unlink()
    await vault.sync()
    assert (vault.read("Ideas.md"), await desk.pending()) == ("- Buy a kiln\n", [])
    assert "# Core memory" in vault.read("MEMORY.md")


@pytest.mark.parametrize("active", [True, False])
async def test_an_erase_reaches_the_files_the_edits_and_the_history(desk, vault, active):
    secret = await desk.believe(SECRET, traits=IDENTITY)
    await vault.sync()
    vault.edit("MEMORY.md", "# Core memory", "# Core memory\nI keep bees")
    if not active:
        await desk.ledger.write(queries.turn_off, "default", "owner")

    assert await vault.erase("memory", secret.claim_id) == []

    assert await holding(desk, "quillfern") == []
    assert vault.holding("I keep bees") == ["MEMORY.md"]
    objects = vault.git("cat-file", "--batch-all-objects", "--batch")
    assert "quillfern" not in objects
    assert vault.git("rev-list", "--all", "--count") == f"{int(active)}\n"


async def test_a_line_that_was_written_by_hand_goes_from_the_copy_that_was_set_aside(desk, vault):
    vault.edit("SOUL.md", "boundaries", f"boundaries\n\n## Mine\n- {SECRET}\n- I keep bees")
    await vault.sync()
    secret, _ = [await desk.decide(each, "APPROVE") for each in await desk.pending()]
    await vault.sync()

    assert await vault.erase("memory", secret.claim_id) == []

    assert await holding(desk, "quillfern") == []
    assert [file.startswith("edits/") for file in vault.holding("## Mine\n- I keep bees")] == [True]


@pytest.mark.parametrize("kind", ["memory", "workspace"])
async def test_an_erase_leaves_the_owners_repository_and_files_whole(desk, tmp_path, kind):
    vault = Vault(desk, tmp_path / "vault")
    await desk.ledger.write(queries.turn_on, "default", str(vault.root), "owner", git=False)
    secret = await desk.believe(SECRET)
    await vault.sync()
    await desk.ledger.write(queries.turn_off, "default", "owner")
    own = {
        "edits/novel.md": "It was a dark night.",
        "memory/episodes/2001-01-01.md": "- A diary of my own",
        "draft.md.1.tmp": "Unsaved",
        "gym.txt": "Remember: my locker word is Quillfern.",
    }
    for file, text in own.items():
        (vault.root / file).parent.mkdir(exist_ok=True)
        (vault.root / file).write_text(text)
    vault.git("init", "-q")
    vault.git("add", ".")
    vault.commit("-m", "Mine")
    before = vault.git("log", "--patch")

    remains = await vault.erase(kind, secret.claim_id if kind == "memory" else "default")

    assert remains == [".git", "gym.txt"]
    assert {file: vault.read(file) for file in own} == own
    assert (vault.git("log", "--patch"), vault.holding("quillfern")) == (before, [])
    assert await desk.pending() == []


async def test_a_history_that_the_owner_has_added_to_stays_and_is_named(desk, vault):
    (vault.root / "Ideas.md").write_text("- Buy a kiln\n")
    vault.git("add", "Ideas.md")
    secret = await desk.believe(SECRET)
    await vault.sync()
    assert vault.git("status", "--porcelain") == "A  Ideas.md\n"
    vault.commit("-m", "Mine")

    assert await vault.erase("memory", secret.claim_id) == [".git"]

    assert "Mine" in vault.git("log", "--format=%s")
    assert "quillfern" not in vault.git("grep", "-h", "", "HEAD")


async def test_a_repository_around_the_mirror_is_named(desk, vault):
    notes = Vault(desk, vault.root.parent / "notes")
    await desk.ledger.write(queries.turn_on, "default", str(notes.root / "m"), "owner", git=False)
    secret = await desk.believe(SECRET)
    await vault.sync()
    notes.git("init", "-q")
    notes.git("add", ".")
    notes.commit("-m", "Mine")
    assert await vault.erase("memory", secret.claim_id) == ["../notes/.git"]


async def test_an_erased_workspace_takes_its_mirror_along(desk, vault):
    await desk.believe(SECRET)
    await vault.sync()
    await vault.erase("workspace", "default")
    assert (await holding(desk, "quillfern"), list(vault.root.rglob("*.md"))) == ([], [])
    assert await desk.ledger.read(queries.everywhere) == []


@given(st.text(st.sampled_from("ab1. _*-+#[]()<>!`~|^$%=&;\\\n:é"), min_size=1).filter(str.strip))
def test_any_text_stays_text_and_reads_back_as_no_edit(text):
    content = pages.Page(text, {"": [pages.Line.of_memory("mem_0a", text, {})]}).render()
    assert pages.is_untouched(pages.normalised(content))
    assert pages.edits_in(content) == []
    tokens = MarkdownIt().parse(content.splitlines()[-1])
    assert [token.type for token in tokens][:4] == [
        *("bullet_list_open", "list_item_open", "paragraph_open", "inline")
    ]
    assert all(part.type == "text" or part.content == "<br>" for part in tokens[3].children)


async def test_a_line_can_be_the_first_thing_that_a_workspace_holds(desk, vault):
    vault.edit(
        "SOUL.md",
        "boundaries",
        "boundaries\n\n- Never book early flights\n<private>\n- I owe Audun\n</private>",
    )
    await vault.sync()
    (proposal,) = await desk.pending()
    await desk.decide(proposal, "APPROVE")
    await vault.sync()
    assert "- Never book early flights ^mem-" in vault.read("MEMORY.md")


async def test_the_graph_palaces_and_reflections_are_mirrored_and_erased(desk, vault):
    secret = await desk.believe("Quillfern keeps the locker", claim={"entity": "Quillfern"})
    rooms = [{"name": "Hall", "memory_ids": [secret.claim_id]}]
    author, house = Author.person(OWNER), Plan(name="House", rooms=rooms)
    built = await desk.ledger.write(palaces.build, "default", author, house)
    run = await desk.ledger.write(runs.request, "default", "reflection", "me", dry_run=False)
    finding = {"kind": "pattern", "memory_ids": [], "proposal_id": (await desk.say("I nap")).id}
    await desk.ledger.write(runs.finish, run, {"read": 3, "findings": [finding]})
    await vault.sync()

    assert "Person" in yaml.safe_load(vault.read("memory/ontology/schema.yaml"))["types"]
    graph = [json.loads(line) for line in vault.read("memory/ontology/graph.jsonl").splitlines()]
    assert "Quillfern" in [line["entity"]["name"] for line in graph if "entity" in line]
    assert f"memory/palaces/{built.palace.id}.md" in vault.holding("keeps the locker")
    assert ("waiting" in vault.read("memory/meta/reflection-log.md"), vault.holding("I nap")) == (
        True,
        [],
    )
    assert vault.git("status", "--porcelain") == ""
    assert await vault.erase("memory", secret.claim_id) == []
    assert "Quillfern" not in vault.read("memory/ontology/graph.jsonl") + vault.git("log", "-p")
