"""Every submission finishes exactly once, however often its messages are delivered."""

import pytest

from memwarden.bus.messages import Verdict
from memwarden.errors import Conflict
from memwarden.ledger import extractions, work
from memwarden.model.claims import Traits
from memwarden_services.intake import routes
from tests.support.desk import OWNER, whole_turns


async def ingest(desk, receipt):
    return await desk.ledger.read(routes._ingest, "default", receipt.id, OWNER)


async def test_an_idempotency_key_belongs_to_one_token_and_one_body(desk):
    first = await desk.submit("I keep bees", message_id="k")
    assert (await desk.submit("I keep bees", message_id="k")).id == first.id
    assert (
        await desk.submit("I keep bees", message_id="k", by=await desk.token("app"))
    ).id != first.id
    with pytest.raises(Conflict, match="another body"):
        await desk.submit("I keep goats", message_id="k")
    assert len(await desk.events("INGEST_ACCEPTED")) == 2


async def test_redelivery_changes_nothing(desk):
    receipt = await desk.submit("I had soup", 0.3)
    (job,) = await desk.ledger.write(work.release)
    (message,) = (await desk.ledger.write(extractions.record, whole_turns(job))).items
    assert (await desk.ledger.write(extractions.record, whole_turns(job))).items == []
    judged = await desk.judge(message)
    assert (await desk.judge(message)).verdict.sequence == judged.verdict.sequence
    assert [await desk.apply_verdict(judged), await desk.apply_verdict(judged)] == ["live", None]
    assert (await ingest(desk, receipt)).status == "done"
    assert len(await desk.events("CLAIM_CREATED")) == len(await desk.events("INGEST_DONE")) == 1


async def test_work_is_released_in_a_bounded_window_and_live_goes_first(desk):
    for number in range(work.WINDOW + 5):
        await desk.submit(f"Note {number}", source={"kind": "import"})
    await desk.submit("I had soup")
    lanes = [job.lane for job in await desk.ledger.write(work.release)]
    assert lanes == ["live"] + ["bulk"] * work.WINDOW
    assert await desk.ledger.write(work.release) == []


async def test_only_released_work_that_has_stalled_is_reissued(desk):
    await desk.submit("I had soup")
    (job,) = await desk.ledger.write(work.release)
    assert await desk.ledger.write(work.reissue, "live", "extract", older_than=30) == 0
    desk.clock.advance(seconds=31)
    assert await desk.ledger.write(work.reissue, "live", "extract", older_than=30) == 1
    (again,) = await desk.ledger.write(work.release)
    assert again.id == job.id
    assert again.attempt != job.attempt


async def test_failed_work_is_visible_and_can_be_retried(desk):
    receipt = await desk.submit("I had soup", 0.3, message_id="m1")
    (job,) = await desk.ledger.write(work.release)
    await desk.ledger.write(work.fail, job.id, "the model broke")
    failed = await ingest(desk, receipt)
    assert (failed.status, failed.error) == ("failed", "the model broke")
    (event,) = await desk.events("INGEST_FAILED")
    assert (event.message_id, event.reason) == ("m1", "the model broke")

    await desk.ledger.write(routes._retry, "default", receipt.id, OWNER)
    await desk.drain()
    assert (await ingest(desk, receipt)).status == "done"
    assert await desk.believed() == ["I had soup"]
    with pytest.raises(Conflict, match="Only a failed"):
        await desk.ledger.write(routes._retry, "default", receipt.id, OWNER)


async def test_an_unchecked_claim_waits_and_is_checked_when_the_models_return(desk):
    receipt = await desk.submit("I had soup", 0.3)
    (message,) = await desk.extract()
    verdict = Verdict(traits=Traits(unchecked="models"))
    assert await desk.apply_verdict(message.model_copy(update={"verdict": verdict})) == "waiting"
    assert (await ingest(desk, receipt)).degraded

    assert await desk.ledger.write(work.recheck_unchecked) == 1
    await desk.drain()
    assert await desk.believed() == ["I had soup"]


async def test_a_verdict_that_skipped_the_comparison_commits_nothing(desk):
    await desk.submit("I had soup", 0.3)
    (message,) = await desk.extract()
    forged = message.model_copy(update={"verdict": Verdict(traits=Traits()), "risk_level": "LOW"})
    assert await desk.apply_verdict(forged) == "waiting"
