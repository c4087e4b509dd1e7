"""Keep a table of the claims that wait, from a durable feed, so that a restart loses nothing.

Usage: python ui_backend.py "$(memwarden token --nats --only feed)" inbox.db [--once]

MEMWARDEN_TOKEN is a viewer's token. With --once, it stops when it has caught up.
"""

import asyncio
import sqlite3
import sys
from urllib.parse import urlsplit

import nats

from memwarden import AsyncClient
from memwarden.errors import NotFound
from memwarden.model.events import Event

TABLES = """
    CREATE TABLE IF NOT EXISTS waiting (id PRIMARY KEY, workspace, risk, text);
    CREATE TABLE IF NOT EXISTS seen (workspace PRIMARY KEY, event);
"""


async def apply(db: sqlite3.Connection, memory: AsyncClient, event: Event) -> None:
    """An event has only ids, so read how things stand now. Doing it twice does no harm."""
    with db:
        if event.type in ("WORKSPACE_ERASED", "LEDGER_RESTORED"):
            db.execute("DELETE FROM waiting WHERE workspace = ?", [event.workspace])
            cards = [card async for card in memory.every(memory.pending)]
        elif proposal_id := getattr(event, "proposal_id", None):
            db.execute("DELETE FROM waiting WHERE id = ?", [proposal_id])
            try:
                cards = [await memory.proposal(proposal_id)]
            except NotFound:
                cards = []
        else:
            cards = []
        for card in cards:
            if card.status in ("PENDING", "DEFERRED"):
                row = [card.id, event.workspace, card.risk_level, card.claim_text]
                db.execute("INSERT INTO waiting VALUES (?, ?, ?, ?)", row)
        db.execute("REPLACE INTO seen VALUES (?, ?)", [event.workspace, event.id])


async def take(db: sqlite3.Connection, memory: AsyncClient, event: Event, previous: int) -> None:
    query = "SELECT coalesce(max(event), 0) FROM seen WHERE workspace = ?"
    (seen,) = db.execute(query, [event.workspace]).fetchone()
    if previous > seen:
        # The stream has dropped some that we never got. The audit log still has them.
        async for missed in memory.every(memory.audit, after=seen):
            await apply(db, memory, missed)
    elif event.id > seen:
        await apply(db, memory, event)


async def main(url: str, path: str, once: str = "") -> None:
    db = sqlite3.connect(path)
    db.executescript(TABLES)
    async with await nats.connect(url) as connection, AsyncClient() as memory:
        # The consumer has the name of the user.
        jetstream = connection.jetstream(prefix="FEED")
        feed = await jetstream.pull_subscribe_bind(urlsplit(url).username, "MEMWARDEN_EVENTS")
        while True:
            try:
                (message,) = await feed.fetch(timeout=1 if once else 30)
            except TimeoutError:
                if once:
                    break
                continue
            event = Event.model_validate_json(message.data)
            previous = int((message.headers or {})["Memwarden-Previous-Id"])
            await take(db, memory.in_workspace(event.workspace), event, previous)
            await message.ack()
    for row in db.execute("SELECT id, risk, text FROM waiting ORDER BY risk, text"):
        print(*row)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
