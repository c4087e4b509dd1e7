"""Create the streams and their consumers, and keep off those of another ledger."""

from dataclasses import dataclass
from typing import Any

from nats.js import JetStreamContext
from nats.js.api import DiscardPolicy, RetentionPolicy, StorageType, StreamConfig
from nats.js.errors import APIError, NotFoundError

from memwarden.bus import subjects
from memwarden.errors import StartupError
from memwarden.runtime.settings import Settings

DUPLICATE_WINDOW = 120.0
"""For so many seconds, a stream drops a message whose `Nats-Msg-Id` it has seen."""
_SHORTEST_WINDOW = 0.1
"""For ingest, where two workspaces may use one id. The ledger tells repeats, in each for good."""

_MARK = "memwarden ledger "
_DAY, _MIB = 24 * 3600.0, 2**20
_EVENT_DAYS = 7
_REQUIRED_MIB = {StorageType.FILE: 64, StorageType.MEMORY: 16}
"""A stream's size where the account requires one, and no setting gives it."""
_SIZE_REQUIRED = 10113
_NO_ROOM = (10002, 10028, 10047, 10122)
"""JetStream's codes for a stream that the account or the server has no room for."""


@dataclass(frozen=True)
class Owner:
    """The ledger that the streams serve."""

    ledger_id: str
    has_own_broker: bool = False
    """Then they are its own even if they were made for the ledger that a restore replaced."""


async def provision(jetstream: JetStreamContext, settings: Settings, owner: Owner) -> None:
    """Add what is missing. An operator's tuning survives, except where a setting speaks."""
    wanted = _streams(settings)
    found = [await _existing(jetstream, stream, owner) for stream, _ in wanted]
    for (stream, chosen), existing in zip(wanted, found, strict=True):
        chosen["description"] = _MARK + owner.ledger_id
        try:
            if existing is None:
                await _add(jetstream, stream.evolve(num_replicas=settings.nats_replicas, **chosen))
            elif existing.evolve(**chosen) != existing:
                await jetstream.update_stream(existing.evolve(**chosen))
        except APIError as error:
            if error.err_code not in _NO_ROOM:
                raise
            raise StartupError(
                f"NATS has no room for the stream {stream.name}: {error.description}. Lower "
                "MEMWARDEN_NATS_INGEST_MB, MEMWARDEN_NATS_WORK_MB or MEMWARDEN_NATS_EVENTS_MB."
            ) from None
    for consumer in subjects.CONSUMERS:
        try:
            await jetstream.consumer_info(consumer.stream, consumer.name)
        except NotFoundError:
            await jetstream.add_consumer(consumer.stream, consumer.config())


async def _existing(
    jetstream: JetStreamContext, stream: StreamConfig, owner: Owner
) -> StreamConfig | None:
    """The mark is in the description, since a stream has no metadata before NATS 2.10."""
    try:
        existing = (await jetstream.stream_info(str(stream.name))).config
    except NotFoundError:
        return None
    _, marked, ledger_id = (existing.description or "").partition(_MARK)
    if marked and ledger_id != owner.ledger_id and not owner.has_own_broker:
        raise StartupError(
            f"The stream {stream.name} belongs to another ledger, {ledger_id}; this one is "
            f"{owner.ledger_id}. Give this one a MEMWARDEN_NATS_PREFIX of its own. If the other "
            "is gone for good, clear the description of its three streams to take them over."
        )
    return existing


async def _add(jetstream: JetStreamContext, stream: StreamConfig) -> None:
    try:
        await jetstream.add_stream(stream)
    except APIError as error:
        if error.err_code != _SIZE_REQUIRED:
            raise
        size = _REQUIRED_MIB[stream.storage or StorageType.FILE] * _MIB
        await jetstream.add_stream(stream.evolve(max_bytes=size))


def _streams(settings: Settings) -> list[tuple[StreamConfig, dict[str, Any]]]:
    """Each as it is first made, and what the settings say of it."""
    # Until the ledger has a producer's message, this is the only copy. So a full stream refuses.
    ingest = StreamConfig(
        name=subjects.INGEST_STREAM,
        subjects=[subjects.ANY_INGEST],
        storage=StorageType.FILE,
        retention=RetentionPolicy.WORK_QUEUE,
        discard=DiscardPolicy.NEW,
        duplicate_window=DUPLICATE_WINDOW,
    )
    # These messages carry text, and an acknowledged one stays readable in a stream's files.
    work = ingest.evolve(
        name=subjects.WORK_STREAM,
        subjects=[subjects.ANY_WORK],
        storage=StorageType.MEMORY,
        max_age=subjects.WORK_LIFETIME,
    )
    events = StreamConfig(
        name=subjects.EVENT_STREAM,
        subjects=[subjects.ANY_EVENT],
        storage=StorageType.FILE,
        max_age=_EVENT_DAYS * _DAY,
        duplicate_window=DUPLICATE_WINDOW,
    )
    age = {"max_age": settings.nats_events_days * _DAY} if settings.nats_events_days else {}
    return [
        (ingest, _size(settings.nats_ingest_mb) | {"duplicate_window": _SHORTEST_WINDOW}),
        (work, _size(settings.nats_work_mb)),
        (events, _size(settings.nats_events_mb) | age),
    ]


def _size(mebibytes: int | None) -> dict[str, Any]:
    return {"max_bytes": mebibytes * _MIB} if mebibytes else {}
