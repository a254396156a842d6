"""Django's sessions in the database, with the query that every request of the portal runs prepared."""

from datetime import datetime
from typing import Any

from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from profiles.tenants import prepared
from profiles.tenants.scoping import all_tenants


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        with all_tenants():
            found = _unexpired(self.session_key or "", timezone.now())
        # Django's own also forgets a key that names no session, so that nobody can plant one.
        return dict(self.decode(found[0][0])) if found else super().load()


@prepared.select
def _unexpired(key: str, now: datetime) -> QuerySet[Session, tuple[str]]:
    return Session.objects.filter(session_key=key, expire_date__gt=now).values_list("session_data")
