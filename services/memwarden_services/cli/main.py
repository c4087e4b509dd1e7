"""The `memwarden` command's entry point."""

import os
import sys


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] in (["hook"], ["statusline"]) and {"-h", "--help"}.isdisjoint(arguments):
        # It runs before each of an agent's prompts, so it does without the parser and the client.
        from memwarden_services.cli.agents import hook

        hook.run(arguments[0], arguments[1:])
        os._exit(0)  # taking the interpreter down in order would add a tenth

    # httpx would load rich, click and pygments for a command line of its own.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]

    # Pydantic would read every installed package's metadata in search of plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")

    from memwarden_services.cli.program import run

    sys.exit(run(arguments))
