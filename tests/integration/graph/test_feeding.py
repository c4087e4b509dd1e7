"""Claims feed the graph while they are live."""

import pytest

from memwarden.ledger import claims, drafts
from memwarden.ledger.graph import entities
from memwarden_services.upkeep import hygiene

PERSON = {"names_person": True}


@pytest.mark.parametrize(
    ("text", "subject", "edges"),
    [
        ("My sister Ana keeps bees", {"name": "Ana", "role": "sister"}, {"Ana sibling_of you"}),
        ("My manager hates jazz", {"role": "manager"}, {"you reports_to your manager"}),
        ("My dentist is Dr Aho", {"role": "dentist"}, {"Dr Aho serves you"}),
        ("I went hiking with my old friend Olu", {}, set()),
        ("I went hiking with my best friend Olu", {}, {"Olu knows you"}),
        ("I'm now working at Nordvik Marine", {}, {"you works_at Nordvik Marine"}),
        ("Mirela works on project Heron", {"name": "Mirela"}, {"Mirela works_on Heron"}),
        (
            "My brother Ivo lives in Cuenca",
            {"name": "Ivo", "role": "brother"},
            {"Ivo sibling_of you", "Ivo lives_in Cuenca"},
        ),
        (
            "The billing service is blocked by INFRA-12",
            {"name": "billing service", "is_person": False},
            {"INFRA-12 blocks billing service"},
        ),
        ("I work at Bank of Ireland", {}, {"you works_at Bank of Ireland"}),
        ("I'm a chemist at Procter & Gamble", {}, {"you works_at Procter & Gamble"}),
        ("I'm a student at the University of Porto", {}, {"you member_of University of Porto"}),
        (
            "Davi works at St Mary's Hospital and lives in Rio de Janeiro",
            {"name": "Davi"},
            {"Davi works_at St Mary's Hospital", "Davi lives_in Rio de Janeiro"},
        ),
        ("I use Vim and Tmux", {}, {"you uses Vim", "you uses Tmux"}),
        ("My wife is Clara", {"role": "wife", "told": PERSON}, {"Clara partner_of you"}),
        ("My mother is Catholic", {"role": "mother"}, {"your mother parent_of you"}),
        (
            "My kids are Leo and Mia",
            {"role": "kids", "told": PERSON},
            {"you parent_of Leo", "you parent_of Mia"},
        ),
        ("I have a cat called Biscuit", {}, {"you owns Biscuit"}),
        ("Marek is Olga's brother", {"name": "Marek"}, {"Marek sibling_of Olga"}),
        ("I work with Fatima", {"told": PERSON}, {"you colleague_of Fatima"}),
        ("I work with Python every day", {}, set()),
        ("I live with ADHD", {"told": PERSON}, set()),
        ("We moved to Leeds", {"told": {"sensitivity": "identity"}}, {"you lives_in Leeds"}),
        ("We moved to Postgres", {}, set()),
        ("I work out at Gold Gym", {}, set()),
        ("I want to quit and work at Acme", {}, set()),
        ("Sam owns the Heron roadmap", {"name": "Sam"}, set()),
        ("I met my business partner Raj", {}, {"Raj colleague_of you"}),
        ("I met my tennis partner Bill", {}, set()),
        ("Tomas no longer works at Acme", {"name": "Tomas"}, set()),
        ("Tomas might work at Acme", {"name": "Tomas"}, set()),
        ("If Tomas works at Acme, call him", {"name": "Tomas"}, set()),
        ("Tomas works on Fridays", {"name": "Tomas"}, set()),
        ("Tomas works at Ana's shop", {"name": "Tomas"}, set()),
    ],
)
async def test_relations_are_read_from_roles_and_phrases(graph, text, subject, edges):
    await graph.believe(text, **subject)
    assert {" ".join(edge) for edge in await graph.edges()} == edges
    assert await graph.violations() == []


