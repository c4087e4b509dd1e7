"""Running the embedded broker under the supervisor."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from memwarden.errors import StartupError
from memwarden.hosting.nats_binary import ensure_binary
from memwarden.hosting.nats_server import BrokerAccess, broker_answers, configure, settle_access
from memwarden.runtime.folder import DataFolder
from memwarden.runtime.locks import hold_lock
from memwarden.runtime.settings import Settings
from memwarden_services.launcher.programs import last_lines, open_log, set_aside
from memwarden_services.launcher.supervisor import Program, Supervisor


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
        access = settle_access(folder, settings.nats_port)
        command = configure(folder, access, ensure_binary(settings.cache_dir, report=report))
        log = folder.broker / "nats.log"
        set_aside(log, above=0)
        with open_log(log) as output:
            program = Program("broker", command, output=output, inherited=[lock])
            yield EmbeddedBroker(program, access, log)
