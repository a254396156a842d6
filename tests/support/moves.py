"""Archives for tests in process, where no worker runs: the test takes a job's steps itself."""

from archive.moves import steps
from chat.files import blobs
from chat.jobs import leases
from chat.models import Job
from profiles.tenants.scoping import all_tenants

KINDS = [steps.ARCHIVE, steps.RESTORE, steps.DISCARD, steps.DELETION]


def claim():
    """The steps of the oldest such job, even if it is leased, as after a restart. None if there is none."""
    with all_tenants():
        for job in Job.objects.filter(kind__in=KINDS).order_by("created_at")[:1]:
            Job.objects.filter(pk=job.pk).update(lease=None)
            return leases.claim(job.pk)[1]
    return None


def run_jobs():
    with all_tenants():
        while (remaining := claim()) is not None:
            for _ in remaining:
                pass
    blobs.collect_all()


def archive(person, conversation_id):
    """The archive as it is once its job has ended."""
    id = person.create(f"conversations/{conversation_id}/archive/")["id"]
    run_jobs()
    return person.api.get(f"/api/v1/archives/{id}/").json()
