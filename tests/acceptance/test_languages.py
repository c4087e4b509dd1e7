"""Other languages than English, through the running product."""

import pytest


def found(api, query):
    return [hit["text"] for hit in api.get("/api/search", q=query)["items"]]


def test_spanish_is_kept_in_spanish_and_judged(api):
    api.set_policy("flow")
    ingest = api.ingest("Hola, buenas tardes. Mi hermana vive en Cuenca. ¿Qué tiempo hace allí?")
    (proposal,) = ingest["proposals"]
    assert (proposal["claim_text"], proposal["risk_level"]) == ("Mi hermana vive en Cuenca", "HIGH")
    assert "language" not in " ".join(proposal["risk_reasons"]).lower()


@pytest.mark.parametrize(
    "text",
    ["Danke dir, das hilft!", "Пожалуйста, переведи это на английский.", "富士山の高さは？"],
)
def test_thanks_requests_and_questions_make_no_card(api, text):
    assert api.ingest(text)["proposals"] == []


def test_a_language_outside_the_ten_waits_unchecked_as_one_card(api):
    api.set_policy("flow")
    text = "Asun nykyään Tampereella. Minulla on kaksi kissaa. Työskentelen opettajana."
    (proposal,) = api.ingest(text)["proposals"]
    assert (proposal["claim_text"], proposal["status"]) == (text, "PENDING")
    assert "language" in " ".join(proposal["risk_reasons"]).lower()


@pytest.mark.parametrize(
    ("known", "later"),
    [("我喜欢喝咖啡", "我现在不喝咖啡了"), ("I live in Porto", "Ahora vivo en Valencia")],
)
def test_an_update_is_a_conflict(api, known, later):
    api.believe(known)
    (proposal,) = api.ingest(later)["proposals"]
    assert [conflict["text"] for conflict in proposal["conflicts"]] == [known]


def test_memories_are_found_by_other_forms_scripts_and_languages(api):
    hospital, pool, cat, bees = memories = [
        "Я работаю в больнице",
        "我每周二去游泳馆",
        "我的猫喜欢吃鱼",
        "Ich halte Bienen im Garten",
    ]
    for text in memories:
        api.believe(text, confidence=0.9)
    assert api.texts() == sorted(memories)
    assert found(api, "больница") == [hospital]
    assert found(api, "游泳") == [pool]
    assert found(api, "What does my cat eat?")[0] == cat
    assert found(api, "¿Tengo abejas?")[0] == bees
