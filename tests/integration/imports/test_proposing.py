"""Words that an import passed over can be proposed afterwards."""

from memwarden.db.rows import SubmissionRow
from memwarden.ledger import extractions
from memwarden.model.submission import Quotation
from memwarden_services.imports import clearing


async def test_words_picked_from_an_import_wait_in_the_queue_and_outlast_its_preview(desk):
    found = await desk.preview("The shed has a tin roof and the attic is dry")
    submission = await desk.ledger.read(lambda db: db.get(SubmissionRow, import_id=found.id))
    picked = Quotation(quote="the attic is dry")
    await desk.ledger.write(extractions.record_quotation, submission, picked)
    await desk.drain()
    await desk.act(clearing.discard, found)
    (card,) = await desk.pending()
    await desk.decide(card, "APPROVE")
    assert await desk.believed() == ["the attic is dry"]
