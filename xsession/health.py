from django.db import DatabaseError, connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from xsession.server import draining


@require_safe
def livez(request: HttpRequest) -> JsonResponse:
    """Says that the process lives. It asks nothing of the database, which a restart would not mend."""
    return JsonResponse({"status": "ok"})


@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    """Says whether it is ready, which it is without Redis too: reads and writes go on, and turns wait."""
    if draining.begun.is_set():
        return JsonResponse(draining.refusal().body(), status=503)
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return JsonResponse({"code": "database_unavailable", "message": "No database."}, status=503)
    return JsonResponse({"status": "ok"})
