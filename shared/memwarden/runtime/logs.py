"""Structured logs on stderr. They carry ids, never users' text."""

import logging
import os
import sys
import traceback
from contextlib import suppress
from pathlib import Path

import structlog


class _StderrLogger:
    """A log that cannot be written, as on a full disk, must not fail the work that it tells of."""

    def write(self, line: str) -> None:
        with suppress(OSError):
            os.write(sys.stderr.fileno(), f"{line}\n".encode(errors="backslashreplace"))

    debug = info = warning = error = critical = write


def configure_logging(process: str, level: str) -> None:
    renderer = (
        structlog.dev.ConsoleRenderer()
        if sys.stderr.isatty()
        else structlog.processors.JSONRenderer()
    )
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            lambda _logger, _method, entry: {**entry, "process": process},
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            renderer,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(
            logging.getLevelNamesMapping()[level.upper()]
        ),
        logger_factory=lambda *_: _StderrLogger(),
        cache_logger_on_first_use=True,
    )


def describe_failure(error: BaseException) -> str:
    """What failed and where. An arbitrary exception's message may quote text, so it is left out."""
    name = getattr(error, "sqlite_errorname", None) or type(error).__name__
    frames = traceback.extract_tb(error.__traceback__)[-3:]
    places = " < ".join(f"{Path(f.filename).name}:{f.lineno}" for f in reversed(frames))
    return f"{name} at {places}" if places else name
