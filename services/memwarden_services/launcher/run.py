"""`up` and `down`: one instance, from its lock to its last process."""

import errno
import os
import shlex
import shutil
import signal
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Thread
from typing import TextIO
from urllib.parse import urlencode

from pydantic import SecretStr

from memwarden.errors import StartupError
from memwarden.hosting.nats_binary import ensure_binary
from memwarden.hosting.nats_server import (
    BrokerAccess,
    broker_answers,
    choose_access,
    configure,
    why_not_listen,
)
from memwarden.model.access import is_issued
from memwarden.runtime.folder import DataFolder, hold_lock
from memwarden.runtime.settings import Settings
from memwarden_services.launcher.instance import Instance, State, answers, local_url
from memwarden_services.launcher.models import ensure_models
from memwarden_services.launcher.supervisor import (
    Program,
    Supervisor,
    environment_for,
    last_lines,
    open_log,
    python_module,
    set_aside,
)

# Workers give way to the process that answers people.
_WORKER_NICENESS = 5
# Longer than the supervisor's grace for its three tiers together.
_STOP_PATIENCE_SECONDS = 35

_WELCOME = """
memwarden is ready. Its data is in {folder}.

  Sign in to review:  {link}

Or, in another terminal:

  {command} remember "I keep bees on the roof."
  {command} review
  {command} recall "bees"

Ctrl-C or `{command} down` stops it.
"""


def up(settings: Settings, *, detached: bool = False) -> None:
    """Run every process until a signal asks us to stop. Raises StartupError if one cannot start.

    A `detached` instance writes its output to a log, so it prints no sign-in link.
    """
    os.umask(0o077)
    folder = DataFolder(settings.data_dir.absolute())
    folder.create()
    instance = Instance(folder.root)
    with _until_signalled(instance), ExitStack() as stack:
        stack.enter_context(hold_lock(instance.lock, f"the data folder {folder.root}"))
        instance.stopped.unlink(missing_ok=True)
        _check_http_port(settings)
        progress = stack.enter_context(open_log(instance.progress)) if detached else sys.stderr
        supervisor = _start(settings, stack, progress)
        url = local_url(settings.host, settings.port)
        supervisor.run_until(lambda: answers(url, "/readyz"), tick=0.1)
        supervisor.ready = True
        _record(settings, supervisor)
        _say(
            sys.stdout,
            f"memwarden is ready at {url}."
            if detached
            else welcome(folder, url, supplied=bool(settings.token)),
        )
        if any(folder.unsent.glob("*.json")):
            sender = python_module("memwarden_services.cli.agents.unsent")
            env = environment_for(settings.model_copy(update={"url": None, "token": None}))
            Thread(target=subprocess.call, args=[sender], kwargs={"env": env}, daemon=True).start()
        supervisor.run_until(partial(_keep_log_small, instance), tick=0.25)


def down(settings: Settings) -> bool:
    """Stop the instance on this data folder and wait until it is gone. False if none ran."""
    instance = Instance(settings.data_dir)
    if instance.root.is_dir():
        instance.stopped.touch(mode=0o600)
    pid = instance.pid()
    if pid is None:
        return False
    for request in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError):
            os.kill(pid, request)
        deadline = time.monotonic() + _STOP_PATIENCE_SECONDS
        while time.monotonic() < deadline:
            if instance.pid() != pid:
                return True
            time.sleep(0.05)
    raise StartupError(f"The instance on {settings.data_dir} (pid {pid}) does not stop.")


def _start(settings: Settings, stack: ExitStack, progress: TextIO) -> Supervisor:

    broker = None
    if settings.nats_url is None:
        broker = stack.enter_context(embedded_broker(settings, partial(_say, progress)))
        settings = settings.model_copy(update={"nats_url": SecretStr(broker.access.service_url)})
    else:
        _say(progress, "Connecting to the server in MEMWARDEN_NATS_URL.")
    ensure_models(settings, progress)
    supervisor = stack.enter_context(
        Supervisor(report=partial(_say, sys.stderr), on_change=partial(_record, settings))
    )
    # Runs before the supervisor stops: no command should find an instance that is going away.
    stack.callback(Instance(settings.data_dir).state_file.unlink, missing_ok=True)
    if broker:
        broker.start(supervisor)
    supervisor.start(_service("core", settings))
    # Workers never serve people, so they have no use for the reviewer's token.
    settings = settings.model_copy(update={"token": None})
    supervisor.start(
        _service("extractor", settings, _WORKER_NICENESS),
        _service("classifier", settings, _WORKER_NICENESS),
    )
    return supervisor


