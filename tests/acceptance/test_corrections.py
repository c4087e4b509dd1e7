"""Conflicts and corrections as people type them, with the real models."""

import pytest

from tests.support.commands import terminal


def conflicts_of(proposals):
    return [(other["text"], other["kind"]) for each in proposals for other in each["conflicts"]]


def test_claims_that_only_share_a_shape_do_not_conflict(api):
    rules = ["We use pnpm here", "we're switching to valibot", "use conventional commits"]
    rules += ["Crate 1 is full", "Crate 0 is full"]
    for text in [*rules, "PRs go against develop not main"]:
        proposal = api.propose(text, confidence=0.9)
        assert proposal["conflicts"] == []
        api.decide(proposal, "approve")


@pytest.mark.parametrize(
    ("known", "typed", "merged"),
    [
        ("We're going to Portugal in June", "scrap Portugal, we're doing Cornwall instead", "June"),
        (
            "I take 50 mcg of levothyroxine every morning",
            "I now take the levothyroxine at night",
            "50 mcg of levothyroxine at night",
        ),
    ],
)
def test_a_change_is_an_update_whose_wording_keeps_the_rest(api, known, typed, merged):
    api.believe(known)
    (card,) = api.ingest(typed)["proposals"]
    assert conflicts_of([card]) == [(known, "update")]
    assert merged in card["suggestion"]["text"]


def test_a_slip_is_put_right_in_a_claim_that_stands_alone(api):
    api.believe("The party is on the 8th")
    (card,) = api.ingest("oh wait it's the 9th not the 8th")["proposals"]
    assert card["claim_text"] == "The party is on the 9th"
    assert conflicts_of([card]) == [("The party is on the 8th", "update")]


@pytest.mark.parametrize(
    "typed",
    [
        "the boat thing wasn't true, I made it up",
        "Forget what I said about boats",
        "That was a lie",
    ],
)
def test_a_retraction_finds_what_it_takes_back(api, typed):
    for text in ("I grow leeks", "I own a boat"):
        api.believe(text)
    assert conflicts_of(api.ingest(typed)["proposals"]) == [("I own a boat", "update")]
    assert api.texts() == ["I grow leeks", "I own a boat"]


def test_what_follows_a_retraction_is_a_claim_of_its_own(api):
    api.ingest("Ignore what I said about nuts, I'm allergic to peanuts")
    assert [each["claim_text"] for each in api.pending()] == ["I'm allergic to peanuts"]


def test_erasing_takes_borrowed_words_and_frees_what_an_erased_correction_stood_for(api, product):
    api.propose("My recital at Zorblax Hall is on the 8th", confidence=0.9)
    (slip,) = api.ingest("oh wait it's the 9th not the 8th")["proposals"]
    api.post(f"/api/mrq/proposals/{slip['id']}/erase")
    (first,) = api.pending()
    assert "8th" in first["claim_text"]
    api.undo(api.decide(first, "approve")["id"])
    (slip,) = api.ingest("sorry, it's the 10th not the 8th")["proposals"]
    assert "Zorblax" in slip["claim_text"]
    api.post(f"/api/mrq/proposals/{first['id']}/erase")
    assert product.files_holding("Zorblax") == []


@pytest.mark.parametrize(
    ("known", "later"),
    [
        ("Ana reports to Ben", "Ben reports to Ana"),
        ("I take 5 mg of melatonin", "I take 5 g of melatonin"),
        ("The cleaner costs 40 euros a week", "The cleaner costs 40 euros a month"),
    ],
)
def test_a_conflict_in_small_words_is_seen(api, known, later):
    api.believe(known)
    assert [text for text, _ in conflicts_of([api.propose(later)])] == [known]


def test_the_owner_is_known_under_their_own_name(api):
    for text in ("My name is Ragna", "I am allergic to kiwi"):
        api.believe(text)
    said = api.as_role("agent").propose("Ragna is not allergic to kiwi")
    assert [text for text, _ in conflicts_of([said])] == ["I am allergic to kiwi"]


@pytest.mark.parametrize(
    ("later", "refines"),
    [("I have a black dog called Juno", True), ("I have a dog allergy", False)],
)
def test_only_added_detail_is_a_refinement(api, later, refines):
    api.believe("I have a dog")
    assert bool(api.propose(later)["cites"]) == refines


def test_at_a_terminal_the_reviewer_picks_among_conflicts(api):
    for text in ("I live in Porto", "I live in Braga"):
        api.believe(text)
    api.propose("I live in Faro now")
    with terminal(api, "review") as screen:
        assert "I live in …: “Porto” or “Faro”" in screen.expect("q quit")
        screen.press("o", until="q back")
        screen.press("2", until="those ticked")
        screen.press("y", until="s replace “I live in Porto”")
        screen.press("s", until="u undo the supersede")
        screen.press("q", until="Nothing waits")
    assert api.texts() == ["I live in Braga", "I live in Faro now"]


def test_claims_on_one_topic_are_clustered_unless_they_are_about_different_people(api):
    uploads = [
        "Failed uploads are retried with exponential backoff",
        "The API retries failed uploads",
    ]
    for text in [*uploads, "Tomas plays the cello on Fridays", "Ana plays the cello on Fridays"]:
        api.propose(text, confidence=0.9)
    groups = [[m["claim_text"] for m in each["members"]] for each in api.items("/api/mrq/clusters")]
    assert [sorted(group) for group in groups if len(group) > 1] == [uploads]


def test_at_a_terminal_one_key_takes_the_merged_wording(api):
    api.believe("I take 20 mg of omeprazole every morning")
    api.ingest("I now take the omeprazole at night")
    with terminal(api, "review") as screen:
        assert "i replace, in the merged words" in screen.expect("q quit")
        screen.press("i", until="u undo the supersede")
        screen.press("q", until="Nothing waits")
    (memory,) = api.memories()
    assert (memory["text"], len(memory["sources"])) == ("I take 20 mg of omeprazole at night", 2)
