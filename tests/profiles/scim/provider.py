"""An identity provider's requests, through Django's test client."""

import json

USER = "urn:ietf:params:scim:schemas:core:2.0:User"
GROUP = "urn:ietf:params:scim:schemas:core:2.0:Group"
ENTERPRISE = "urn:ietf:params:scim:schemas:extension:enterprise:2.0:User"
PATCH = "urn:ietf:params:scim:api:messages:2.0:PatchOp"


def op(name, path=None, *value):
    return {"op": name} | ({"path": path} if path else {}) | ({"value": value[0]} if value else {})


def patch_of(*operations):
    return {"schemas": [PATCH], "Operations": list(operations)}


def work_email(address):
    return [{"value": address, "type": "work", "primary": True}]


def listed(*ids):
    return [{"value": str(id)} for id in ids]


class Provider:
    def __init__(self, client):
        self.client = client

    def send(self, method, path, body=None, **query):
        data = body if isinstance(body, bytes) else b"" if body is None else json.dumps(body)
        return self.client.generic(
            method, f"/scim/v2/{path}", data, content_type="application/scim+json", query_params=query
        )

    def call(self, method, path, body=None, **query):
        response = self.send(method, path, body, **query)
        assert response.status_code < 300, response.content
        return response.json() if response.content else None

    def get(self, path, **query):
        return self.call("GET", path, **query)

    def find(self, kind, filter):
        return [each["id"] for each in self.get(kind, filter=filter)["Resources"]]

    def user(self, name="new@example.com", /, **attributes):
        """Its id."""
        return self.call("POST", "Users", {"schemas": [USER], "userName": name, **attributes})["id"]

    def group(self, name="Sales", *members, **attributes):
        body = {"schemas": [GROUP], "displayName": name, "members": listed(*members), **attributes}
        return self.call("POST", "Groups", body)["id"]

    def patch(self, path, *operations):
        return self.call("PATCH", path, patch_of(*operations))

    def set_active(self, id, active):
        return self.patch(f"Users/{id}", op("replace", "active", active))

    def members(self, group):
        return {each["value"] for each in self.get(f"Groups/{group}")["members"]}