async def test_types_come_from_nouns_and_from_the_ends_of_relations(graph):
    await graph.believe("Project Heron ships in May", name="Project Heron")
    await graph.believe("Heron is late", name="Heron")
    await graph.believe("My laptop overheats", role="laptop", is_person=False)
    await graph.believe("Ana works at Acme", name="Ana")
    await graph.believe("The boiler is loud", name="boiler")
    await graph.believe("Kite depends on Redis", name="Kite")
    assert {entity.name: entity.type for entity in await graph.entities()} == {
        "Heron": "Project",
        "your laptop": "Device",
        "Ana": "Person",
        "Acme": "Organization",
        "boiler": "Thing",
        "Kite": "Thing",
        "Redis": "Thing",
        "you": "Person",
    }


async def test_known_names_are_linked_but_common_words_are_not(graph):
    await graph.create("Person", "Mark", aliases=["Marky"])
    await graph.believe("I always mark the page")
    assert await graph.edges() == set()
    await graph.believe("I had lunch with Marky")
    assert await graph.edges() == {("you", "mentioned_with", "Mark")}
    assert (await graph.entities(name="Marky"))[0].name == "Mark"


async def test_a_waiting_claim_names_nothing(graph, desk):
    figs = await graph.believe("My sister likes figs", role="sister")
    waiting = await graph.say("My sister Ana is moving", name="Ana", role="sister")
    assert waiting.entity_name == "Ana"
    assert await graph.names(q="Ana") == []
    await graph.say("Ana had coffee", name="Ana", confidence=0.3)
    assert (await desk.memory(figs.claim_id)).entity_name == "your sister"

    approval = await desk.decide(waiting, "APPROVE")
    assert (await desk.memory(figs.claim_id)).entity_name == "Ana"
    assert (await graph.find("my sister")).name == "Ana"
    await desk.undo(approval)
    assert (await desk.memory(figs.claim_id)).entity_name == "your sister"
    assert (await graph.find("Ana")).aliases == []


async def test_a_role_with_two_holders_stands_for_neither(graph, desk):
    figs = await graph.believe("My sister likes figs", role="sister")
    await graph.believe("My sister Ana rows", name="Ana", role="sister")
    await graph.believe("My sister Annie sings", name="Annie", role="sister")
    assert (await desk.memory(figs.claim_id)).entity_name == "your sister"
    await graph.merge("Annie", "Ana")
    assert (await desk.memory(figs.claim_id)).entity_name == "Ana"


async def test_each_speaker_has_roles_of_their_own(graph):
    await graph.believe("My sister Ana rows", name="Ana", role="sister", speaker="Kim")
    await graph.believe("My sister paints", role="sister", speaker="Lou")
    assert await graph.edges() == {
        ("Ana", "sibling_of", "Kim"),
        ("Lou's sister", "sibling_of", "Lou"),
    }


async def test_a_name_that_was_edited_out_stays_out(graph, desk):
    card = await graph.say("My sister Ana likes figs", name="Ana", role="sister")
    edit = await desk.decide(card, "EDIT", new_text="My sister likes figs")
    assert (await desk.memory(edit.claim_id)).entity_name == "your sister"
    assert await graph.names() == ["you", "your sister"]


async def test_each_part_of_a_split_claim_gives_only_its_own_words(graph, desk):
    card = await graph.say("Ana works at Acme and I row", name="Ana")
    split = await desk.decide(card, "SPLIT", texts=["Ana works at Acme", "I row"])
    await desk.decide(split.part_ids[1], "APPROVE")
    assert await graph.names() == ["you"]
    await desk.decide(split.part_ids[0], "APPROVE")
    assert await graph.edges() == {("Ana", "works_at", "Acme")}


