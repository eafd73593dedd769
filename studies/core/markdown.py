"""The parts of model cards and datasheets, in which users' text stays text."""

import re
from collections.abc import Iterable, Mapping, Sequence

import yaml

CONTENT_TYPE = "text/markdown; charset=utf-8"
_SPECIAL = re.compile(r"[\\`*_\[\]<>|#$&~]")
_LIST_MARKER = re.compile(r"^(\d*)([-+.)])(?=[ -]|$)")
_MODEL_ID = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)


def text(value: object) -> str:
    """One line that a Markdown renderer shows as it is."""
    line = _SPECIAL.sub(r"\\\g<0>", " ".join(str(value).split()))
    return _LIST_MARKER.sub(r"\1\\\2", line)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Empty without rows."""
    body = [[text(cell) for cell in row] for row in rows]
    lines = [[text(cell) for cell in header], ["---"] * len(header), *body]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if body else ""


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {text(line)}" for line in lines)


def notice(line: str) -> str:
    return f"> **Note.** {text(line)}"


def questions(lines: Iterable[str]) -> str:
    """What the data cannot answer."""
    return "\n\n".join(f"> **Question for the researcher:** {text(line)}" for line in lines)


def is_model_id(name: str) -> bool:
    """Whether the name has the form of one on the Hub, which refuses any other as `base_model`."""
    return _MODEL_ID.fullmatch(name) is not None


def document(front_matter: Mapping[str, object], parts: Iterable[str]) -> str:
    fields = yaml.safe_dump(dict(front_matter), allow_unicode=True, sort_keys=False, width=1000)
    return "\n\n".join([f"---\n{fields}---", *filter(None, parts)]) + "\n"
