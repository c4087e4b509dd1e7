"""docs/architecture.md tells the truth about the code."""

import re
from pathlib import Path

from memwarden.model.lifecycle import MOVES, ClaimState

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")


def source_of(name):
    places = (ROOT / "shared/memwarden" / name, ROOT / "services/memwarden_services" / name)
    return next((place.read_text(encoding="utf-8") for place in places if place.is_file()), "")


def test_the_diagram_shows_exactly_the_allowed_moves():
    arrows = re.findall(r"^ +(\w+) --> (\w+): (.+)$", PAGE, re.MULTILINE)
    assert {(before, after): label for before, after, label in arrows} == MOVES
    assert {state for move in MOVES for state in move} == set(ClaimState)


def test_the_walk_is_short_and_leads_through_real_functions():
    steps = re.findall(r"^\| \d+ \| `(.+?)` \| `(\w+)` \|", PAGE, re.MULTILINE)
    assert 10 < len(steps) == len(dict(steps)) <= 20
    assert [(file, name) for file, name in steps if f"def {name}(" not in source_of(file)] == []


def test_every_file_that_it_names_is_there():
    named = re.findall(r"`([a-z_]+/[a-z_/]+\.(?:py|sql))`", PAGE)
    assert [name for name in named if not source_of(name.removeprefix("memwarden/"))] == []
