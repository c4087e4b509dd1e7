"""The checks behind `doctor`. Each tells what it found, and for a fault what to do."""

import asyncio
import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from memwarden.db import schema
from memwarden.db.transaction import DatabaseError
from memwarden.errors import MemwardenError
from memwarden.hosting.nats_binary import find_binary
from memwarden.hosting.nats_server import why_not_listen
from memwarden.language import layout
from memwarden.runtime.folder import DataFolder, lock_holder
from memwarden.runtime.settings import Settings
from memwarden_services.backups import integrity
from memwarden_services.launcher.instance import Instance, answers, local_url

Level = Literal["ok", "note", "fault"]
Found = Iterator[tuple[Level, str]]

_MB = 1_000_000
_LEAST_ROOM = 50 * _MB
_RECOMMENDED_BROKER = (2, 10, 23)


@dataclass(frozen=True)
class Finding:
    part: str
    level: Level
    detail: str


def examine(settings: Settings) -> list[Finding]:
    checks: dict[str, Callable[[Settings], Found]] = {
        "data folder": _folder,
        "ledger": _ledger,
        "broker": _outside_broker if settings.nats_url else _embedded_broker,
        "models": _models,
        "service": _service,
    }
    findings = []
    for part, check in checks.items():
        try:
            findings += [Finding(part, level, detail) for level, detail in check(settings)]
        except (MemwardenError, OSError, DatabaseError) as error:
            findings.append(Finding(part, "fault", str(error)))
    return findings


def _folder(settings: Settings) -> Found:
    folder = DataFolder(settings.data_dir)
    if not folder.root.exists():
        yield "note", f"{folder.root} will be made at the first start."
        return
    free = shutil.disk_usage(folder.root).free
    if not (folder.root.is_dir() and os.access(folder.root, os.R_OK | os.W_OK | os.X_OK)):
        yield "fault", f"{folder.root} is not a folder that you can write to."
    elif free < _LEAST_ROOM:
        yield "fault", f"{folder.root} has only {free // _MB} MB free."
    else:
        yield "ok", f"{folder.root}, with {free // _MB:,} MB free."
    if folder.root.stat().st_mode & 0o077:
        yield "note", "Others may enter it. The next start closes it to them."
    if folder.database.exists() and free < folder.database.stat().st_size:
        yield "note", "An erase or an upgrade needs as much room as the ledger takes."


def _ledger(settings: Settings) -> Found:
    path = DataFolder(settings.data_dir).database
    if not path.exists():
        yield "note", "There is none yet."
        return
    schema.refuse_if_cut(path)
    if damage := integrity.damage_in(path):
        yield "fault", f"{path} is damaged: {damage[0]}. `memwarden restore` puts a backup back."
        return
    if (version := schema.version_of(path)) < schema.CURRENT:
        yield "note", f"It has format {version}. The next start backs it up and upgrades it."
        return
    faults = integrity.faults_in(path)
    yield from (("fault", f"{fault}.") for fault in faults)
    if not faults:
        yield "ok", f"Format {version}, {path.stat().st_size / _MB:,.1f} MB, integrity checked."
    if integrity.unpurged_in(path):
        yield "note", "An erase has not yet cleared the files. It goes on while memwarden runs."


def _embedded_broker(settings: Settings) -> Found:
    if (binary := find_binary(settings.cache_dir)) is None:
        yield "note", "There is no nats-server here. The first start fetches one."
        return
    yield "ok", f"nats-server {'.'.join(map(str, binary.version))} at {binary.path}."
    if binary.version < _RECOMMENDED_BROKER:
        yield "note", "If producers publish over NATS, 2.10.23 or later is safer in a power cut."


def _outside_broker(settings: Settings) -> Found:
    from memwarden.bus.connection import probe
    from memwarden.runtime.logs import configure_logging

    configure_logging("doctor", "error")
    yield "ok", f"nats-server {asyncio.run(probe(settings))} answers, with JetStream."


def _models(settings: Settings) -> Found:
    encoders = {
        name: layout.encoders_folder(settings.cache_dir, name) for name in layout.ADAPTERS_OF
    }
    folders = [f for name, f in encoders.items() if name in layout.FIRST_DOWNLOAD or f.exists()]
    if not layout.is_own_folder(settings.embedding_model):
        folders.append(layout.embedder_folder(settings.cache_dir, settings.embedding_model))
    for folder in folders:
        if not folder.exists():
            yield "note", f"{folder} is missing. The next start fetches it."
        elif layout.is_intact(folder):
            yield "ok", f"{folder} matches its checksums."
        else:
            yield "fault", f"{folder} is damaged. Restart memwarden to rebuild it."


def _service(settings: Settings) -> Found:
    state, folder = Instance(settings.data_dir).state(), DataFolder(settings.data_dir)
    if state or lock_holder(folder.database.with_suffix(".lock")):
        url = state.url if state else local_url(settings.host, settings.port)
        if answers(url, "/readyz"):
            yield "ok", f"Ready at {url}."
        else:
            yield "fault", f"It runs, but is not ready. {url}/readyz says what it waits for."
    elif error := why_not_listen(settings.host, settings.port):
        yield "fault", f"It cannot have port {settings.port}: {error.strerror}. Set MEMWARDEN_PORT."
    else:
        yield "note", "It is not running. `memwarden up` starts it."
