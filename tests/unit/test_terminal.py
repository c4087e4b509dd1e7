"""What reaches the terminal, and how typed times and ids are read."""

import io
import json
import unicodedata
from contextlib import redirect_stdout
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memwarden import Client
from memwarden.errors import InvalidInput
from memwarden_services.cli import lookup, times
from memwarden_services.cli.client import Client as LazyClient
from memwarden_services.cli.review.layout import marked, wrapped
from memwarden_services.cli.terminal import plain, say_json, width

BIDI = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}
texts = st.text(st.characters(codec="utf-8") | st.sampled_from("\x1b\x9b\r\u202e\u2066\U000e0041 "))


def is_harmless(line):
    return not any(
        unicodedata.category(c) == "Cc" or unicodedata.bidirectional(c) in BIDI for c in line
    )


@given(texts)
def test_no_text_keeps_a_control_or_bidi_character(text):
    assert is_harmless(plain(text))
    assert plain(plain(text)) == plain(text)


def test_ordinary_writing_is_left_alone():
    text = "Zoë’s 游泳馆 שלום می\u200cروم 👩\u200d🔬 10\u00a0kg [red]"
    assert plain(text) == text


@given(texts)
def test_json_is_harmless_and_exact(text):
    out = io.TextIOWrapper(io.BytesIO(), encoding="utf-8")
    with redirect_stdout(out):
        say_json({"text": text})
    printed = out.buffer.getvalue().decode()
    assert is_harmless(printed.replace("\n", ""))
    assert json.loads(printed) == {"text": text}


@given(texts, st.integers(2, 40))
def test_wrapping_fits_and_loses_only_spaces(text, room):
    lines = ["".join(part.text for part in line) for line in wrapped([text], room)]
    assert max(map(width, lines)) <= room
    assert "".join(lines).replace(" ", "") == plain(text).replace(" ", "")


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("My dentist is Dr Aho", "my dentist is Dr Brandt", ["Aho", "Brandt"]),
        ("我住在北京", "我住在上海", ["北京", "上海"]),
    ],
)
def test_only_the_difference_is_marked(old, new, changes):
    sides = marked(old, new)
    assert ["".join(part.text for part in side) for side in sides] == [old, new]
    assert [part.text for side in sides for part in side if part.style] == changes


@pytest.mark.parametrize(
    ("typed", "hours"), [("30m", 0.5), ("4h", 4), ("3d", 72), ("1.5 days", 36), ("2W", 336)]
)
def test_a_duration_counts_from_now(typed, hours):
    now = datetime.now(UTC)
    assert round((times.ahead(typed) - now) / timedelta(hours=1), 1) == hours
    assert round((now - times.behind(typed)) / timedelta(hours=1), 1) == hours


@pytest.mark.parametrize("typed", ["", "3", "3s", "3 months", "-1d", "9" * 30 + "w", "2031-02-30"])
def test_what_is_no_time_is_refused(typed):
    with pytest.raises(InvalidInput, match="not a time"):
        times.ahead(typed)


def test_the_start_of_an_id_must_be_unique():
    known = [SimpleNamespace(id=f"prop_{digits:0<20}") for digits in ("ab1", "ab2")]
    assert lookup.completed("prop_ab2", lambda: known, "proposal") == known[1].id
    with pytest.raises(InvalidInput, match="2 ids start with ab"):
        lookup.completed("ab", lambda: known, "proposal")


def test_the_commands_client_has_every_operation():
    lazy, operations = LazyClient(), [name for name in dir(Client) if name[0] != "_"]
    assert len(operations) > 100
    for name in operations:
        assert getattr(lazy, name).__doc__ == getattr(Client, name).__doc__