def _service(name: str, settings: Settings, niceness: int = 0) -> Program:
    command = python_module("memwarden_services.cli", "serve", name, "--no-fetch")
    return Program(name, command, environment_for(settings), niceness)


def _check_http_port(settings: Settings) -> None:
    if settings.nats_url is None and settings.nats_port == settings.port:
        raise StartupError(f"MEMWARDEN_PORT and MEMWARDEN_NATS_PORT are both {settings.port}.")
    if error := why_not_listen(settings.host, settings.port):
        wrong = "PORT" if error.errno in (errno.EADDRINUSE, errno.EACCES) else "HOST"
        raise StartupError(
            f"Cannot listen on {settings.host}, port {settings.port}: {error.strerror}. "
            f"Set MEMWARDEN_{wrong} to another {wrong.lower()}."
        )


def _record(settings: Settings, supervisor: Supervisor) -> None:
    url = local_url(settings.host, settings.port)
    # A full disk is no reason to stop the processes that can still answer searches.
    with suppress(OSError):
        Instance(settings.data_dir).record(
            State(os.getpid(), url, supervisor.ready, supervisor.pids)
        )


def _keep_log_small(instance: Instance) -> bool:
    """Never done: this is what `up` does between looking after its children."""
    with suppress(OSError):
        set_aside(instance.log)
    return False


def _say(stream: TextIO, message: str) -> None:
    with suppress(OSError):
        print(message, file=stream, flush=True)


@contextmanager
def _until_signalled(instance: Instance) -> Iterator[None]:
    """Leave the block at the first signal. Later ones are ignored: the stop is already bounded."""
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # under nohup, a hangup is no request
        numbers.append(signal.SIGHUP)

    def leave(received: int, _frame: object) -> None:
        for number in numbers:
            signal.signal(number, signal.SIG_IGN)
        if received == signal.SIGINT:
            with suppress(OSError):
                instance.stopped.touch()
        raise KeyboardInterrupt

    previous = {number: signal.signal(number, leave) for number in numbers}
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def welcome(folder: DataFolder, url: str, *, supplied: bool) -> str:
    token = folder.owner_secret()
    link = f"{url}/?{urlencode({'token': token})}"
    if supplied or not is_issued(token):
        link = f"{url}/ with the token that you set in MEMWARDEN_TOKEN"
    return _WELCOME.format(folder=folder.root, link=link, command=_command())


def _command() -> str:
    """The bare name only if that would run this very installation."""
    installed = Path(sysconfig.get_path("scripts")) / "memwarden"
    on_path = shutil.which("memwarden")
    if not installed.exists() or (on_path and installed.samefile(on_path)):
        return "memwarden"
    return shlex.quote(str(installed))


@contextmanager
def findable(settings: Settings) -> Iterator[None]:
    """Be the data folder's instance, so that commands find this core and start no other."""
    folder, instance = DataFolder(settings.data_dir), Instance(settings.data_dir)
    # A core that cannot start says why itself, and must not point tokens at another's port.
    if instance.pid() or not settings.nats_url or why_not_listen(settings.host, settings.port):
        yield
        return
    folder.create()
    with hold_lock(instance.lock, f"the data folder {folder.root}"):
        instance.record(State(os.getpid(), local_url(settings.host, settings.port), ready=True))
        yield


@dataclass(frozen=True)
class EmbeddedBroker:
    program: Program
    access: BrokerAccess
    log: Path

    def start(self, supervisor: Supervisor) -> None:
        """Return once it serves clients."""
        try:
            supervisor.start(self.program)
            supervisor.run_until(lambda: broker_answers(self.access.port))
        except StartupError as error:
            raise StartupError(f"{error} From {self.log}:\n{last_lines(self.log, 3)}") from None


@contextmanager
def embedded_broker(settings: Settings, report: Callable[[str], None]) -> Iterator[EmbeddedBroker]:
    """Reserve the store and prepare the server.

    nats-server would open a store that another one is using. So the server inherits our lock on
    it: even a server that somehow outlived its parent keeps the next one out.
    """
    folder = DataFolder(settings.data_dir)
    folder.broker.mkdir(mode=0o700, exist_ok=True)
    store_lock = folder.broker / "store.lock"
    with hold_lock(store_lock, f"the broker's store {folder.broker}", patience=3) as lock:
        access = choose_access(folder, settings.nats_port)
        command = configure(folder, access, ensure_binary(settings.cache_dir, report=report))
        log = folder.broker / "nats.log"
        set_aside(log, above=0)
        with open_log(log) as output:
            program = Program("broker", command, output=output, inherited=[lock])
            yield EmbeddedBroker(program, access, log)
