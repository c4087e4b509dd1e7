"""What is wrong with one claim's vector or words harms no other, and not the next start."""

import asyncio

import numpy as np
import pytest

from memwarden.bus.messages import Registration
from memwarden.errors import InvalidInput
from memwarden.ledger import registry


@pytest.mark.parametrize(
    "vector",
    [b"", b"odd", np.ones(383, "f4").tobytes(), np.full(384, np.nan, "f4").tobytes()],
    ids=["empty", "odd", "short", "nan"],
)
async def test_a_vector_that_does_not_fit_is_refused(desk, vector):
    await desk.say("The van is blue")
    await desk.submit("The shed is red")
    (message,) = await desk.extract()
    wrong = Registration(
        proposal_id=message.id, text=message.claim_text, model="bag", vector=vector
    )
    with pytest.raises(InvalidInput, match="vector"):
        await desk.ledger.write(registry.register, wrong)
    assert await desk.ledger.read(lambda db: db.value("SELECT count(*) FROM vectors")) == 1


async def test_a_claim_that_cannot_be_indexed_fails_no_other_in_its_commit(desk):
    broken, sound = await desk.believe("The van is blue"), await desk.say("The shed is red")

    def spoil(tx):
        tx.update("proposals", broken.id, temporal_context={"start": "no date"})
        tx.update("memories", broken.claim_id, text="The van is green")

    await asyncio.gather(desk.ledger.write(spoil), desk.decide(sound, "APPROVE"))
    indexed = await desk.ledger.read(lambda db: db.value("SELECT count(*) FROM memory_words"))
    assert (await desk.believed(), indexed) == (["The shed is red", "The van is green"], 2)
