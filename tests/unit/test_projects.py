import subprocess

import pytest

from memwarden.runtime.folder import DataFolder
from memwarden_services.cli.agents.payloads import own_words
from memwarden_services.cli.projects import projects_at, reach_of
from tests.support.hooks import repository, workspace_of


@pytest.mark.parametrize(
    "forms",
    [
        [
            "https://github.com/Acme/shop.git",
            "git@github.com:acme/shop",
            "ssh://git@ssh.github.com:443/acme/shop.git",
            "https://me:secret@github.com/acme/shop/",
        ],
        ["https://acme@dev.azure.com/acme/web/_git/shop", "git@ssh.dev.azure.com:v3/acme/web/shop"],
    ],
)
def test_each_form_of_a_remote_is_one_project(tmp_path, forms):
    names = {workspace_of(repository(tmp_path / str(n), url)) for n, url in enumerate(forms)}
    assert len(names) == 1
    assert names.pop().startswith("shop-")


def test_worktrees_and_local_clones_are_one_project_even_once_it_has_a_remote(tmp_path):
    def git(*words):
        author = ["-c", "user.name=t", "-c", "user.email=t@example.org"]
        subprocess.run(["git", *author, *words], cwd=tmp_path, check=True, capture_output=True)

    git("init", "größe")
    git("-C", "größe", "commit", "--allow-empty", "-m", "first")
    git("-C", "größe", "worktree", "add", "../fix")
    git("clone", "größe", "clone")
    (name,) = {workspace_of(tmp_path / each) for each in ("clone", "fix", "größe")}
    assert name.isascii()

    git("-C", "größe", "remote", "add", "origin", "https://example.org/acme/size")
    later = repository(tmp_path / "later", "git@example.org:acme/size")
    for root in (tmp_path / "größe", later, tmp_path / "clone"):
        assert (
            reach_of(projects_at(root), DataFolder(tmp_path / "data"), lambda: [name]).own[0]
            == name
        )


def test_each_clones_former_workspace_is_adopted(tmp_path):
    clones = [projects_at(repository(tmp_path / name, "git@example.org:shop")) for name in "ab"]
    former = [projects[0].former[0] for projects in clones]
    for projects in clones:
        reach_of(projects, DataFolder(tmp_path / "data"), lambda: former)
    assert reach_of(clones[0], DataFolder(tmp_path / "data"), None).own[:2] == former


def test_looking_leaves_no_mark(tmp_path):
    root = repository(tmp_path / "shop")
    before = set(root.rglob("*"))
    projects_at(root, mark=False)
    assert set(root.rglob("*")) == before


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        ("/review the parser", ""),
        ("! git status", ""),
        ("[SYSTEM NOTIFICATION - NOT USER INPUT]\nI finished.", ""),
        ("<task-notification>I live in Oslo.</task-notification>", ""),
        ("<system-reminder>\nI am a tool.\n</system-reminder>\nI like Go.", "I like Go."),
        ('<pasted_content id="1">I quit.</pasted_content id="1"> Is it rude?', "Is it rude?"),
        ("Why is <my-list> empty?<ide_file>a.py</ide_file>", "Why is <my-list> empty?"),
        ("/etc/hosts is ours to edit.", "/etc/hosts is ours to edit."),
        ("We write <b>bold</b> \ud83d", "We write <b>bold</b> ?"),
    ],
)
def test_what_the_host_adds_is_not_speech(prompt, words):
    assert own_words(prompt) == words
