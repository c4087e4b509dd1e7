"""The commands, environment and log files of the processes that the launcher starts."""

import os
import shutil
import sys
from pathlib import Path
from typing import TextIO

from pydantic import SecretStr

from memwarden.runtime.settings import Settings

# The work is spread over processes; a thread pool in each would only make them compete.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

_LARGEST_BYTES = 20_000_000
_TAIL_BYTES = 4000


def python_module(module: str, *arguments: str) -> list[str]:
    # -P: a file in the user's working directory must not shadow a module of ours.
    return [sys.executable, "-P", "-m", module, *arguments]


def environment_for(settings: Settings) -> dict[str, str]:
    """This process's environment, changed so that a child reads exactly these settings."""
    ours = {f"MEMWARDEN_{name.upper()}": value for name, value in settings}
    inherited = {name: value for name, value in os.environ.items() if name.upper() not in ours}
    stated = {name: _as_text(value) for name, value in ours.items() if value is not None}
    return inherited | _ONE_THREAD | stated


def _as_text(value: object) -> str:
    if isinstance(value, SecretStr):
        return value.get_secret_value()
    return str(value.absolute() if isinstance(value, Path) else value)


def open_log(path: Path) -> TextIO:
    """Empty the file and open it for appending, which lets several processes share it."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND, 0o600)
    return os.fdopen(descriptor, "w", buffering=1, encoding="utf-8", errors="backslashreplace")


def set_aside(path: Path, *, above: int = _LARGEST_BYTES) -> None:
    """Move the content to `NAME.1`. The file itself stays, since processes hold it open."""
    if path.exists() and path.stat().st_size > above:
        with open_log(path.with_name(f"{path.name}.1")) as older, path.open("rb") as current:
            shutil.copyfileobj(current, older.buffer)
        os.truncate(path, 0)


def last_lines(path: Path, count: int) -> str:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _TAIL_BYTES))
        return "\n".join(file.read().decode(errors="replace").strip().splitlines()[-count:])
