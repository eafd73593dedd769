"""What stands in for a character that a format cannot show."""

import unicodedata

_NOT_TEXT = ("Cc", "Cs")


def one_line(text: str) -> str:
    kept = (" " if unicodedata.category(c) in _NOT_TEXT or c in "\ufffe\uffff" else c for c in text)
    return " ".join(unicodedata.normalize("NFC", "".join(kept)).split())


def spelt_out(character: str) -> str:
    """An emoji or another symbol by its name, and a letter by its code point."""
    name = unicodedata.name(character, "")
    if name.startswith(("VARIATION SELECTOR", "ZERO WIDTH")):
        return ""
    if name and unicodedata.category(character).startswith("S"):
        return f"[{name.lower()}]"
    return f"[U+{ord(character):04X}]"
