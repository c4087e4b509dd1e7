"""Fetch the models before the workers start.

Converting them takes memory that Python never gives back, so a short-lived child does it.
"""

import sys
from typing import TextIO

from memwarden.errors import ModelsUnavailable
from memwarden.language.store import fetch_models, models_ready
from memwarden.runtime.settings import Settings, load_settings
from memwarden_services.launcher.supervisor import Child, Program, environment_for, python_module

_DEGRADED = (
    "memwarden is degraded: without its models, every claim waits for review as unchecked "
    "and search matches words only. The next start tries again.\n"
)


def ensure_models(settings: Settings, progress: TextIO) -> None:
    """Say so if they cannot be had: the product still starts."""
    if models_ready(settings.cache_dir, settings.embedding_model):
        return
    progress.write(f"Fetching the language models into {settings.cache_dir} (once).\n")
    program = Program("models", python_module(__name__), environment_for(settings), output=progress)
    if Child(program).finish(grace=None) != 0:
        progress.write(_DEGRADED)


def _fetch() -> None:
    settings = load_settings()
    try:
        fetch_models(settings.cache_dir, settings.embedding_model)
    except ModelsUnavailable as error:
        sys.exit(str(error))


if __name__ == "__main__":
    _fetch()
