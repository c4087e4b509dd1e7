import typer

from docs import generate_cli
from memwarden_services.cli.program import MODULES, SECTIONS, build


def test_the_reference_describes_todays_commands():
    written = generate_cli.PAGE.read_text(encoding="utf-8")
    assert written == generate_cli.page(), "run `.venv/bin/python docs/generate_cli.py`"


def test_the_tables_name_every_command_once():
    for names in map(str.split, MODULES.values()):
        assert sorted(typer.main.get_group(build(names[0])).commands) == sorted(names)
    assert sorted(" ".join(SECTIONS.values()).split()) == sorted(
        typer.main.get_group(build()).commands
    )
