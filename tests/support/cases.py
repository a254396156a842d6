"""Cases for tests in process, where no worker runs: the test takes the search's steps itself."""

import io
import zipfile

from archive.cases.scan import CASE
from chat.jobs import leases
from chat.models import Job


def claim(person):
    """The steps of the waiting search, even if it is leased, as after a restart."""
    with person.scope():
        job = Job.objects.get(kind=CASE)
        Job.objects.filter(pk=job.pk).update(lease=None)
        return leases.claim(job.pk)[1]


def finish(person):
    with person.scope():
        for _ in claim(person):
            pass


def search(person, **terms):
    """Opens a case, and returns its address once it is ready."""
    id = person.create("cases/", name="Subpoena", reason="Court order 7", **terms)["id"]
    finish(person)
    return f"/api/v1/cases/{id}/"


def hits(person, case):
    return person.api.get(f"{case}hits/", {"page_size": 500}).json()["results"]


def export(person, case):
    response = person.api.get(f"{case}export/")
    assert response.status_code == 200, response.content
    return response.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as bundle:
        return {name: bundle.read(name) for name in bundle.namelist()}
