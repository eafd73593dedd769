"""The base of the researcher's API routes."""

from collections.abc import Mapping
from typing import Any, cast

from django.http import HttpRequest
from django.utils import translation
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from studies.api.shapes import Strict, TableFormat
from studies.core.tables import CONTENT_TYPES
from studies.models import User


class Endpoint(GenericAPIView[Any]):
    """A route's class names its operations in the schema, and its module their tag."""

    @translation.override("en")
    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return super().dispatch(request, *args, **kwargs)

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def body(self, shape: type[Strict], **context: Any) -> dict[str, Any]:
        return _valid(shape, self.request.data, context)

    def query(self, shape: type[Strict], **context: Any) -> dict[str, Any]:
        given = self.request.query_params.dict()
        return _valid(
            shape, {k: v for k, v in given.items() if k not in ("page", "page_size")}, context
        )

    def page(self, rows: Any, shape: type[BaseSerializer[Any]], **context: Any) -> Response:
        shown = shape(self.paginate_queryset(rows), many=True, context=context)
        return self.get_paginated_response(shown.data)

    def table_format(self) -> str:
        return self.query(TableFormat)["format"]


def _valid(
    shape: type[Strict], data: Mapping[str, Any] | list[Any], context: dict[str, Any]
) -> dict[str, Any]:
    sent = shape(data=[] if data is None else data, context=context)
    sent.is_valid(raise_exception=True)
    return sent.validated_data


def files_of(*content_types: str) -> dict[Any, Any]:
    """The `responses` of a route that answers with a file."""
    return {(200, kind.partition(";")[0]): OpenApiTypes.BINARY for kind in content_types}


gives_table = extend_schema(parameters=[TableFormat], responses=files_of(*CONTENT_TYPES.values()))
