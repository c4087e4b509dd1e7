"""The ways a request can be refused. Each message names the cause, and none quotes users' text."""

from typing import ClassVar


class MemwardenError(Exception):
    """Base of every error that memwarden raises on purpose."""

    status: ClassVar[int] = 500


class Unauthorized(MemwardenError):
    """The token is missing, unknown or revoked."""

    status = 401


class Forbidden(MemwardenError):
    """The token's role or workspaces do not allow this."""

    status = 403


class NotFound(MemwardenError):
    """The workspace holds nothing with that id."""

    status = 404


class Conflict(MemwardenError):
    """The request does not fit the present state: already decided, stale, or depended on."""

    status = 409


class Gone(MemwardenError):
    """The log cannot go on from that event id. Read the present state, and follow from there."""

    status = 410


class TooLarge(MemwardenError):
    """A stated limit on size was passed."""

    status = 413


class InvalidInput(MemwardenError):
    """The input is malformed."""

    status = 422


class Overloaded(MemwardenError):
    """A stated limit on rate or backlog was passed. Trying again later is safe."""

    status = 429


class Unavailable(MemwardenError):
    """The service, or a part that it needs, did not answer. Trying again is safe."""

    status = 503


class UnderWay(Unavailable):
    """A decision was taken in but is not finished. Sending it again gives its result."""

    status = 202

    def __init__(self, decision_id: str) -> None:
        super().__init__(
            f"The decision is under way as {decision_id}, and may hold already. "
            "Send it again for its result."
        )
        self.id = decision_id


class StartupError(MemwardenError):
    """A process cannot start: a port in use, a locked folder, a missing program."""


class ModelsUnavailable(MemwardenError):
    """A language model could not be fetched or loaded."""


_BY_STATUS = {kind.status: kind for kind in MemwardenError.__subclasses__() if kind.status != 500}


def error_for(status: int, detail: str) -> MemwardenError:
    """Rebuild an error that crossed a process boundary as a status and a message."""
    return _BY_STATUS.get(status, MemwardenError)(detail)
