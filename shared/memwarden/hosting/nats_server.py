"""The embedded broker's port, credentials and configuration, kept in the data folder."""

import json
import os
import secrets
import signal
import socket
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from string import Template

import nats
from nats.js.errors import NotFoundError

from memwarden.bus.subjects import PREFIX, event_stream
from memwarden.errors import StartupError, Unavailable
from memwarden.hosting.grants import ACCOUNTS_FILE, Grant, read_grants, write_grants
from memwarden.hosting.nats_binary import FIRST_THAT_SYNCS, Binary
from memwarden.runtime.folder import DataFolder, hold_lock, write_private

LOOPBACK = "127.0.0.1"
_RELOAD_SECONDS = 10

# Producers get an account of their own. Permissions alone do not cover reply subjects: in a shared
# account, JetStream would deliver a producer's acknowledgement to any internal subject it named.
_CONFIGURATION = Template("""\
# Written by `memwarden up` at every start; edits are lost.
listen: "$host:$port"

jetstream {
  store_dir: $store
  $sync
}

accounts {
  MEMWARDEN {
    jetstream: enabled
    users: [{user: service, password: "$service_password"}]
    exports: [
      {service: "$prefix.ingest.*"}
      {service: "$prefix.decide.*"}
      {service: "$prefix.checked.*.*"}
      {service: "$$JS.API.CONSUMER.MSG.NEXT.$events.*", response_type: stream}
      {service: "$$JS.API.CONSUMER.INFO.$events.*"}
      {service: "$$JS.ACK.$events.>"}
      {stream: "$prefix.check.*"}
      {stream: "$prefix.events.>"}
      {stream: "$prefix.queue.*"}
      {stream: "$prefix.progress.>"}
    ]
  }
  PRODUCERS {
    users: [{
      user: producer
      password: "$producer_password"
      permissions {
        publish: ["$prefix.ingest.*", "$prefix.decide.*"]
        subscribe: ["$prefix.events.>", "$prefix.queue.*", "$prefix.progress.>", "_INBOX.>"]
      }
    }]
    imports: [
      {service: {account: MEMWARDEN, subject: "$prefix.ingest.*"}}
      {service: {account: MEMWARDEN, subject: "$prefix.decide.*"}}
      {stream: {account: MEMWARDEN, subject: "$prefix.events.>"}}
      {stream: {account: MEMWARDEN, subject: "$prefix.queue.*"}}
      {stream: {account: MEMWARDEN, subject: "$prefix.progress.>"}}
    ]
  }
  include "$grants"
}
""")


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return int(listener.getsockname()[1])


def why_not_listen(host: str, port: int) -> OSError | None:
    """The error that a server would meet on this address, if any."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.socket(family) as listener:
            # As servers do: connections that linger after a restart do not count as use.
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind((host, port))
    except OSError as error:
        return error
    return None


def broker_answers(port: int) -> bool:
    """A NATS server greets each client with INFO, and only once JetStream has recovered."""
    try:
        with socket.create_connection((LOOPBACK, port), timeout=1) as connection:
            return connection.recv(4096).startswith(b"INFO")
    except OSError:
        return False


@dataclass(frozen=True)
class BrokerAccess:
    """Remembered between starts, so that a producer's address stays good."""

    port: int
    service_password: str = field(default_factory=secrets.token_hex, repr=False)
    producer_password: str = field(default_factory=secrets.token_hex, repr=False)
    prefix: str = PREFIX

    def url_for(self, grant: Grant) -> str:
        return f"nats://{grant.user}:{grant.password}@{LOOPBACK}:{self.port}"

    @property
    def service_url(self) -> str:
        return f"nats://service:{self.service_password}@{LOOPBACK}:{self.port}"

    @property
    def producer_url(self) -> str:
        return f"nats://producer:{self.producer_password}@{LOOPBACK}:{self.port}"


def producer_url(folder: DataFolder) -> str | None:
    """The address and credentials for a producer; None if no embedded broker has run here."""
    access = read_access(folder)
    return access.producer_url if access else None


def read_access(folder: DataFolder) -> BrokerAccess | None:
    try:
        return BrokerAccess(**json.loads(_access_file(folder).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None


def choose_access(folder: DataFolder, port: int | None) -> BrokerAccess:
    """Keep the credentials, and take the port asked for, else the last one, else a free one."""
    access = read_access(folder) or BrokerAccess(free_port())
    if port is None:
        port = free_port() if why_not_listen(LOOPBACK, access.port) else access.port
    elif error := why_not_listen(LOOPBACK, port):
        raise StartupError(
            f"The broker cannot listen on port {port}: {error.strerror}. "
            "Set MEMWARDEN_NATS_PORT to another port, or unset it."
        )
    access = replace(access, port=port, prefix=PREFIX)
    folder.broker.mkdir(mode=0o700, exist_ok=True)
    write_private(_access_file(folder), json.dumps(asdict(access)))
    return access


def configure(folder: DataFolder, access: BrokerAccess, binary: Binary) -> list[str]:
    """Write the configuration, and return the command that runs the broker with it."""
    syncs = binary.version >= FIRST_THAT_SYNCS
    path = folder.broker.absolute() / "nats.conf"
    text = _CONFIGURATION.substitute(
        asdict(access),
        host=LOOPBACK,
        events=event_stream(access.prefix),
        grants=ACCOUNTS_FILE,
        store=json.dumps(str(path.parent), ensure_ascii=False),
        sync="sync_interval: always" if syncs else "# This server is too old for sync_interval.",
    )
    write_private(path, text)
    write_grants(folder, read_grants(folder), access.prefix)
    return [str(binary.path), "--config", str(path)]


def set_grant(
    folder: DataFolder, access: BrokerAccess, pid: int, asked: Grant, *, stands: bool
) -> Grant:
    """Make or revoke it, and return once the broker with that pid agrees. A repeat is the same."""
    with hold_lock(folder.broker / "grants.lock", "The broker's credentials", patience=30):
        grants = read_grants(folder)
        grant = next((each for each in grants if each == asked), asked)
        others = [each for each in grants if each != asked]
        write_grants(folder, [*others, grant] if stands else others, access.prefix)
        # A 2.9 connects a new account to the subjects that it imports only at the next reload.
        for _ in range(2):
            _reload(pid, folder.broker / "nats.log")
    return grant


async def keep_feed(access: BrokerAccess, grant: Grant, *, stands: bool) -> None:
    """Make or delete a feed's durable consumer. One that is there keeps its place."""
    async with await nats.connect(access.service_url, allow_reconnect=False) as connection:
        jetstream, stream = connection.jetstream(), event_stream(access.prefix)
        if stands:
            await jetstream.add_consumer(stream, grant.consumer(access.prefix))
        else:
            with suppress(NotFoundError):
                await jetstream.delete_consumer(stream, grant.user)


def _reload(pid: int, log: Path) -> None:
    with log.open("rb") as lines:
        lines.seek(0, os.SEEK_END)
        os.kill(pid, signal.SIGHUP)
        deadline, news = time.monotonic() + _RELOAD_SECONDS, b""
        while b"Reloaded server configuration" not in (news := news + lines.read()):
            if time.monotonic() > deadline:
                raise Unavailable(f"The broker did not take the change. See {log}.")
            time.sleep(0.01)


def _access_file(folder: DataFolder) -> Path:
    return folder.broker / "access.json"
