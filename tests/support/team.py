"""People for tests that call the product in process, through Django's test client."""

from rest_framework.test import APIClient

from profiles.audit.log import OPERATOR
from profiles.tenants import accounts, password_links, tokens
from profiles.tenants.actor import Actor
from profiles.tenants.scoping import tenant_scope

PASSWORD = "a long enough password"


class Person:
    def __init__(self, email, tenant, role):
        self.email = email
        self.principal = accounts.add_user(email=email, tenant=tenant, role=role)
        self.user, self.tenant_id = self.principal.user, self.principal.tenant_id
        if self.principal.awaiting_link_since:
            token = password_links.link_for_added_member(self.principal).split("/")[-2]
            self.principal = password_links.join_as_signed_in(token=token, user=self.user, address="")
        self.user.set_password(PASSWORD)
        self.user.save()
        self.actor = Actor(self.principal)
        self.api = self.with_scopes(None)

    def with_scopes(self, scopes):
        _, secret = tokens.issue_token(principal=self.principal, who=OPERATOR, name="test", scopes=scopes)
        return APIClient(headers={"Authorization": f"Bearer {secret}"})

    def browser(self, **options):
        client = APIClient(**options)
        client.force_login(self.user)
        return client

    def scope(self):
        return tenant_scope(self.tenant_id)

    def create(self, path, **body):
        response = self.api.post(f"/api/v1/{path}", body)
        assert response.status_code in {200, 201, 202}, response.content
        return response.json()

    def profile(self, **fields):
        """It is never called: no worker runs in process."""
        return self.create(
            "profiles/", **{"name": "Model", "base_url": "https://models.test/v1", "model": "m", **fields}
        )


class Team:
    def __init__(self):
        self.owner = Person("owner@example.com", "acme", "owner")
        self.admin = Person("admin@example.com", "acme", "admin")
        self.auditor = Person("auditor@example.com", "acme", "auditor")
        self.member = Person("member@example.com", "acme", "member")
        self.teammate = Person("teammate@example.com", "acme", "member")
        self.outsider = Person("outsider@example.com", "other", "owner")
