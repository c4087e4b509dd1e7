"""Configuration, read from `MEMWARDEN_*` environment variables."""

import os
import re
from pathlib import Path
from typing import Annotated

import platformdirs
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, ValidationError

from memwarden.errors import StartupError
from memwarden.model.access import Policy

DEFAULT_EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"


def _origins(given: str) -> str:
    """As a browser writes them: in lower case, with no path and no default port."""
    named = given.lower().replace(",", " ").split()
    origins = [
        re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", n.rstrip("/")) for n in named
    ]
    if not all(re.fullmatch(r"[a-z][a-z0-9+.-]*://[^/*?#@]+", origin) for origin in origins):
        raise ValueError("must be origins such as https://app.example, with commas between them")
    return " ".join(origins)


class Settings(BaseModel):
    """What is not given is read from the environment, where an empty value counts as unset."""

    model_config = ConfigDict(extra="forbid")

    # pydantic-settings would do this, and add a quarter to the time of every command.
    def __init__(self, **given: object) -> None:
        variables = {name.upper(): value for name, value in os.environ.items() if value}
        named = ((name, f"MEMWARDEN_{name.upper()}") for name in type(self).model_fields)
        super().__init__(
            **{name: variables[key] for name, key in named if key in variables} | given
        )

    data_dir: Path = Field(default_factory=lambda: platformdirs.user_data_path("memwarden"))
    cache_dir: Path = Field(default_factory=lambda: platformdirs.user_cache_path("memwarden"))

    host: str = "127.0.0.1"
    port: int = Field(default=8420, ge=1, le=65535)
    allowed_hosts: str = ""
    cors_origins: Annotated[str, AfterValidator(_origins)] = ""
    url: str | None = None
    token: SecretStr | None = None
    policy: Policy | None = None

    nats_url: SecretStr | None = None
    nats_port: int | None = Field(default=None, ge=1, le=65535)
    nats_user: str | None = None
    nats_password: SecretStr | None = None
    nats_creds: Path | None = None
    nats_ca: Path | None = None
    nats_cert: Path | None = None
    nats_key: Path | None = None
    nats_replicas: int = Field(default=1, ge=1, le=5)
    nats_prefix: str = Field(
        default="memwarden",
        max_length=64,
        pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*(\.[A-Za-z0-9_-]+)*$",
    )
    nats_ingest_mb: int | None = Field(default=None, ge=2)
    nats_work_mb: int | None = Field(default=None, ge=2)
    nats_events_mb: int | None = Field(default=None, ge=1)
    nats_events_days: float | None = Field(default=None, ge=0.01, le=36_500)
    checker: bool = False
    checker_timeout: float = Field(default=2, gt=0, le=60)

    embedding_model: str = DEFAULT_EMBEDDING_MODEL
    llm_url: str | None = None
    llm_model: str = "default"
    llm_key: SecretStr | None = None
    llm_timeout: float = Field(default=60, gt=0)

    graph_schema: Path | None = None
    rate_limit: int = Field(default=6_000, ge=0)
    max_upload_mb: int = Field(default=4_096, ge=1)
    max_backlog: int = Field(default=1_000_000, ge=1)
    upkeep_hours: float = Field(default=24, ge=0)

    webhook_url: str | None = None
    webhook_secret: SecretStr | None = None
    remind_after_hours: float = Field(default=24, gt=0)

    log_level: str = Field(default="info", pattern="(?i)^(debug|info|warning|error)$")


def load_settings() -> Settings:
    """Read the environment, and name the variable when one of them is wrong."""
    try:
        return Settings()
    except ValidationError as error:
        problems = (f"MEMWARDEN_{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors())
        raise StartupError("; ".join(problems)) from None
