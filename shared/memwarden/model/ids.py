"""Identifiers. A derived id is the same on every redelivery, which makes repeats harmless."""

import hashlib


def random_id(prefix: str) -> str:
    import secrets  # late, since the hook needs only `digest`

    return f"{prefix}_{secrets.token_hex(10)}"


def derived_id(prefix: str, *parts: object) -> str:
    return f"{prefix}_{digest(*parts)[:20]}"


def memory_id_of(proposal_id: str) -> str:
    """A proposal becomes at most one memory, however often it is approved and undone."""
    return f"mem_{proposal_id.partition('_')[2]}"


def proposal_id_of(claim_id: str) -> str:
    """The proposal behind the id of a memory or of a proposal."""
    return f"prop_{claim_id.partition('_')[2]}"


def digest(*parts: object, key: bytes = b"") -> str:
    hashed = hashlib.blake2b(key=key, digest_size=16)
    for part in parts:
        encoded = str(part).encode(errors="surrogatepass")
        hashed.update(b"%d:%b" % (len(encoded), encoded))
    return hashed.hexdigest()
