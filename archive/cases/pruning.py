"""Removes the hits that quote something deleted. Those of a conversation go with it, by their foreign key."""

from django.db import transaction
from django.db.models import Exists, OuterRef

from archive.cases.entries import MODELS
from archive.cases.models import Hit
from archive.retention.models import KeptCopy
from chat import runtime
from chat.index.engines import empty_the_log
from chat.jobs import periodic
from profiles.tenants.scoping import all_tenants

PRUNE_SECONDS = 600
BATCH = 500


def prune() -> None:
    with all_tenants():
        copies = KeptCopy.objects.all()
        outside = Hit.objects.filter(conversation=None, kept="")
        uncopied = outside.filter(~Exists(copies.filter(object_id=OuterRef("item_id"))))
        stale = [Hit.objects.exclude(kept="").filter(~Exists(copies.filter(pk=OuterRef("item_id"))))]
        for kind in list(outside.values_list("kind", flat=True).distinct()):
            stale.append(
                uncopied.filter(~Exists(MODELS[kind].objects.filter(pk=OuterRef("item_id"))), kind=kind)
            )
        for hits in stale:
            while ids := list(hits.values_list("pk", flat=True)[:BATCH]):
                with transaction.atomic():
                    Hit.objects.filter(pk__in=ids).delete()
                    transaction.on_commit(empty_the_log)


periodic.register(lambda: runtime.in_background(prune), seconds=PRUNE_SECONDS)
