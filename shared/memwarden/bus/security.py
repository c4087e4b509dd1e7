"""How a process proves itself to NATS, and checks the server."""

import ssl
from contextlib import suppress
from urllib.parse import SplitResult, unquote, urlsplit

from faststream.nats.security import NatsCredentials, NatsSecurity, NatsToken, NatsUserPassword

from memwarden.errors import StartupError
from memwarden.runtime.settings import Settings


def servers_of(settings: Settings) -> list[str]:
    """Without credentials: in an address, they would not reach the nodes that a cluster names."""
    return [f"{url.scheme}://{url.netloc.rpartition('@')[2]}" for url in _addresses(settings)]


def security_of(settings: Settings) -> NatsSecurity:
    tls, first = _tls(settings), _addresses(settings)[0]
    if path := settings.nats_creds:
        if not path.is_file():
            raise StartupError(f"MEMWARDEN_NATS_CREDS: there is no file {path}.")
        return NatsCredentials.from_file(path, ssl_context=tls)
    if login := _login(settings, first):
        return NatsUserPassword(*login, ssl_context=tls)
    if first.username:
        return NatsToken(unquote(first.username), ssl_context=tls)
    return NatsSecurity(ssl_context=tls)


def _login(settings: Settings, first: SplitResult) -> tuple[str, str] | None:
    if settings.nats_user and settings.nats_password:
        return settings.nats_user, settings.nats_password.get_secret_value()
    if settings.nats_user or settings.nats_password:
        raise StartupError("Set both MEMWARDEN_NATS_USER and MEMWARDEN_NATS_PASSWORD, or neither.")
    if first.username and first.password:
        return unquote(first.username), unquote(first.password)
    return None


def _addresses(settings: Settings) -> list[SplitResult]:
    if settings.nats_url is None:
        raise StartupError(
            "`serve` needs MEMWARDEN_NATS_URL. To run with the embedded broker, use `memwarden up`."
        )
    stated = (each.strip() for each in settings.nats_url.get_secret_value().split(","))
    with suppress(ValueError):
        addresses = [urlsplit(each if "://" in each else f"nats://{each}") for each in stated]
        if all(url.hostname and url.port != 0 for url in addresses):
            return addresses
    raise StartupError("MEMWARDEN_NATS_URL must be addresses like nats://host:4222, with commas.")


def _tls(settings: Settings) -> ssl.SSLContext | None:
    if settings.nats_key and not settings.nats_cert:
        raise StartupError("MEMWARDEN_NATS_KEY needs MEMWARDEN_NATS_CERT.")
    if not (settings.nats_ca or settings.nats_cert):
        return None
    try:
        context = ssl.create_default_context(cafile=settings.nats_ca)
    except OSError as error:
        raise StartupError(f"MEMWARDEN_NATS_CA: cannot use {settings.nats_ca}: {error}") from None
    if certificate := settings.nats_cert:
        try:
            context.load_cert_chain(certificate, settings.nats_key)
        except OSError as error:
            raise StartupError(f"MEMWARDEN_NATS_CERT: cannot use {certificate}: {error}") from None
    return context
