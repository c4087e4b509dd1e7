"""Imports on a desk: the importer's own steps, with the test in the workers' place."""

import csv
import io

from memwarden.model.ids import random_id
from memwarden.model.imports import ItemEdit, ItemFilter, ReadOptions
from memwarden_services.exports import routes
from memwarden_services.exports.formats import WRITERS
from memwarden_services.imports import committing, inputs, items, parts, phases, summaries
from memwarden_services.imports.preparation import Assignment, readings
from memwarden_services.imports.service import Runner
from memwarden_services.imports.uploads import Uploads
from tests.support.desk import ALL, OWNER, Desk


def facts_csv(*facts):
    """Each fact is a text, or a text and the day on which it was said."""
    buffer = io.StringIO()
    rows = [(fact, "") if isinstance(fact, str) else fact for fact in facts]
    csv.writer(buffer).writerows([("memory", "date"), *rows])
    return buffer.getvalue()


class Confident(dict):
    """A desk's traits, by which every claim is a lasting fact unless the test says otherwise."""

    def get(self, text, default):
        return super().get(text, default.model_copy(update={"confidence": 0.9}))


class ImportDesk(Desk):
    def __init__(self, desk, folder, workspace="default"):
        super().__init__(desk.ledger, desk.clock, workspace)
        self.traits = Confident()
        self.folder = folder
        self.runner = Runner(self.ledger, Uploads(folder))

    def beside(self, workspace):
        other = ImportDesk(self, self.folder, workspace)
        other.relations = self.relations
        return other

    async def begin(self, content, name="facts.csv", by=OWNER, **options):
        path = self.folder / name
        path.write_text(content)
        given = inputs.Input(random_id("inp"), name, str(path), options=ReadOptions(**options))
        return await self.ledger.write(inputs.open_import, self.workspace, by, [given])

    async def read(self, import_id, stop_after=None):
        """What the reader's process would do. `stop_after` cuts it short, as a crash does."""
        row = await self.ledger.read(phases.find, import_id)
        assignments = [
            Assignment(
                input_id=each.id,
                path=each.path,
                name=each.name,
                hint=None,
                options=each.options,
                may_restore=row["sender"]["role"] == "reviewer",
            )
            for each in await self.ledger.read(inputs.due, import_id)
        ]
        await self.ledger.write(parts.begin, import_id)
        for count, reading in enumerate(readings(assignments)):
            if count == stop_after:
                return
            await self.ledger.write(parts.record, import_id, reading)
        await self.ledger.write(parts.end, import_id)

    async def finish(self, import_id):
        while (row := await self.ledger.read(phases.find, import_id)) and row["phase"] != "idle":
            if row["phase"] == "reading":
                await self.read(import_id)
                continue
            if row["phase"] == "extracting":
                await self.drain()
            await self.runner.advance(row)
        await self.drain()
        return row and await self.summary(import_id)

    async def preview(self, *facts):
        return await self.preview_file(facts_csv(*facts), "facts.csv")

    async def preview_file(self, content, name, **options):
        return await self.finish(await self.begin(content, name, **options))

    async def act(self, change, found, *arguments):
        await self.ledger.write(change, self.workspace, found.id, OWNER, *arguments)
        return await self.finish(found.id)

    async def summary(self, import_id):
        return await self.ledger.read(summaries.get, self.workspace, import_id, OWNER)

    async def item_list(self, found, **wanted):
        which = (self.workspace, found.id, OWNER)
        return (await self.ledger.read(items.listed, *which, ItemFilter(**wanted), ALL)).items

    async def items(self, found, **wanted):
        return {item.claim_text: item for item in await self.item_list(found, **wanted)}

    async def edit(self, found, item, **change):
        which = (self.workspace, found.id, item.id, OWNER)
        return await self.ledger.write(items.edit, *which, ItemEdit(**change))

    async def reject(self, item):
        await self.ledger.write(committing.reject, self.workspace, OWNER, "batch_1", item.id)

    async def begin_commit(self, found, *chosen, **wanted):
        ids, request = [item.id for item in chosen] or None, random_id("commit")
        rows = await self.ledger.read(items.open_among, found.id, ids, ItemFilter(**wanted))
        await self.ledger.write(items.set_all, [row["number"] for row in rows], request=request)
        which = (self.workspace, found.id, OWNER)
        await self.ledger.write(committing.begin, *which, request, len(rows))

    async def commit(self, found, *chosen, **wanted):
        """The items given, or those that match: by default, all."""
        await self.begin_commit(found, *chosen, **wanted)
        return await self.finish(found.id)

    async def undo_import(self, found):
        size = await self.ledger.read(committing.check_undo, self.workspace, found.id, OWNER)
        return await self.act(committing.begin_undo, found, size)

    async def export(self, export_format="jsonl"):
        with self.ledger.snapshot() as db:
            return "".join(routes.written(db, self.workspace, WRITERS[export_format]()))

    async def count(self, table):
        return await self.ledger.read(lambda db: db.value(f"SELECT count(*) FROM {table}"))
