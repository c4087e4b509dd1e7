"""Refuse a request's body as soon as it passes a size."""

from starlette.types import Message, Receive

from memwarden.errors import TooLarge


def limited(receive: Receive, limit: int) -> Receive:
    received = 0

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise TooLarge(f"The body is larger than the limit of {limit // 2**20} MiB.")
        return message

    return counting
