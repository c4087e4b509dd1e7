"""Have the system start `up` when the person logs in: by systemd, or on a Mac by launchd."""

import os
import plistlib
import sys
from pathlib import Path

from memwarden.runtime.folder import write_private
from memwarden.runtime.settings import Settings
from memwarden_services.launcher.instance import Instance
from memwarden_services.launcher.supervisor import environment_for, python_module

_LABEL = "memwarden"
_UNIT = """\
[Unit]
Description=memwarden

[Service]
ExecStart={command}
Environment={environment}
KillMode=mixed
TimeoutStopSec=40
LimitCORE=0

[Install]
WantedBy=default.target
"""


def turn_on(settings: Settings) -> Path:
    """With the settings that are given now, less any token. Returns the file that it wrote."""
    folders = {name: getattr(settings, name).absolute() for name in ("data_dir", "cache_dir")}
    stated = environment_for(settings.model_copy(update=folders))
    names = {*folders, *settings.model_fields_set} - {"token", "url"}
    environment = {key: stated[key] for key in sorted(f"MEMWARDEN_{n.upper()}" for n in names)}
    # It prints no sign-in link, which would end up in the system's log.
    command = python_module("memwarden_services.launcher")
    turn_off()
    path, *links = _files()
    if sys.platform == "darwin":
        job = {"Label": _LABEL, "ProgramArguments": command, "EnvironmentVariables": environment}
        log = {"StandardErrorPath": str(Instance(folders["data_dir"]).log)}
        text = plistlib.dumps(job | log | {"RunAtLoad": True}).decode()
    else:
        text = _UNIT.format(
            command=" ".join(map(_quoted, command)).replace("$", "$$"),
            environment=" ".join(_quoted(f"{key}={value}") for key, value in environment.items()),
        )
    _files()[-1].parent.mkdir(parents=True, exist_ok=True)
    write_private(path, text)
    for link in links:
        link.symlink_to(path)
    return path


def turn_off() -> None:
    for path in _files():
        path.unlink(missing_ok=True)


def _files() -> list[Path]:
    """The job; and for systemd the link that `systemctl --user enable` would make."""
    if sys.platform == "darwin":
        return [Path.home() / f"Library/LaunchAgents/{_LABEL}.plist"]
    units = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd/user"
    return [units / f"{_LABEL}.service", units / f"default.target.wants/{_LABEL}.service"]


def _quoted(word: str) -> str:
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "%": "%%"}
    return f'"{word.translate(str.maketrans(escapes))}"'
