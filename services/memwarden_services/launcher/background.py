"""Finding the local service, and starting it in the background for a client command."""

import codecs
import subprocess
import sys
import threading
import time
from pathlib import Path

from memwarden.errors import StartupError
from memwarden.runtime.folder import DataFolder, hold_lock
from memwarden.runtime.settings import Settings
from memwarden_services.launcher.instance import Instance, answers
from memwarden_services.launcher.supervisor import (
    environment_for,
    last_lines,
    open_log,
    python_module,
    set_aside,
)

# Once its processes run, an instance is ready in seconds. Before that, downloads take their time.
_READY_PATIENCE_SECONDS = 90
_DOWNLOAD_PATIENCE_SECONDS = 3600
_CAUSE_LINES = 6


def service_url(settings: Settings) -> str | None:
    """The address of the instance on this data folder, if one runs and has finished starting."""
    state = Instance(settings.data_dir).state()
    return state.url if state and state.ready else None


def ensure_running(settings: Settings) -> str:
    """The address of the local service, which is started if need be. Raises StartupError."""
    if (url := service_url(settings)) and answers(url, "/healthz"):
        return url
    folder = DataFolder(settings.data_dir.absolute())
    folder.create()
    instance = Instance(folder.root)
    with hold_lock(
        instance.start_lock, f"the data folder {folder.root}", patience=_DOWNLOAD_PATIENCE_SECONDS
    ):
        return _await_ready(settings, instance)


def _await_ready(settings: Settings, instance: Instance) -> str:
    ours: subprocess.Popen[bytes] | None = None
    progress = _Relay(instance.progress)
    deadline = time.monotonic() + _DOWNLOAD_PATIENCE_SECONDS
    while time.monotonic() < deadline:
        has_ended = ours is not None and ours.returncode is not None
        if state := instance.state():
            if state.ready and answers(state.url, "/readyz"):
                progress.relay()
                return state.url
            deadline = min(deadline, time.monotonic() + _READY_PATIENCE_SECONDS)
        elif instance.pid() is None:
            if has_ended:
                raise StartupError(_explained("The service did not start", instance))
            ours = ours or _spawn(settings, instance)
        progress.relay()
        time.sleep(0.05)
    raise StartupError(_explained("The service runs, but is not ready", instance))


def _spawn(settings: Settings, instance: Instance) -> subprocess.Popen[bytes]:
    sys.stderr.write("Starting memwarden in the background; `memwarden down` stops it.\n")
    open_log(instance.progress).close()
    set_aside(instance.log, above=0)
    # The hub's client draws no bar into a file unless told so, and we relay that file.
    bars = {"TQDM_POSITION": "-1"} if sys.stderr.isatty() else {}
    with open_log(instance.log) as log:
        process = subprocess.Popen(
            python_module("memwarden_services.launcher"),
            env=environment_for(for_service(settings)) | bars,
            cwd=instance.root,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    # Sets `returncode`, and leaves no zombie under a client that outlives the service.
    threading.Thread(target=process.wait, daemon=True).start()
    return process


def for_service(settings: Settings) -> Settings:
    """MEMWARDEN_TOKEN is what a client sends, but what `up` makes the reviewer's token.

    An agent must not become the reviewer by being the first to call. So the token is passed on
    only to a new data folder, and only if its owner chose it: memwarden's own begin with `mw_`.
    """
    is_new = not DataFolder(settings.data_dir).database.exists()
    if is_new and settings.token and not settings.token.get_secret_value().startswith("mw_"):
        return settings
    return settings.model_copy(update={"token": None})


def _explained(problem: str, instance: Instance) -> str:
    if not instance.log.exists():
        return f"{problem}. See the output of `memwarden up`."
    return f"{problem}. From {instance.log}:\n{last_lines(instance.log, _CAUSE_LINES)}"


class _Relay:
    """Copies to stderr what is added to a file from now on, progress bars included."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._position = path.stat().st_size if path.exists() else 0
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")

    def relay(self) -> None:
        content = self._path.read_bytes() if self._path.exists() else b""
        emptied = len(content) < self._position
        sys.stderr.write(self._decoder.decode(content if emptied else content[self._position :]))
        sys.stderr.flush()
        self._position = len(content)