async def test_superseding_moves_an_edge_that_allows_one_target(graph, desk):
    old = await graph.believe("Ana reports to Bo", name="Ana")
    new = await graph.say("Ana now reports to Cyd", name="Ana")
    decision = await desk.decide(new, "SUPERSEDE", claim_ids=[old.claim_id])
    assert await graph.edges() == {("Ana", "reports_to", "Cyd")}
    assert "Bo" not in await graph.names()
    await desk.undo(decision)
    assert await graph.edges() == {("Ana", "reports_to", "Bo")}


async def test_a_claim_is_committed_without_an_edge_that_would_close_a_cycle(graph):
    await graph.believe("Kite depends on Heron", name="Kite", is_person=False)
    await graph.believe("Heron depends on Kite", name="Heron", is_person=False)
    assert ("Heron", "depends_on", "Kite") not in await graph.edges()
    assert len(await graph.desk.believed()) == 2


async def test_unrelating_leaves_the_memory(graph, desk):
    said = await graph.believe("Ana works at Acme", name="Ana")
    await graph.unrelate("Ana", None, "Acme")
    assert await graph.edges() == set()
    assert (await desk.memory(said.claim_id)).state == "live"


async def test_creating_an_entity_takes_over_what_claims_said_of_it(graph, desk):
    said = await graph.believe("Heron is late", name="Heron")
    made = await graph.create("Project", "Heron")
    assert (await desk.memory(said.claim_id)).entity_id == made.entity_id


async def test_deleting_a_proposal_takes_all_that_only_it_gave(graph, desk):
    figs = await graph.believe("My sister likes figs", role="sister")
    await graph.believe("My sister Ana works at Acme", name="Ana", role="sister")

    def erase(tx):
        tx.execute("DELETE FROM links")
        for table in ("vectors", "memories", "proposals"):
            tx.execute(f"DELETE FROM {table} WHERE number = 2")
        entities.forget(tx, desk.workspace)
        return tx.value("SELECT count(*) FROM entities"), str(tx.rows("SELECT * FROM facts"))

    left, stored = await desk.ledger.write(erase)
    assert (left, "Ana" in stored, "Acme" in stored) == (2, False, False)
    assert (await desk.memory(figs.claim_id)).entity_name == "your sister"


@pytest.mark.parametrize(
    ("text", "role", "name", "edited", "about", "edges"),
    [
        ("My wife Clara nurses", "wife", "Clara", "My ex-wife Clara nurses", "Clara", set()),
        (
            "My manager Priya Shah rows",
            "manager",
            "Priya Shah",
            "My former manager Priya Shah rows",
            "Priya Shah",
            set(),
        ),
        ("My son Leo is ill", "son", "Leo", "My son Leon is ill", "Leon", {"you parent_of Leon"}),
        (
            "Ana works at Globex",
            None,
            "Ana",
            "Anna works at Globex",
            "Anna",
            {"Anna works_at Globex"},
        ),
        (
            "My sister Ana lives in Lisbon",
            "sister",
            "Ana",
            "My cousin Ana lives in Lisbon",
            "Ana",
            {"Ana relative_of you", "Ana lives_in Lisbon"},
        ),
        (
            "Ana likes figs",
            None,
            "Ana",
            "My brother likes figs",
            "your brother",
            {"your brother sibling_of you"},
        ),
        ("I like figs", None, None, "The garden shed has a leak", "garden shed", set()),
        ("I indent badly", None, None, "Use tabs everywhere", "you", set()),
    ],
)
async def test_the_graph_follows_an_edit(graph, desk, text, role, name, edited, about, edges):
    card = await graph.say(text, name=name, role=role)
    edit = await desk.decide(card, "EDIT", new_text=edited)
    assert (await desk.memory(edit.claim_id)).entity_name == about
    assert {" ".join(edge) for edge in await graph.edges()} == edges
    assert f"your {role}" not in (await graph.find(about)).aliases or "son" in edited


async def test_each_part_of_a_split_has_its_own_subject(graph, desk):
    parts = ["My sister Ana has diabetes", "I like jazz", "Bo sails"]
    card = await graph.say(" and ".join(parts), name="Ana", role="sister")
    split = await desk.decide(card, "SPLIT", texts=parts)
    assert [(await desk.card(each)).entity_name for each in split.part_ids] == ["Ana", "you", "Bo"]


