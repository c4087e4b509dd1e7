"""Upkeep, working state, palaces and the mirror, on the running product."""

import json

BOILER = "The boiler is in the attic"


def test_hygiene_keeps_one_memory_with_both_sources_of_a_repeat(api):
    api.believe(BOILER, confidence=0.9)
    api.ingest(BOILER)
    report = api.post("/api/upkeep/hygiene", wait=30)["report"]
    (memory,) = api.memories()
    assert (report["status"], report["health"]["memories"]) == ("done", 1)
    assert (memory["text"], len(memory["sources"])) == (BOILER, 2)


def test_reflection_finds_a_pattern_with_the_real_models(api):
    walks = ["I walked the dog by the canal", "I took the dog for a walk", "I walked the dog again"]
    for day, text in enumerate(walks, 1):
        api.propose(f"{text} today", confidence=0.3, said_at=f"2030-03-0{day}T18:00:00Z")
    api.propose("I had soup today", confidence=0.3)

    reaction = api.post("/api/triggers", {"text": "reflect"}, wait=30)

    (pattern,) = api.pending()
    assert reaction["summary"] == "Patterns proposed: 1."
    assert ["dog" in cited["text"] for cited in pattern["cites"]] == [True] * 3


def test_an_agent_may_only_dry_run_hygiene(api):
    agent = api.as_role("agent")
    assert agent.post("/api/upkeep/hygiene", {"dry_run": True}, wait=30)["report"]["dry_run"]


def test_working_state_is_each_agents_own_and_no_memory_until_proposed(api):
    agent, other = api.as_role("agent"), api.as_role("agent")
    state = {
        "current_task": "Mending the kiln",
        "key_context": [BOILER],
        "pending_actions": ["Buy"],
    }
    saved = agent.call("PUT", "/api/state", state)
    assert agent.get("/api/state") == saved
    assert state.items() <= agent.call("PUT", "/api/state", saved).items()
    assert other.get("/api/state")["current_task"] is None
    assert (api.get("/api/search", q="kiln")["items"], api.pending()) == ([], [])

    agent.post("/api/state/propose", {"parts": ["key_context"]}, wait=30)
    assert [proposal["claim_text"] for proposal in api.pending()] == [BOILER]
    assert other.request("POST", "/api/state/propose").status_code == 422


def test_a_walk_recalls_rooms_in_order_by_hand_and_by_theme(api):
    boiler, old = (api.believe(t, confidence=0.9) for t in (BOILER, "My dentist is Dr Aho"))
    api.believe("The roses need pruning in March", confidence=0.9)
    rooms = [{"name": "Attic", "memory_ids": [boiler]}, {"name": "Garden", "theme": "roses"}]
    paths = [{"name": "Down", "rooms": ["garden", "Attic"]}]
    api.post("/api/palaces", {"name": "Home", "rooms": rooms, "paths": paths})
    placed = api.post("/api/palaces/home/place", {"memory_id": old, "room": "Hall"})
    api.decide(api.propose("My dentist is Dr Brandt", confidence=0.9), "supersede", claim_ids=[old])

    def walk(**params):
        stops = api.get("/api/palaces/Home/walk", **params)["stops"]
        return [(stop["room"], *(memory["text"] for memory in stop["memories"])) for stop in stops]

    garden = ("Garden", "The roses need pruning in March")
    assert walk() == [("Attic", BOILER), garden, ("Hall", "My dentist is Dr Brandt")]
    assert walk(path="Down") == [garden, ("Attic", BOILER)]
    api.undo(placed["decision"]["id"])
    assert len(walk()) == 2


def test_a_palace_that_makes_no_sense_is_refused(api):
    api.post("/api/palaces", {"name": "Home"})
    plans = [
        {"name": "HOME"},
        {"name": "Shed", "paths": [{"name": "In", "rooms": ["Loft"]}]},
        {"name": "Shed", "rooms": [{"name": "Loft", "memory_ids": ["mem_0"]}]},
    ]
    refusals = [api.request("POST", "/api/palaces", json=plan).status_code for plan in plans]
    assert (refusals, len(api.get("/api/palaces")["items"])) == ([409, 422, 404], 1)


def test_the_mirror_takes_only_an_empty_folder(api, tmp_path):
    (tmp_path / "MEMORY.md").write_text("Mine")
    for path in (str(tmp_path), "relative", str(tmp_path / "MEMORY.md"), "/a\0b"):
        assert api.request("PUT", "/api/mirror", json={"path": path}).status_code == 422


def test_the_commands(api, product, tmp_path):
    def run(*arguments):
        done = product.run(*arguments, "-w", api.workspace, MEMWARDEN_TOKEN=api.token)
        assert done.returncode == 0, done.stderr
        return done.stdout

    memory_id = api.believe(BOILER, confidence=0.9)
    assert "1 semantic" in run("health")
    assert "Nothing needs tidying" in run("hygiene")
    assert json.loads(run("reflect", "--json"))["report"]["read"] == 1
    assert "Nothing new to propose" in run("runs")
    run("state", "save", "--task", "Mending the kiln", "--action", "Buy clay")
    assert "Buy clay" in run("state")
    run("palace", "build", "Home", "Attic", "Hall")
    run("palace", "place", "Home", memory_id, "Hall")
    run("palace", "path", "Home", "Short", "Hall")
    assert run("palace", "walk", "Home", "Short").startswith(f"1. Hall\n   {BOILER}")
    assert str(tmp_path) in run("mirror", "on", str(tmp_path), "--git")
    assert BOILER in next(tmp_path.glob("memory/graph/entities/*.md")).read_text()
    assert "off" in run("mirror", "off")
