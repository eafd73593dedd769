"""The personal code, with which a participant comes back or withdraws. Only its hash is stored."""

import hashlib
import re
import secrets

# Without 0, O, 1, I and L, which people mix up when they copy a code by hand.
ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"


def new_code() -> str:
    """Sixteen characters, which is 79 bits."""
    return as_printed("".join(secrets.choice(ALPHABET) for _ in range(16)))


def as_printed(code: str) -> str:
    """In groups of four, however it was typed: in any case, with spaces or without dashes."""
    return "-".join(re.findall(".{1,4}", re.sub(r"[^0-9A-Z]", "", code.upper())))


def code_hash(code: str) -> str:
    return hashlib.sha256(as_printed(code).encode()).hexdigest()
