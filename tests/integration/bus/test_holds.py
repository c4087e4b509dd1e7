"""Hold rules in the gate, and what a producer may state of a claim."""

import pytest

from memwarden.model.holds import HoldRequest
from memwarden.rules.matching import answers, mentions
from memwarden_services.review import hold_rules
from tests.support.desk import OWNER

GUESS = "Maybe the Invoices came to 90,000 dollars"
SENT = {"tags": ["Books"], "labels": {"run": "r2"}, "source": {"ref": "bank/7", "agent_id": "till"}}


async def hold(desk, **fields):
    rule = await desk.ledger.read(hold_rules.drafted, desk.workspace, HoldRequest(**fields), OWNER)
    return await desk.ledger.write(hold_rules.add, desk.workspace, rule)


@pytest.mark.parametrize(
    ("conditions", "caught"),
    [
        ({"words": ["salary", "invoice"]}, True),
        ({"words": ["voice"]}, False),
        ({"tags": ["books"]}, True),
        ({"sources": ["bank/*"]}, True),
        ({"sources": ["till"]}, True),
        ({"sources": ["bank", "agent"]}, False),
        ({"labels": {"run": "r2"}}, True),
        ({"labels": {"run": "r2"}, "words": ["salary"]}, False),
    ],
)
async def test_a_rule_holds_what_meets_all_its_conditions(desk, conditions, caught):
    rule = await hold(desk, **conditions, reason="Money waits.")
    card = await desk.say(GUESS, 0.3, **SENT)
    assert (card.status, card.risk_level) == (
        ("PENDING", "HIGH") if caught else ("APPROVED", "LOW")
    )
    assert (f"Hold rule {rule.id}: Money waits." in card.risk_reasons) == caught


async def test_no_policy_or_quorum_overrides_a_rule_and_no_rule_lowers_risk(desk):
    await desk.set_policy("flow")
    await hold(desk, words=["invoice"], risk_level="MEDIUM")
    for by in (OWNER, await desk.token("main-agent"), await desk.token("agent")):
        await desk.say(GUESS, by=by)
    grave = await desk.say("The invoice is for my therapy", traits={"sensitivity": "private"})
    assert (await desk.believed(), grave.risk_level) == ([], "HIGH")


@pytest.mark.parametrize(
    ("text", "phrase", "found"),
    [
        ("She was invoiced twice", "invoices", True),
        ("Salaries rose", "salary", True),
        ("The syntax is odd", "tax", False),
        ("It cost $90", "$", True),
        ("a credit-card bill", "credit card", True),
        ("At the CAFÉ", "cafe", True),
        ("An in\u200bvoice", "invoice", True),
        ("这张发票很大", "发票", True),
        ("Any text", ".*", False),
    ],
)
def test_words_are_found_whole_in_any_case_and_script(text, phrase, found):
    assert mentions(text, (phrase,)) == found


def test_a_query_wants_the_beginning_of_a_word_for_each_of_its_own():
    asked = ("bee", "KEEP bees", "ees", "bees wasps", "%")
    assert [answers("I keep bees", query) for query in asked] == [True, True, False, False, False]


async def test_what_a_producer_states_is_on_the_card_and_the_memory(desk):
    stated = {
        "entity": "Ana Reis",
        "excerpt": "Ana rang. She is on night shifts, poor thing.",
        "reasoning": "She said so on the phone.",
        "valid_from": "2030-01-10T00:00:00Z",
        "valid_until": "2030-03-01T00:00:00Z",
        "store": "procedural",
    }
    card = await desk.say("Ana is on night shifts", "medium", claim=stated)
    assert (card.entity_name, card.confidence) == ("Ana Reis", 0.7)
    assert (card.source_excerpt, card.reasoning) == (stated["excerpt"], stated["reasoning"])
    memory = await desk.memory((await desk.decide(card, "APPROVE")).claim_id)
    shown = memory.model_dump(mode="json", include={"valid_from", "valid_until", "store"})
    assert shown.items() <= stated.items()
    again = await desk.say("She likes the quiet", claim={"entity": memory.entity_id})
    assert again.entity_id == memory.entity_id


async def test_nothing_gets_into_every_prompt_by_asking_for_it(desk):
    await desk.set_policy("flow")
    card = await desk.say("I had tea", "low", claim={"store": "vault"})
    assert (card.status, card.store) == ("PENDING", "vault")
