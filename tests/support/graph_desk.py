"""The graph on a desk's ledger."""

from memwarden.bus.messages import Extracted
from memwarden.ledger import extractions, work
from memwarden.ledger.graph import checks, views
from memwarden.model.claims import Claim, Extraction, Subject
from memwarden.model.graph import EntityEdit, EntityFilter, EntityMerge, Link, NewEntity, Unlink
from memwarden_services.graph import writes
from tests.support.desk import ALL, OWNER


class GraphDesk:
    def __init__(self, desk):
        self.desk = desk

    async def read(self, query, *arguments):
        return await self.desk.ledger.read(query, self.desk.workspace, *arguments)

    async def write(self, operation, *arguments, by=OWNER):
        write = await self.desk.ledger.write(operation, self.desk.workspace, by, *arguments)
        await self.desk.drain()
        if write.proposal_id is None:
            return write
        return await self.desk.ledger.read(writes.outcome, write.proposal_id)

    async def create(self, type_name, name, *, by=OWNER, aliases=(), **properties):
        new = NewEntity(type=type_name, name=name, aliases=aliases, properties=properties)
        return await self.write(writes.create, new, by=by)

    async def tasks(self, *names):
        return [await self.create("Task", name, status="open") for name in names]

    async def update(self, reference, *, by=OWNER, **edit):
        return await self.write(writes.update, reference, EntityEdit(**edit), by=by)

    async def relate(self, source, relation, target, *, by=OWNER, **options):
        link = Link(source=source, relation=relation, target=target, **options)
        return await self.write(writes.relate, link, by=by)

    async def unrelate(self, source, relation, target, *, by=OWNER):
        link = Unlink(source=source, relation=relation, target=target)
        return await self.write(writes.unrelate, link, by=by)

    async def merge(self, source, into):
        return await self.write(writes.merge, EntityMerge(source=source, into=into))

    async def say(self, text, *, name=None, role=None, is_person=True, told=(), **options):
        """A claim with the subject that the extractor would find. Returns its card.

        `told` has what else the tagger would say of it.
        """
        await self.desk.drain()
        await self.desk.submit(text, **options)
        (job,) = await self.desk.ledger.write(work.release)
        subject = Subject(name=name, role=role, is_person=is_person)
        claim = Claim(
            text=text, span=(0, len(text)), reasoning="Said.", subject=subject, **dict(told)
        )
        extracted = Extracted(job_id=job.id, results=[Extraction(claims=[claim])])
        (message,) = (await self.desk.ledger.write(extractions.record, extracted)).items
        await self.desk.apply_verdict(await self.desk.judge(message))
        return await self.desk.card(message.id)

    async def believe(self, text, **options):
        """Returns the approval."""
        return await self.desk.decide(await self.say(text, **options), "APPROVE")

    async def find(self, reference):
        return await self.read(views.find, reference)

    async def entities(self, **wanted):
        return (await self.read(views.query, EntityFilter(**wanted), ALL)).items

    async def names(self, **wanted):
        return sorted(entity.name for entity in await self.entities(**wanted))

    async def edges(self):
        names = {entity.id: entity.name for entity in await self.entities()}
        edges = await self.read(views.all_edges)
        return {(names[edge.source], edge.relation, names[edge.target]) for edge in edges}

    async def violations(self):
        return await self.read(checks.violations)
