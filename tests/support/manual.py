"""Doing what a page of the manual shows."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[2]
SHORT_ID = re.compile(r"(prop|mem|imp)_(\w{4})…")


def blocks(page, language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))


def pattern_of(line):
    """An ellipsis stands for anything, and a shortened id for the id that is printed there."""
    parts = (SHORT_ID.sub(r"\1_(?P<id\2>\\w+).*?", word) for word in line.split())
    words = (word if "(?P<" in word else re.escape(word).replace("…", ".*") for word in parts)
    return r"\s+".join(words)


def follow(page, run, type_to_agent=None):
    """Do what the page's terminals show. `>` starts a prompt to a coding agent."""
    ids = {}
    for step in re.split(r"^(?=[$>] )", blocks(page, "console"), flags=re.MULTILINE)[1:]:
        command, *expected = step.splitlines()
        if command.startswith(">"):
            type_to_agent(command[2:])
            continue
        command = SHORT_ID.sub(lambda short: f"{short[1]}_{ids[f'id{short[2]}']}", command)
        done = run(*(str(Path(word).expanduser()) for word in shlex.split(command)[2:]))
        assert done.status == 0, done.err
        for line in expected:
            found = re.search(pattern_of(line), done.out)
            assert found, (line, done.out)
            ids.update(found.groupdict())
