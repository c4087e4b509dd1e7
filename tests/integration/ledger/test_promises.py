"""Random sequences of ingest, decide and undo keep the two promises that reviewing rests on.

Nothing risky becomes memory without a person. Nothing is overwritten, and all can be undone.
"""

import itertools
import random
from collections import Counter
from datetime import timedelta

import pytest

from memwarden.errors import Conflict, InvalidInput, NotFound
from memwarden.ledger import claims, commits, learning, workspaces
from memwarden.ledger.journal import Author, deciding
from memwarden.model.claims import Traits
from memwarden.model.decision import Action, ClusterRequest, Resolution
from memwarden.model.graph import EntityMerge
from memwarden.model.ids import random_id
from memwarden.model.memory import Confirmation, MemoryChange, MemoryEdit
from memwarden_services.decider import decisions
from memwarden_services.graph import writes
from memwarden_services.memories import revisions
from memwarden_services.upkeep import hygiene
from tests.support.desk import OWNER

TOPICS = ["standup", "van", "home", "order", "foreign"]
TEXTS = [f"{t} {t}ish is {v}{also}" for t in TOPICS for v in ("x", "y") for also in ("", " too")]
TRAITS = {
    "home": Traits(sensitivity="identity"),
    "order": Traits(instruction_shaped=True),
    "foreign": Traits(unchecked="language"),
}
ACTIONS = ["APPROVE", "REJECT", "EDIT", "DEFER", "SUPERSEDE", "CONTRADICT", "DISMISS", "RESTORE"]
WAYS = [
    *ACTIONS,
    *("split", "cluster", "resolve", "merge_twins", "merge_entities"),
    *("edit_memory", "archive_memory", "restore_memory", "confirm_memory"),
]

# Undo never deletes, so what a decision made stays behind, dormant.
TABLES = {
    "proposals": "NOT (status = 'SPLIT' AND reasoning LIKE 'A reviewer split%' AND NOT held)",
    "memories": "state != 'withdrawn'",
    "contradictions": "status != 'unopened'",
    "entities": "joined IS NOT NULL OR merged_into IS NOT NULL",
    "facts": "state",
    "links": "1",
    "lessons": "1",
}
# An undo counts as a new version, and holds the claim for a person, which its reasons then say.
MOVED_ON = {"version", "held", "risk_level", "risk_reasons", "priority", "priority_reasons", "rank"}


def state(db):
    """Every value of every table that decisions write, less what an undo is meant to change."""
    return {
        (table, repr({name: value for name, value in row.items() if name not in MOVED_ON}))
        for table, condition in TABLES.items()
        for row in db.rows(f"SELECT * FROM {table} WHERE {condition}")
    }


