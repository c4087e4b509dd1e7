"""Random sequences of ingest, decide and undo keep the two promises that reviewing rests on.

Nothing risky becomes memory without a person. Nothing is overwritten, and all can be undone.
"""

import itertools
import random
from contextlib import suppress

import pytest

from memwarden.errors import Conflict, InvalidInput
from memwarden.ledger import conflicts, learning, workspaces
from memwarden.ledger.journal import Author
from memwarden.model.claims import Traits
from memwarden.model.decision import ClusterRequest, Resolution
from memwarden_services.decider import decisions
from tests.support.desk import ALL, OWNER

TOPICS = ["standup", "van", "home", "order", "foreign"]
TEXTS = [f"{t} {t}ish is {v}{also}" for t in TOPICS for v in ("x", "y") for also in ("", " too")]
TRAITS = {
    "home": Traits(sensitivity="identity"),
    "order": Traits(instruction_shaped=True),
    "foreign": Traits(unchecked="language"),
}
ACTIONS = ["APPROVE", "REJECT", "EDIT", "DEFER", "SUPERSEDE", "CONTRADICT", "DISMISS", "RESTORE"]


def state(db):
    """All that a person could tell apart, less what an undo is meant to change."""
    return db.rows(
        """
        SELECT
            p.id, p.status, p.duplicate_of, p.text_hash, m.text, m.confidence, m.state, m.metadata,
            m.review_status, m.valid_from, m.valid_until, m.superseded_by,
            (SELECT count(*) FROM contradictions WHERE proposal_id = p.id AND status = 'open')
                AS open
        FROM proposals AS p LEFT JOIN memories AS m ON m.number = p.number AND state != 'withdrawn'
        WHERE p.status != 'SPLIT' ORDER BY p.number
        """
    )


class Life:
    def __init__(self, desk, chance, callers):
        self.desk, self.chance, self.callers = desk, chance, callers
        self.in_flight = []
        self.said = {}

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
        if not self.said:
            return
        ledger, author = self.desk.ledger, Author.person(OWNER)
        before, waiting = await ledger.read(state), [p.id for p in await self.desk.pending()]
        records = (await ledger.read(conflicts.contradictions, "default", ALL, status="open")).items
        action, way = self.chance.choice(ACTIONS), self.chance.random()
        target = self.chance.choice(waiting if waiting and way < 0.7 else list(self.said))
        edit = {"new_text": self.chance.choice(TEXTS)} if action == "EDIT" else {}
        if way < 0.1 and len(waiting) > 1:
            request = ClusterRequest(decision=action, ids=self.chance.sample(waiting, 2), **edit)
            decision = await ledger.write(decisions.decide_cluster, "default", author, request)
        elif way < 0.2 and records:
            keep = Resolution(keep=self.chance.choice(["new", "existing", "both"]))
            decision = await ledger.write(decisions.resolve, "default", author, records[0].id, keep)
        elif way < 0.25:
            decision = await self.desk.decide(target, "SPLIT", texts=self.chance.sample(TEXTS, 2))
        else:
            decision = await self.desk.decide(target, action, **edit)
        if self.chance.random() < 0.3:
            await self.desk.undo(decision)
            assert await ledger.read(state) == before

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
                    AND e.after ->> 'review_status' = 'approved'
            )
            """
        )
        for memory in unreviewed:
            assert memory["text"] == memory["claim_text"]
            assert memory["text"].split()[0] not in ("home", "foreign")
            assert memory["source_kind"] != "import"
            assert memory["risk_level"] != "HIGH"


@pytest.mark.parametrize("seed", range(12))
async def test_the_promises_hold_through_a_random_life(desk, seed, monkeypatch):
    monkeypatch.setattr(learning, "RUN", 1)
    for first, second in itertools.combinations(TEXTS, 2):
        if first.split()[0] == second.split()[0]:
            same = first.split()[3] == second.split()[3]
            desk.relate(first, "duplicate" if same else "update", second)
    desk.traits = {text: TRAITS.get(text.split()[0], Traits()) for text in TEXTS}
    roles = ("app", "agent", "agent", "main-agent")
    life = Life(desk, random.Random(seed), [OWNER, *[await desk.token(role) for role in roles]])
    steps = [life.submit] * 4 + [life.work] * 5 + [life.decide] * 5 + [life.undo, life.loosen]

    for _ in range(120):
        with suppress(Conflict, InvalidInput):
            await life.chance.choice(steps)()
        await desk.ledger.read(life.check)

    for message in life.in_flight:
        await desk.apply_verdict(message)
    await desk.drain()
    assert await desk.ledger.read(lambda db: db.rows("SELECT * FROM work")) == []
    said = "SELECT id, claim_text FROM proposals"
    texts = await desk.ledger.read(lambda db: db.rows(said))
    for decision_id in await life.standing():
        await desk.undo(decision_id)
    assert await desk.believed() == []
    assert {row["status"] for row in await desk.ledger.read(state)} == {"PENDING"}
    assert await desk.ledger.read(lambda db: db.rows(said)) == texts
