"""Prolific and similar panels: the id they send along, and the way back to them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote, urlsplit

from studies.core.errors import InputError

ID_PLACEHOLDER = "{id}"
_ID = re.compile(r"[A-Za-z0-9_.:@=+/-]{1,100}")


@dataclass(frozen=True)
class Exit:
    """How a participant proves to the panel how the survey ended. Either part may be empty."""

    code: str
    url: str


def panel_id_in(query: Mapping[str, object], parameter: str) -> str | None:
    """The id, "" if there is none, or None if it is no id, such as an unfilled placeholder."""
    for name in query:
        if name.lower() == parameter.lower() and (value := str(query[name]).strip()):
            return value if _ID.fullmatch(value) else None
    return ""


def way_back(code: str, url: str, panel_id: str) -> Exit:
    """Someone who came without an id is not sent to a panel."""
    if not panel_id:
        return Exit(code, "")
    return Exit(code, url.replace(ID_PLACEHOLDER, quote(panel_id, safe="")))


def check_return_url(url: str) -> None:
    if not url:
        return
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname or re.search(r"\s", url):
        raise InputError("Give a whole address that starts with https:// and has no spaces.")
    if ID_PLACEHOLDER in parts.netloc:
        raise InputError(f"{ID_PLACEHOLDER} may stand only after the host's name.")
