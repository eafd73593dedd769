"""The health check."""

from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from studies.models import Worker


@never_cache
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """200 while the database answers. Surveys and rating need no worker, so that is only told."""
    try:
        return JsonResponse({"database": True, "worker": Worker.objects.alive().exists()})
    except Error:
        return JsonResponse({"database": False, "worker": None}, status=503)
