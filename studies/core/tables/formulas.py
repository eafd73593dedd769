"""Keeping text in a CSV file from running as a formula, in a way that reading undoes."""

import re

# Where the list separator is a semicolon, Excel starts a new cell after each one.
_FORMULA = re.compile(r"(^|;)(\s*'*[=+\-@])")
_GUARDED = re.compile(r"(^|;)'(\s*'*[=+\-@])")


def guard(text: str) -> str:
    return _FORMULA.sub(r"\1'\2", text)


def unguard(text: str) -> str:
    return _GUARDED.sub(r"\1\2", text) if "'" in text else text
