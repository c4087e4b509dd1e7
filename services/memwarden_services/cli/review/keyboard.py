"""Single keys, and a line to edit."""

import os
import sys
import termios
import tty
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from memwarden_services.cli.review.layout import columns
from memwarden_services.cli.terminal import Part, Styled, plain, say, width

ESCAPE = "\x1b"
_END_OF_INPUT = "\x04"


class Key(NamedTuple):
    letter: str
    label: str
    suggested: bool = False


def choose(*rows: Sequence[Key], unlisted: str = "") -> str:
    """Show the keys and wait for one of them. Raises EOFError when input has ended."""
    allowed = {key.letter for row in rows for key in row} | set(unlisted)
    with single_keys():
        # What was typed before the question was on screen is no answer to it.
        termios.tcflush(sys.stdin, termios.TCIFLUSH)
        for row in rows:
            _show(row)
        while True:
            # An arrow key or a paste arrives as several characters, and so matches no key.
            typed = os.read(sys.stdin.fileno(), 65_536).decode(errors="replace").lower()
            if typed in ("", _END_OF_INPUT):
                raise EOFError
            if typed in allowed:
                return typed


def edit_line(label: str, text: str = "") -> str | None:
    """The line as the reviewer left it, or None if they backed out with Escape or Ctrl-C."""
    from prompt_toolkit import PromptSession
    from prompt_toolkit.key_binding import KeyBindings
    from prompt_toolkit.output import create_output

    bindings, output = KeyBindings(), create_output()
    bindings.add("escape")(lambda event: event.app.exit(exception=KeyboardInterrupt))
    # Not every terminal reports its cursor's position, and one line does not need it.
    output.enable_cpr = False  # type: ignore[attr-defined]
    editor: PromptSession[str] = PromptSession(key_bindings=bindings, output=output)
    editor.app.ttimeoutlen = editor.app.timeoutlen = 0.05
    try:
        edited = editor.prompt(f"  {label}: ", default=plain(text))
    except (KeyboardInterrupt, EOFError):
        return None
    return text if edited == plain(text) else edited.strip()


@contextmanager
def single_keys() -> Iterator[None]:
    """Keys arrive as they are pressed, and are not echoed. Ctrl-C still interrupts."""
    before = termios.tcgetattr(sys.stdin)
    tty.setcbreak(sys.stdin, termios.TCSANOW)
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSANOW, before)


def _show(keys: Sequence[Key]) -> None:
    line: list[Part] = []
    used = 0
    for key in keys:
        size = width(key.label) + 5
        if line and used + size > columns():
            say(*line)
            line, used = [], 0
        letter = Styled(key.letter, "bold cyan reverse" if key.suggested else "bold cyan")
        line += ["   " if line else "  ", letter, Styled(f" {key.label}", "bold" * key.suggested)]
        used += size
    say(*line)
