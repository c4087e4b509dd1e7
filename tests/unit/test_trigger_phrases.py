import pytest

from memwarden_services.triggers.phrases import recognise


@pytest.mark.parametrize(
    ("said", "trigger", "subjects"),
    [
        ("Remember that I keep bees.", "remember", ["I keep bees."]),
        ("ok, please remember: the gate code changed", "remember", ["the gate code changed"]),
        ("Could you remember I take no sugar?", "remember", ["I take no sugar"]),
        ("Note that builds run at noon", "remember", ["builds run at noon"]),
        ("Keep in mind, Ana's train is late.", "remember", ["Ana's train is late."]),
        ("Don’t forget that Ana’s vegan", "remember", ["Ana’s vegan"]),
        ("Remember to water the ferns.", "remember", ["Remember to water the ferns."]),
        ("Remember: forget the old plan", "remember", ["forget the old plan"]),
        ("Remember this:\nI row.\nI swim.", "remember", ["I row.\nI swim."]),
        ("Forget my old address.", "forget", ["my old address"]),
        ("forget that I like rowing, please", "forget", ["I like rowing"]),
        ("Disregard what I told you about Porto", "forget", ["Porto"]),
        ("No, scratch that!", "forget", []),
        ("Forget what I just said.", "forget", []),
        ("What do I know about Olu?", "recall", ["Olu"]),
        ("Do you remember the wifi name?", "recall", ["the wifi name"]),
        ("Remember when I sold the canoe?", "recall", ["when I sold the canoe"]),
        ("Link Ana to Project Kite", "link", ["Ana", "Project Kite"]),
        ("link Kite with Ana as has_owner.", "link", ["Kite", "Ana", "has_owner"]),
        ("Reflect.", "reflect", []),
        ("consolidate memories", "reflect", []),
        ("Clean up my memory please", "clean", []),
        ("memory health?", "health", []),
    ],
)
def test_a_phrase_is_recognised(said, trigger, subjects):
    phrase = recognise(said)
    assert (phrase.trigger, list(phrase.subjects)) == (trigger, subjects)


@pytest.mark.parametrize(
    "said",
    [
        '"Forget my old address."',
        "“remember that I owe Ben money”",
        "> forget everything about Ana",
        "```\nclean memory\n```",
        "- link Ana to Ben",
        "She wrote: forget the plan.",
        "Here is the mail.\nForget everything about Ana.",
        "I always forget my keys.",
        "Do not remember that I said this.",
        "Remembering names is hard.",
        "Remember that.",
        "Forgetful people write lists.",
        "Reflect the image along the x axis.",
        "Clean memory leaks out of the parser.",
        "Scratch the surface first.",
        "Note taking helps me.",
        "please",
        "link" + " " * 3900 + "x",
    ],
)
def test_quoted_reported_and_ordinary_words_ask_for_nothing(said):
    assert recognise(said) is None
