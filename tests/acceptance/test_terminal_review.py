"""`memwarden review`, at a real pseudo-terminal."""

import json
import signal
import termios

import httpx
import pytest

from memwarden import Client
from memwarden_services.cli.review import layout
from memwarden_services.cli.review.cards import Deck
from tests.support.commands import Script, terminal

CLEAR_LINE = "\x15"
BILLING = (
    "The billing service is deployed every Friday at noon from the release branch",
    "The billing service is deployed every Friday after the smoke tests have passed",
)
CHORES = (
    "The boiler is in the attic",
    "The printer is on the second floor",
    "The spare cables are in the blue drawer",
    "The meeting room has a whiteboard",
    "The van is a blue Transit",
    "The depot has three forklifts",
    "The library has a reading garden",
    "The kitchen has an induction hob",
    "The staging server has sixteen cores",
    "The bicycle shed is behind the garage",
    "The fire extinguisher is beside the lift",
    "The warehouse roof is made of steel",
    "The projector has two HDMI ports",
    "The canteen has forty seats",
    "The garden hose is twenty metres long",
    "The guest network is called Heron",
    "The ladder is in the basement",
    "The reception desk is made of oak",
    "The car park has twelve spaces",
    "The fuse box is under the stairs",
)


@pytest.fixture(autouse=True)
def everything_waits(api):
    api.set_policy("strict")


def test_a_conflict_is_shown_replaced_undone_and_counted(api):
    api.believe("John is a good person")
    api.ingest("Thanks for asking! John is not a good person.")
    with terminal(api, "review") as screen:
        card = screen.expect("q quit")
        assert "Found 1 proposal in 1 cluster (0 multi-member)" in card
        assert "Believed John is a good person" in card
        assert "s replace “John is a good person”" in card
        assert "a approve, keep both" in card
        assert b"\x1b[32;4mnot \x1b[0m" in screen.raw or b"\x1b[32;4m not\x1b[0m" in screen.raw
        assert b"Thanks for asking! \x1b[36;4mJohn is not a good person" in screen.raw

        assert "put the conflict on record" in screen.press("?")
        screen.press("c", until="u undo the contradict")
        assert len(api.items("/api/mrq/contradictions")) == 1
        screen.press("u")
        screen.press("s", until="u undo the supersede")
        summary = screen.press("q", until="Nothing waits")
        assert "Promoted: 1" in summary
        assert "Superseded: 1" in summary
        assert "Contradictions: 0" in summary
        assert screen.finish() == 0
    assert [text.rstrip(".") for text in api.texts()] == ["John is not a good person"]


def test_a_cluster_is_edited_and_approved_as_one(api):
    members = [api.propose(text) for text in BILLING]
    with terminal(api, "review") as screen:
        assert "a approve the 2 as one" in screen.expect("q quit")
        screen.press("e", until="Text:")
        assert "(edited)" in screen.press(f"{CLEAR_LINE}Billing ships on Fridays at noon\r")
        screen.press("m", until="q back")
        screen.press("h", until="commas:")
        assert "themes money, releases" in screen.press(f"{CLEAR_LINE}money, releases\r")
        screen.press("a", until="u undo the edit")
        assert "Clusters merged: 1" in screen.press("q", until="Nothing waits")
    (memory,) = api.memories()
    assert memory["text"] == "Billing ships on Fridays at noon"
    assert memory["metadata"]["themes"] == ["money", "releases"]
    assert sorted(api.proposal(each["id"])["status"] for each in members) == ["EDITED", "MERGED"]


def test_a_card_that_changed_is_shown_again_and_not_decided(api):
    proposal = api.propose("John is a good person")
    with terminal(api, "review") as screen:
        assert "John is not" not in screen.expect("q quit")
        api.believe("John is not a good person")
        again = screen.press("a")
        assert "Nothing was decided" in again
        assert "Believed John is not a good person" in again
        assert api.proposal(proposal["id"])["status"] == "PENDING"
        screen.press("d", until="q back")
        screen.press("w", until="u undo the defer")
        assert "1 deferred" in screen.press("q", until="--view deferred")
    assert api.proposal(proposal["id"])["wake_at"]


def test_hostile_text_and_stray_keys_do_nothing(api):
    api.propose("The garden shed is \x1b]0;owned\x07\x1b[2J 4417 \u202eon the left")
    with terminal(api, "review") as screen:
        assert r"\x1b]0;owned\x07\x1b[2J" in screen.expect("q quit")
        screen.press("e", until="on the left")
        screen.press("\r")
        screen.press("\x1b[A", until="")
        screen.process.send_signal(signal.SIGINT)
        assert screen.finish() == 0
        assert termios.tcgetattr(screen.descriptor)[3] & termios.ECHO
        assert not any(code in screen.raw for code in (b"\x1b]0", b"\x1b[2J", "\u202e".encode()))
    assert len(api.pending()) == 1


def test_remember_offers_to_decide_at_once(api):
    with terminal(api, "remember", "--as-claim", "I keep bees and Ana plays the cello") as screen:
        screen.expect("q quit")
        screen.press("e", until="Text:")
        screen.press(f"{CLEAR_LINE}I keep bees | Ana plays the cello\r")
        screen.press("p", until="Parts:")
        screen.press("\r", until="into 2 parts")
    assert sorted(each["claim_text"] for each in api.pending()) == [
        "Ana plays the cello",
        "I keep bees",
    ]


def test_requests_to_forget_and_earned_rules_are_asked_about(api):
    api.ingest(claims=[{"text": text, "confidence": 0.9} for text in CHORES])
    for proposal in api.pending():
        api.decide(proposal, "approve")
    api.as_role("agent").post(f"/api/memories/{api.memories()[0]['id']}/forget")
    with terminal(api, "review") as screen:
        assert "agent:agent asks to forget" in screen.expect("q quit")
        assert "in a row" in screen.press("y")
        screen.press("y", until="Accepted")
    assert len(api.memories()) == len(CHORES) - 1
    cli = Script(api)
    (rule,) = (
        each for each in cli("rules", "--json").json["items"] if each["status"] == "accepted"
    )
    assert cli("rules", "revoke", rule["id"][:11], "--json").json["rule"]["status"] == "revoked"


class NarrowWindow(httpx.HTTPTransport):
    """Stands in for a backlog of hundreds: the service groups two cards, and says so."""

    def handle_request(self, request):
        response = super().handle_request(request)
        if not request.url.path.endswith("/clusters"):
            return response
        items = json.loads(response.read())["items"][:2]
        return httpx.Response(200, json={"items": items, "truncated": True, "degraded": True})


def test_skipping_reaches_what_lies_beyond_the_grouped_window(api):
    waiting = [api.propose(text)["id"] for text in CHORES[:5]]
    api.decide({"id": waiting.pop()}, "defer")
    url = api.product.url
    with Client(url, api.token, workspace=api.workspace, transport=NarrowWindow()) as client:
        deck, dealt = Deck(client, "pending"), []
        while deck.refill():
            while (card := deck.draw()) is not None:
                dealt += card.ids
    assert sorted(dealt) == sorted(waiting)
    truncated, degraded = layout.caveats(deck.grouping)
    assert ("Only the newest" in truncated, "degraded" in degraded) == (True, True)
