"""A real ledger with the test in the workers' place, so that it chooses what the models say."""

import zlib
from datetime import UTC, datetime, timedelta

import numpy as np

from memwarden.bus.messages import Extracted, Registration, Verdict
from memwarden.db.paging import Window
from memwarden.ledger import (
    cards,
    events,
    extractions,
    gate,
    registry,
    submissions,
    tokens,
    undo,
    work,
    workspaces,
)
from memwarden.ledger.journal import Author
from memwarden.model.access import TokenRequest, WorkspaceChange
from memwarden.model.claims import Claim, Extraction, Finding, Traits
from memwarden.model.decision import Action, DecisionOptions
from memwarden.model.submission import Submission
from memwarden.rules.passages import prepare
from memwarden.rules.words import content_words
from memwarden_services.decider import decisions
from memwarden_services.memories import queries
from memwarden_services.review import queue

OWNER = tokens.OWNER
ALL = Window(1000)


class Clock:
    """Moves a millisecond at each reading, and further when told to."""

    def __init__(self):
        self.now = datetime(2030, 1, 15, 9, tzinfo=UTC)

    def __call__(self):
        self.now += timedelta(milliseconds=1)
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


def bag_of_words(text):
    """Texts are as similar as they share words."""
    vector = np.full(384, 1e-4, np.float32)
    for word in content_words(text.casefold()):
        vector[zlib.crc32(word.encode()) % len(vector)] += 1
    return vector / np.linalg.norm(vector)


class Desk:
    def __init__(self, ledger, clock, workspace="default"):
        self.ledger = ledger
        self.clock = clock
        self.workspace = workspace
        self.traits = {}
        self.relations = {}

    @classmethod
    async def open(cls, ledger, clock):
        await ledger.write(tokens.install_owner, "secret")
        return cls(ledger, clock)

    def relate(self, first, relation, second):
        """Have the judge find this relation between two texts."""
        self.relations[frozenset([first, second])] = relation

    async def token(self, role):
        return await self.ledger.write(tokens.issue, TokenRequest(name=role, role=role), OWNER)

    async def set_policy(self, policy):
        await self.ledger.write(
            workspaces.configure, self.workspace, WorkspaceChange(policy=policy), OWNER
        )

    async def submit(self, text, confidence=0.9, *, by=OWNER, message_id=None, claim=None, **body):
        stated = {"text": text, "confidence": confidence, **(claim or {})}
        intake = prepare(Submission(claims=[stated], **body), by, self.clock())
        return await self.ledger.write(
            submissions.accept, self.workspace, intake, by, message_id=message_id
        )

    async def extract(self):
        """Do all extraction that is pending. Returns the claims that are then in flight."""
        in_flight = []
        for item in await self.ledger.write(work.release):
            if not hasattr(item, "turns"):
                in_flight.append(item)
                continue
            recorded = await self.ledger.write(extractions.record, whole_turns(item))
            in_flight += recorded.items
        return in_flight

    async def judge(self, message):
        text = message.claim_text
        vector = bag_of_words(text).tobytes()
        registration = Registration(proposal_id=message.id, text=text, model="bag", vector=vector)
        sequence = await self.ledger.write(registry.register, registration)
        around = await self.ledger.read(registry.neighbourhood, registration, sequence)
        related = ((n.id, self.relations.get(frozenset([text, n.text]))) for n in around.neighbours)
        verdict = Verdict(
            traits=self.traits.get(text, Traits()),
            sequence=sequence,
            findings=[Finding(id=id_, relation=relation) for id_, relation in related if relation],
            nearest=around.nearest,
        )
        return message.model_copy(update={"verdict": verdict})

    async def apply_verdict(self, message):
        return await self.ledger.write(gate.apply_verdict, message)

    async def drain(self):
        """Work until nothing is pending. Returns the ids of the claims that were looked at."""
        seen = []
        while await self.ledger.read(work.has_releasable):
            for message in await self.extract():
                await self.apply_verdict(await self.judge(message))
                seen.append(message.id)
        return seen

    async def say(self, text, confidence=0.9, *, traits=None, **options):
        """Take one claim through the pipeline, and return its card, or None if it was skipped."""
        await self.drain()
        if traits:
            self.traits[text] = Traits(**traits)
        await self.submit(text, confidence, **options)
        seen = await self.drain()
        return await self.card(seen[0]) if seen else None

    async def believe(self, text, **options):
        proposal = await self.say(text, **options)
        await self.decide(proposal, "APPROVE")
        return await self.card(proposal)

    async def card(self, proposal, viewer=OWNER):
        proposal_id = getattr(proposal, "id", proposal)
        return await self.ledger.read(cards.get, self.workspace, proposal_id, viewer)

    async def decide(self, proposal, action, **options):
        return await self.ledger.write(
            decisions.decide,
            self.workspace,
            Author.person(OWNER),
            Action(action),
            getattr(proposal, "id", proposal),
            DecisionOptions(**options),
        )

    async def undo(self, decision):
        decision_id = getattr(decision, "id", decision)
        return await self.ledger.write(undo.undo, self.workspace, decision_id, OWNER.actor)

    async def pending(self):
        return (await self.ledger.read(queue.pending, self.workspace, ALL, OWNER)).items

    async def memory(self, memory_id):
        return await self.ledger.read(queries.get, self.workspace, memory_id, OWNER)

    async def believed(self):
        live = "SELECT text FROM memories WHERE state = 'live' AND workspace = :workspace"
        return sorted(await self.ledger.read(lambda db: db.column(live, workspace=self.workspace)))

    async def events(self, event_type=None):
        page = await self.ledger.read(events.audit, self.workspace, ALL, event_type=event_type)
        return page.items


def whole_turns(job):
    claims = (Claim(text=t.content, span=(0, len(t.content)), reasoning="Said.") for t in job.turns)
    return Extracted(job_id=job.id, results=[Extraction(claims=[claim]) for claim in claims])
