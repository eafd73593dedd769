"""A file that is built when someone asks for it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self, TypeVar

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.http import content_disposition_header

from studies.core.errors import InputError
from studies.core.tables import CONTENT_TYPES

T = TypeVar("T")


@dataclass(frozen=True)
class File:
    name: str
    content_type: str
    content: bytes

    @classmethod
    def table(cls, stem: str, format: str, content: bytes) -> Self:
        return cls(f"{stem}.{format}", CONTENT_TYPES[format], content)

    def response(self) -> HttpResponse:
        headers = {"Content-Disposition": content_disposition_header(True, self.name)}
        return HttpResponse(self.content, self.content_type, headers=headers)


def table_download(
    request: HttpRequest, file_of: Callable[[T, str], File], source: T
) -> HttpResponse:
    """For a page's link: the table in the format that the address asks for."""
    format = request.GET.get("format", "csv")
    if format not in CONTENT_TYPES:
        raise Http404
    try:
        return file_of(source, format).response()
    except InputError as error:
        return HttpResponse(str(error), status=400, content_type="text/plain; charset=utf-8")
