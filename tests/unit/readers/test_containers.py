import os
import zipfile

import pytest

from memwarden_services.imports.readers import limits, read_path
from tests.unit.readers.builders import Outcome, chatgpt, zipped


def test_a_zip_inside_a_zip_from_a_mac(read):
    inner = zipped({"conversations.json": [chatgpt("A", "I row.")], "chat.html": "<html><body>"})
    outcome = read(zipped({"in.zip": inner, "__MACOSX/._a.md": "Litter here"}), "out.zip")
    assert (outcome.texts, outcome.failures) == (["I row."], [])
    assert outcome.conversations[0].origin == "out.zip/in.zip/conversations.json"
    assert outcome.passed_over("no known format") == outcome.passed_over("system files") == 1


def test_a_folder_is_read_without_links_pipes_code_or_hidden_files(tmp_path):
    vault = tmp_path / "vault"
    (vault / ".trash").mkdir(parents=True)
    (vault / ".trash" / "old.md").write_text("Thrown away.")
    (vault / "note.md").write_text("I row.")
    (vault / "tool.py").write_text("import this module")
    (tmp_path / "private.md").write_text("Outside the folder.")
    (vault / "link.md").symlink_to(tmp_path / "private.md")
    (vault / "up").symlink_to(tmp_path)
    os.mkfifo(vault / "pipe.md")
    outcome = Outcome(list(read_path(vault)))
    assert (outcome.texts, outcome.passed_over("links")) == (["I row."], 3)
    assert "not a regular file" in next(read_path(vault / "pipe.md")).cause


def test_no_entry_is_written_by_its_name(read, tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    outcome = read(zipped({"../a.zip": zipped({f"{tmp_path}/b.md": "I row."})}))
    assert outcome.texts == ["I row."]
    assert {path.name for path in tmp_path.rglob("*")} == {"work", "stored"}


def test_a_damaged_entry_fails_alone(read):
    packed = zipped({"a.md": "I row.", "b.md": "I swim."}, zipfile.ZIP_STORED)
    outcome = read(packed.replace(b"I row.", b"I mow."), "notes.zip")
    assert outcome.texts == ["I swim."]
    assert [failure.origin for failure in outcome.failures] == ["notes.zip/a.md"]


def test_an_incomplete_download_says_so(read):
    assert "incomplete" in read(zipped({"a.md": "I row."})[:-30]).failures[0].cause


def test_depth_is_limited(read):
    packed = zipped({"a.md": "I row."})
    for _ in range(limits.ARCHIVE_DEPTH - 1):
        packed = zipped({"inner.zip": packed})
    assert read(packed).texts == ["I row."]
    assert "nested past the limit" in read(zipped({"inner.zip": packed})).failures[0].cause


@pytest.mark.parametrize("nested", [False, True])
def test_a_bomb_is_refused_before_it_is_read(read, nested):
    bomb = zipped({"a.txt": b"a" * (limits.FREE_EXPANSION_BYTES + 1)})
    outcome = read(zipped({"inner.zip": bomb}) if nested else bomb)
    assert not outcome.items
    assert "times its size" in outcome.failures[0].cause


@pytest.mark.parametrize("limit", ["FILES", "EXPANDED_BYTES"])
def test_count_and_size_are_limited(read, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1)
    outcome = read(zipped({"a.md": "I row.", "b.md": "I swim."}))
    assert not outcome.items
    assert "more than the limit" in outcome.failures[0].cause
