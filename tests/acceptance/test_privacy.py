"""Secrets, and what is said off the record, reach no file through any door. Erasing asks."""

import json

from tests.support.commands import terminal

ASIDE = "I use vim. <private>I owe {} money.</private>"
REQUEST = "Don't remember this, but I'm thinking of leaving {} Ltd."


def test_what_is_off_the_record_is_in_no_file(product, api):
    aside, request = api.ingest(ASIDE.format("Sunniva")), api.ingest(REQUEST.format("Hallvard"))

    assert [each["claim_text"].rstrip(".") for each in aside["proposals"]] == ["I use vim"]
    assert (request["status"], request["proposals"]) == ("done", [])
    assert aside["skipped"]["off_the_record"] == request["skipped"]["off_the_record"] == 1
    api.decide(aside["proposals"][0], "edit", new_text="I use vi <private>Torvald</private>")
    api.call("PUT", "/api/state", {"current_task": ASIDE.format("Ingeborg")})
    api.post("/api/triggers", {"text": "remember that I row. " + ASIDE.format("Solveig")})
    assert "I use vi" in api.texts()
    for name in ("Sunniva", "Hallvard", "Torvald", "Ingeborg", "Solveig"):
        assert product.files_holding(name) == [], name


def test_an_import_leaves_out_a_private_part_of_several_paragraphs(product, api):
    notes = "I keep bees.\n\n<private>\n\nI owe Audun money.\n\n- Brynja knows\n\n</private>\n\n"
    notes += f"{REQUEST.format('Eskild')}\n\nI row on Sundays.\n"
    made = api.post("/api/harvest/preview", {"data": notes, "name": "notes.md"})["import"]
    summary = api.get(f"/api/harvest/imports/{made['id']}", wait=60)["import"]

    assert "off_the_record" in json.dumps(summary)
    assert product.files_holding("I row on Sundays")
    for name in ("Audun", "Brynja", "Eskild"):
        assert product.files_holding(name) == [], name


def test_a_secret_that_is_named_as_one_is_in_no_file(product, api):
    api.ingest("My password is butterfly. I changed the alarm code to 447190.")
    api.ingest("My social security number is 078-05-1120")
    proposal = api.propose("Our van is blue", confidence=0.9)
    api.decide(proposal, "reject", reason="The van's door code is dragonfly")
    for secret in ("butterfly", " 447190", "078-05-1120", "dragonfly"):
        assert product.files_holding(secret) == [], secret


def test_an_edit_that_is_all_private_is_refused(api):
    proposal = api.propose("Our van is blue", confidence=0.9)
    path = f"/api/mrq/proposals/{proposal['id']}/edit"
    answer = api.request("POST", path, json={"new_text": "<private>Red</private>"})
    assert (answer.status_code, "must not be empty" in answer.text) == (422, True)


def test_at_a_terminal_an_erase_shows_what_goes_and_what_stays_before_it_asks(api):
    memory_id = api.believe("My dentist is Dr. Aho")
    api.propose("My dentist is Dr. Aho and his office is by the harbour", confidence=0.9)
    for answer, left in (("n", 1), ("y", 0)):
        with terminal(api, "erase", memory_id) as screen:
            goes, _, stays = screen.expect("for good?").partition("same words, and stay")
            assert ("My dentist is Dr. Aho" in goes, "by the harbour" in stays) == (True, True)
            screen.press(f"{answer}\n", until=answer)
            screen.finish()
        assert len(api.texts()) == left