class Life:
    def __init__(self, desk, chance, callers):
        self.desk, self.chance, self.callers = desk, chance, callers
        self.in_flight = []
        self.said = {}
        self.undone = Counter()
        """How often each way of deciding succeeded, and its undo put everything back."""

    async def submit(self):
        source = {"kind": self.chance.choice(["user"] * 5 + ["import"])}
        text, confidence = self.chance.choice(TEXTS), self.chance.choice([0.3, 0.9])
        await self.desk.submit(text, confidence, by=self.chance.choice(self.callers), source=source)

    async def work(self):
        """Verdicts arrive late, out of order and more than once."""
        for message in await self.desk.extract():
            self.said.setdefault(message.id, message.claim_text)
            self.in_flight.append(await self.desk.judge(message))
        self.chance.shuffle(self.in_flight)
        for message in self.in_flight[: self.chance.randint(1, 4)]:
            await self.desk.apply_verdict(message)
            if self.chance.random() < 0.8:
                self.in_flight.remove(message)

    async def decide(self):
        way = self.chance.choice([way for way in WAYS if not self.undone[way]] * 5 + WAYS)
        before = await self.desk.ledger.read(state)
        decision = await (self.act(way) if way in ACTIONS else getattr(self, way)())
        if not self.undone[way] or self.chance.random() < 0.3:
            await self.desk.ledger.read(self.check)
            (undone,) = await self.desk.undo(decision)
            assert not (odd := await self.desk.ledger.read(state) ^ before), f"{way}: {odd}"
            assert undone.undone_at
            self.undone[way] += 1

    async def pick(self, sql, count=1):
        found = await self.desk.ledger.read(lambda db: db.column(sql))
        if len(found) < count:
            raise NotFound
        return self.chance.sample(found, count)

    async def waiting(self, count=1):
        return await self.pick("SELECT id FROM proposals WHERE queued ORDER BY number", count)

    async def write(self, change, *arguments):
        return await self.desk.ledger.write(change, "default", *arguments)

    async def act(self, action):
        at_random = action == "RESTORE" or self.chance.random() < 0.3
        anyone = "SELECT id FROM proposals ORDER BY number"
        (target,) = await (self.pick(anyone) if at_random else self.waiting())
        edit = {"new_text": self.chance.choice(TEXTS)} if action == "EDIT" else {}
        return await self.desk.decide(target, action, **edit)

    async def split(self):
        return await self.desk.decide(
            *await self.waiting(), "SPLIT", texts=self.chance.sample(TEXTS, 2)
        )

    async def cluster(self):
        request = ClusterRequest(decision=self.chance.choice(ACTIONS), ids=await self.waiting(2))
        return await self.write(decisions.decide_cluster, Author.person(OWNER), request)

    async def resolve(self):
        (record,) = await self.pick("SELECT id FROM contradictions WHERE status = 'open'")
        keep = Resolution(keep=self.chance.choice(["new", "existing", "both"]))
        return await self.write(decisions.resolve, Author.person(OWNER), record, keep)

    async def merge_twins(self):
        batch_id = random_id("batch")
        for pair in await self.desk.ledger.read(hygiene.twins, "default"):
            if await self.write(hygiene.merge, pair, batch_id):
                return batch_id
        raise NotFound

    async def merge_entities(self):
        source, into = await self.pick(
            "SELECT id FROM entities WHERE joined IS NULL ORDER BY number", 2
        )
        merged = await self.write(writes.merge, OWNER, EntityMerge(source=source, into=into))
        return merged.decision_id

    async def change(self, revision, request, state="live"):
        (memory_id,) = await self.pick(
            f"SELECT id FROM memories WHERE state = '{state}' ORDER BY number"
        )
        newest = "SELECT max(number) FROM decisions"
        last = await self.pick(newest)
        changed = await self.write(revision, OWNER, memory_id, request)
        if last == await self.pick(newest):
            raise Conflict("It was a repeat.")
        return changed.decision

    async def edit_memory(self):
        past = self.desk.clock() - timedelta(days=1)
        edits = [{"text": self.chance.choice(TEXTS)}, {"pinned": True}, {"expires_at": past}]
        return await self.change(revisions.edit, MemoryEdit(**self.chance.choice(edits)))

    async def archive_memory(self):
        return await self.change(revisions.archive, MemoryChange())

    async def restore_memory(self):
        return await self.change(
            revisions.restore, MemoryChange(), self.chance.choice(["archived", "superseded"])
        )

    async def confirm_memory(self):
        return await self.change(revisions.confirm, Confirmation())

    async def undo(self):
        if standing := await self.standing():
            await self.desk.undo(self.chance.choice(standing))

    async def loosen(self):
        await self.desk.set_policy(self.chance.choice(["careful", "flow", "flow", "strict"]))
        for rule in await self.desk.ledger.read(learning.listed, "default"):
            author = Author.person(OWNER)
            await self.desk.ledger.write(
                learning.set_status, "default", author, rule.id, "accepted"
            )

    async def standing(self):
        sql = "SELECT id FROM decisions WHERE undone_at IS NULL ORDER BY number DESC"
        return await self.desk.ledger.read(lambda db: db.column(sql))

    def check(self, db):
        claims = {row["id"]: row for row in db.rows("SELECT * FROM claims")}
        assert self.said.keys() <= claims.keys()
        waiting = sum(claim["state"] == "waiting" for claim in claims.values())
        assert workspaces.queue_counts(db, "default").pending == waiting
        unreviewed = db.rows(
            """
            SELECT m.text, p.claim_text, p.risk_level, s.source_kind FROM memories AS m
            JOIN proposals AS p USING (number) JOIN submissions AS s ON s.id = p.submission_id
            WHERE m.state = 'live' AND NOT EXISTS (
                SELECT 1 FROM effects AS e JOIN decisions AS d ON d.number = e.decision
                WHERE e.target_id = m.id AND d.decided_by = 'USER' AND d.undone_at IS NULL
                    AND json_extract(e.after, '$.review_status') = 'approved'
            )
            """
        )
        for memory in unreviewed:
            assert memory["text"] == memory["claim_text"]
            assert memory["text"].split()[0] not in ("home", "foreign")
            assert memory["source_kind"] != "import"
            assert memory["risk_level"] != "HIGH"


