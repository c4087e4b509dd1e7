"""A workspace in which every screen of the web app has something to show."""

from datetime import UTC, datetime, timedelta

NOTES = """\
# House

The boiler is in the attic. We decided to replace the windows with oak frames.

I need to renew the van's insurance. Maybe I will paint the shed.

I had a sandwich today. The recycling is collected on Thursdays.

I speak Dutch and some Portuguese. I am building a greenhouse controller in Rust.
"""


_THINGS = """
    van kiln oboe ladder canoe printer beehive sofa tripod compass kettle tent anvil lantern drill
    violin hammock scooter easel barrel router fridge piano trailer loom sledge abacus helmet
    wheelbarrow telescope toaster mattress aquarium bicycle camera doorbell fountain guitar heater
    igloo jukebox kayak lathe mirror notebook oven parasol quilt radio saddle teapot umbrella
    vase wardrobe yacht
""".split()  # noqa: SIM905


def unlike_facts(count):
    """Far apart in meaning, so that no model is asked to compare them."""
    return [f"{thing.title()} {n}" for n, thing in enumerate(_THINGS[:count], 1)]


def furnish(api):
    """Returns the routes of the screens that exist only now."""

    def ago(days):
        return (datetime.now(UTC) - timedelta(days=days)).isoformat()

    def say(text, days=0):
        return api.ingest(text, said_at=ago(days))["proposals"]

    for text in (
        "I live in Porto and I work at Harbour Labs.",
        "My sister Ana is a nurse in Leeds. My friend Tomas works at Harbour Labs.",
        "The billing service depends on Postgres. Always answer in British English.",
    ):
        memory_ids = [api.decide(each, "approve")["claim_id"] for each in say(text, 200)]
    for days in (9, 5, 2):
        api.propose("I walked the dog by the river today", confidence=0.3, said_at=ago(days))
    api.believe("The lift is out of order", confidence=0.9, expires_at=ago(1))
    api.decide(api.propose("Standup is at half past nine", confidence=0.9), "defer")
    api.decide(api.propose("The van is blue", confidence=0.9), "dismiss")
    say("Thanks! By the way, I live in Lisbon now. Can you find me a dentist nearby?")
    say("I'm allergic to walnuts. We decided to write all new tests with pytest.")
    say("The nightly database backup is encrypted. The nightly database backup is compressed.")
    api.as_role("agent").propose("Deploys go out from the main branch", confidence=0.9)
    for chore in ("reflect", "hygiene"):
        api.post(f"/api/upkeep/{chore}", wait=30)
    rooms = [{"name": "Hall", "memory_ids": memory_ids[:1]}, {"name": "Garden", "theme": "dog"}]
    palace = api.post("/api/palaces", {"name": "Home", "rooms": rooms})["palace"]
    upload = api.post("/api/harvest/preview", {"data": NOTES, "name": "house.md"})["import"]
    api.get(f"/api/harvest/imports/{upload['id']}", wait=60)
    memory = api.get("/api/search", q="Porto")["items"][0]
    return [
        f"memory/item/{memory['id']}",
        f"memory/entities/{memory['entity_id']}",
        f"memory/palaces/{palace['id']}",
        f"import/{upload['id']}",
    ]


SCREENS = """
    review/queue review/welcome review/clusters review/deferred review/low-confidence review/stale
    review/contradictions review/dismissed review/everywhere review/history review/rules
    memory memory/said memory/forget memory/entities memory/palaces import overview
    upkeep upkeep/hygiene upkeep/reflection settings settings/agents
""".split()  # noqa: SIM905
