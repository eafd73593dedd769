"""The health check."""

import shutil

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from studies.models import Worker

ENOUGH_FREE_BYTES = 10**9


@never_cache
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """200 while the database answers, since that is all that surveys and rating need right now."""
    disk = shutil.disk_usage(settings.REGARDLAB_HOME).free >= ENOUGH_FREE_BYTES
    try:
        worker = Worker.objects.take_any_job()
    except Error:
        return JsonResponse({"database": False, "worker": None, "disk": disk}, status=503)
    return JsonResponse({"database": True, "worker": worker, "disk": disk})