async def test_a_consolidation_keeps_every_relation_and_source(graph, desk):
    for ending in ("uses Postgres", "uses Redis", "runs on AWS", "depends on Stripe"):
        text = f"The Falcon billing service {ending}"
        await graph.believe(text, name="Falcon billing service", is_person=False)
    edges = await graph.edges()
    assert len(edges) == 4

    def consolidate(tx):
        group = [claims.get(tx, each) for each in tx.column("SELECT id FROM proposals")]
        return drafts.propose(
            tx, desk.workspace, hygiene.joined(tx, "consolidation", group, "agree")
        )

    approval = await desk.decide(await desk.ledger.write(consolidate), "APPROVE")
    assert (len(await desk.believed()), await graph.edges()) == (1, edges)
    assert [each.kind for each in (await desk.memory(approval.claim_id)).sources] == ["user"] * 4


async def test_namesakes_in_different_roles_stay_apart(graph):
    async def about(text, role=None):
        approval = await graph.believe(text, name="Noor", role=role)
        return (await graph.desk.card(approval.proposal_id)).entity_id

    sister = await about("My sister Noor lives in Ghent", "sister")
    assert await about("Noor keeps bees") == sister
    colleague = await about("My colleague Noor lives in Tartu", "colleague")
    assert await about("My little sister Noor plays the oboe", "little sister") == sister
    assert await about("Noor is my coworker", "coworker") == colleague
    either = await about("Noor hates jazz")
    dentist = await about("My dentist Noor works at Brightside", "dentist")

    assert len({sister, colleague, either, dentist}) == len(await graph.names(name="Noor")) == 4
    assert {("Noor", "lives_in", "Ghent"), ("Noor", "lives_in", "Tartu")} <= await graph.edges()
    assert (await graph.find("my colleague")).id == colleague
    await graph.merge(either, sister)
    assert await about("Noor rows on Sundays") == sister


@pytest.mark.parametrize(
    ("name", "first", "second", "text"),
    [
        ("Clara", "girlfriend", "ex-wife", "My ex-wife Clara sails"),
        ("Clara", "friend", "colleague", "Clara is my colleague"),
        ("Clara Voss", "friend", "manager", "My manager Clara Voss sails"),
    ],
)
async def test_one_person_may_have_several_roles(graph, name, first, second, text):
    await graph.believe(f"My {first} {name} paints", name=name, role=first)
    await graph.believe(text, name=name, role=second)
    assert await graph.names(name=name) == [name]


@pytest.mark.parametrize(
    "names",
    [
        ["Ingrid Solheim", "Solheim", "Ingrid"],
        ["Ingrid", "Ingrid Solheim", "Solheim"],
        ["Solheim", "Ingrid Solheim", "Ingrid"],
    ],
)
async def test_a_full_name_and_its_parts_are_one_person(graph, names):
    for name, verb in zip(names, ("rows", "sings", "paints"), strict=True):
        await graph.believe(f"{name} {verb}", name=name)
    assert await graph.names() == ["Ingrid Solheim"]


async def test_a_short_name_that_two_bear_or_in_another_role_is_someone_else(graph):
    await graph.believe("My manager Jonas Berg rows", name="Jonas Berg", role="manager")
    await graph.believe("My brother Jonas is a vet", name="Jonas", role="brother")
    await graph.believe("My manager Jonas hates meetings", name="Jonas", role="manager")
    assert await graph.edges() == {
        ("you", "reports_to", "Jonas Berg"),
        ("Jonas", "sibling_of", "you"),
    }
    for name in ("Ana Lima", "Ana Costa", "Ana"):
        await graph.believe(f"{name} sings", name=name)
    assert (await graph.names())[:3] == ["Ana", "Ana Costa", "Ana Lima"]