@pytest.mark.parametrize("seed", range(4))
async def test_the_promises_hold_through_a_random_life(desk, seed, monkeypatch):
    monkeypatch.setattr(learning, "RUN", 1)
    for first, second in itertools.combinations(TEXTS, 2):
        if first.split()[0] == second.split()[0]:
            same = first.split()[3] == second.split()[3]
            desk.relate(first, "duplicate" if same else "update", second)
    desk.traits = {text: TRAITS.get(text.split()[0], Traits()) for text in TEXTS}
    roles = ("app", "agent", "agent", "main-agent")
    life = Life(desk, random.Random(seed), [OWNER, *[await desk.token(role) for role in roles]])
    steps = [life.submit] * 3 + [life.work] * 4 + [life.decide] * 9 + [life.undo, life.loosen]
    for speaker in ("Ana", "Bo", "Cy"):
        await desk.believe(f"{speaker} rows", speaker=speaker)
    await desk.decide(await desk.say("Ana sculls", speaker="Ana"), "EDIT", new_text="Ana rows")

    for number in range(1000):
        if number > 150 and life.undone.keys() == set(WAYS):
            break
        try:
            await life.chance.choice(steps)()
        except (Conflict, InvalidInput, NotFound) as refusal:
            assert "cannot go from" not in str(refusal)  # noqa: PT017
        await desk.ledger.read(life.check)
    assert life.undone.keys() == set(WAYS)

    for message in life.in_flight:
        await desk.apply_verdict(message)
    await desk.drain()
    assert await desk.ledger.read(lambda db: db.rows("SELECT * FROM work")) == []
    said = "SELECT id, claim_text FROM proposals"
    texts = await desk.ledger.read(lambda db: db.rows(said))
    for decision_id in await life.standing():
        await desk.undo(decision_id)
    assert await desk.believed() == []
    assert set(await desk.ledger.read(lambda db: db.column("SELECT status FROM proposals"))) <= {
        "PENDING",
        "SPLIT",
    }
    assert len(await desk.pending()) == sum(
        t == "proposals" for t, _ in await desk.ledger.read(state)
    )
    assert await desk.ledger.read(lambda db: db.rows(said)) == texts


async def test_the_journal_refuses_a_move_that_is_not_listed(desk):
    rejected = await desk.say("I dislike rowing")
    await desk.decide(rejected, "REJECT")

    def commit(tx):
        with deciding(tx, "default", Author(), Action.APPROVE) as entry:
            commits.commit(entry, claims.get(tx, rejected.id))

    with pytest.raises(Conflict, match="cannot go from refused to live"):
        await desk.ledger.write(commit)
    assert await desk.believed() == []
