"""What a person does at the sign-in pages, through Django's test client."""

import re
import time

import pyotp
from rest_framework.test import APIClient

from profiles.audit.models import Entry

PASSWORD = "a long enough password"


class Browser(APIClient):
    def submit(self, url, **fields):
        return self.post(url, fields, format="multipart")

    def sign_in(self, person):
        if not person.user.has_usable_password():
            person.user.set_password(PASSWORD)
            person.user.save(update_fields=["password"])
        assert self.submit("/accounts/login/", login=person.email, password=PASSWORD).status_code == 302
        return self

    def me(self, **headers):
        """None if the API does not know this browser."""
        response = self.get("/api/v1/me/", headers=headers)
        return response.json() if response.status_code == 200 else None

    def lands_on(self, url="/"):
        return self.get(url, follow=True).request["PATH_INFO"]

    def enrol(self):
        """The authenticator app, and the recovery codes."""
        key = re.search('id="key">([^<]+)', self.get("/accounts/two-step/setup/").text)[1]
        app = pyotp.TOTP(key.replace(" ", ""))
        return app, recovery_codes(
            self.submit("/accounts/two-step/setup/", code=app.now(), password=PASSWORD)
        )

    def give_code(self, code):
        return self.submit("/accounts/two-step/code/", code=code)


def next_code(app):
    """The present one was spent on enrolling."""
    return app.at(time.time() + 30)


def recovery_codes(response):
    codes = re.findall("<li><code>([^<]+)", response.text)
    assert len(codes) == 10, response.text
    return codes


def audited(person):
    with person.scope():
        return list(Entry.objects.order_by("seq").values_list("action", flat=True))
