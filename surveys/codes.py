"""The personal code, with which a participant comes back or withdraws. Only its hash is stored."""

import hashlib
import re
import secrets

# Without 0, O, 1, I and L, which people mix up when they copy a code by hand.
ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"


def new_code() -> str:
    """Four groups of four characters: 79 bits."""
    return "-".join("".join(secrets.choice(ALPHABET) for _ in range(4)) for _ in range(4))


def code_hash(code: str) -> str:
    """The same however the code was typed: in any case, with spaces or without dashes."""
    return hashlib.sha256(re.sub(r"[^0-9A-Z]", "", code.upper()).encode()).hexdigest()
