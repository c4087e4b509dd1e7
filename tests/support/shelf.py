"""Recall against a desk's ledger, with a model that a test can choose."""

from dataclasses import dataclass

from memwarden.bus.messages import Extracted
from memwarden.db.paging import Window
from memwarden.ledger import extractions, submissions, work
from memwarden.model.claims import Claim, Extraction
from memwarden.model.memory import Confirmation, MemoryChange, MemoryEdit, MemoryFilter
from memwarden.model.submission import Submission
from memwarden.rules.passages import prepare
from memwarden_services.memories import history, queries, revisions
from memwarden_services.recall import context, search
from tests.support.desk import ALL, OWNER, bag_of_words


@dataclass(frozen=True)
class Bag:
    """The desk's own embedder under its own name, or another under another."""

    name: str = "bag"
    copies: int = 1

    def embed(self, text):
        return bag_of_words(text).repeat(self.copies) / self.copies**0.5


BAG = Bag()


class Shelf:
    def __init__(self, desk):
        self.desk = desk
        self.ledger = desk.ledger

    async def keep(self, text, **options):
        """Approve a claim, and return its memory's id."""
        return (await self.desk.believe(text, **options)).claim_id

    async def talk(self, *turns):
        """Turns as (speaker, words), of which the part in [brackets] is a claim that then waits."""
        messages = [
            {"role": "user", "speaker": who, "content": words.replace("[", "").replace("]", "")}
            for who, words in turns
        ]
        intake = prepare(Submission(messages=messages), OWNER, self.desk.clock())
        await self.ledger.write(submissions.accept, self.desk.workspace, intake, OWNER)
        results, cards = (_bracketed(words) for _, words in turns), []
        for job in await self.ledger.write(work.release):
            found = Extracted(job_id=job.id, results=[next(results) for _ in job.turns])
            for message in (await self.ledger.write(extractions.record, found)).items:
                await self.desk.apply_verdict(await self.desk.judge(message))
                cards.append(await self.desk.card(message.id))
        return cards

    async def search(self, text, *, viewer=OWNER, model=BAG, limit=10, cursor=None, **filters):
        return await self.ledger.read(
            search.search,
            self.desk.workspace,
            text,
            Window(limit, cursor),
            viewer,
            MemoryFilter(**filters),
            model=model,
            explain=True,
            borrow=True,
        )

    async def found(self, text, **options):
        return [hit.text for hit in (await self.search(text, **options)).items]

    async def listed(self, viewer=OWNER, **filters):
        wanted = MemoryFilter(**filters)
        page = await self.ledger.read(queries.listed, self.desk.workspace, ALL, viewer, wanted)
        return sorted(memory.text for memory in page.items)

    async def history(self, memory_id, viewer=OWNER):
        return await self.ledger.read(history.of, self.desk.workspace, memory_id, viewer)

    async def context(self, budget=3000):
        return await self.ledger.read(context.core, self.desk.workspace, budget)

    async def edit(self, memory_id, **fields):
        return await self._change(revisions.edit, memory_id, MemoryEdit(**fields))

    async def confirm(self, memory_id, **fields):
        return await self._change(revisions.confirm, memory_id, Confirmation(**fields))

    async def archive(self, memory_id, **fields):
        return await self._change(revisions.archive, memory_id, MemoryChange(**fields))

    async def restore(self, memory_id, **fields):
        return await self._change(revisions.restore, memory_id, MemoryChange(**fields))

    async def _change(self, change, memory_id, request):
        return await self.ledger.write(change, self.desk.workspace, OWNER, memory_id, request)


def _bracketed(words):
    if "[" not in words:
        return Extraction()
    start, end = words.index("["), words.index("]") - 1
    claim = Claim(
        text=words[start + 1 : end + 1], span=(start, end), reasoning="Said.", confidence=0.9
    )
    return Extraction(claims=[claim])
