"""Joins scim2-server, which speaks the protocol, to the tenant's members and groups."""

import json
from typing import Any

from scim2_models import (
    InvalidFilterException,
    InvalidSyntaxException,
    InvalidValueException,
    ResourceType,
    SCIMException,
    SearchRequest,
)
from scim2_server.handler import ScimHandler
from scim2_server.requests import ScimRequest
from scim2_server.responses import ScimResponse
from scim2_server.routing import RESERVED_NAMES
from scim2_server.service import SEARCH_REQUEST_PARAMETERS, ScimService
from scim2_server.storage import ScimStorage, SearchPage

from profiles.scim import dialects, directory, groups, schema, users
from profiles.strict_input import parse_json
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal

LONGEST_FILTER = 2000
MOST_OPERATIONS = {"User": 100, "Group": 1000}
PARAMETERS = {name.lower(): name for name in SEARCH_REQUEST_PARAMETERS}
ENDPOINTS = {name.lower(): name for name in RESERVED_NAMES}


def answer(
    *, actor: Actor, method: str, base_url: str, path: str, query: dict[str, str], body: bytes
) -> ScimResponse:
    query = {PARAMETERS[name.lower()]: value for name, value in query.items() if name.lower() in PARAMETERS}
    # A blank filter is refused, since the provider would take the whole list for matches.
    query = {name: value for name, value in query.items() if value.strip() or name == "filter"}
    endpoint, slash, rest = path.partition("/")
    path = ENDPOINTS.get(endpoint.lower(), endpoint) + slash + rest
    try:
        request = ScimRequest(method, base_url, path, query, body=_clean(body))
        response = Handler(SERVICE, Storage(actor)).handle(request)
    except SCIMException as error:
        return SERVICE.error_response(error)
    except RecursionError:
        return SERVICE.error_response(InvalidSyntaxException(detail="A filter or a path is nested too deep."))
    if response.body:
        groups.fill_members(response.body.get("Resources", [response.body]), base_url)
    return response


def _clean(body: bytes) -> bytes:
    """The JSON without a byte order mark. Refuses what a database cannot store."""
    try:
        text = json.dumps(parse_json(body), ensure_ascii=False) if body else ""
        if "\\u0000" in text.replace("\\\\", ""):
            raise InvalidValueException(detail="Text cannot hold a NUL character.")
        return text.encode()
    except ValueError as error:
        raise InvalidSyntaxException(detail=f"The body is not valid JSON: {error}") from None


def _is_user(resource_type: ResourceType) -> bool:
    return resource_type.name == "User"


class Service(ScimService):
    def read_search(self, resource_types: list[ResourceType], payload: Any) -> tuple[SearchRequest[Any], Any]:
        for name, value in payload.items() if isinstance(payload, dict) else ():
            if name.lower() == "filter" and isinstance(value, str):
                if len(value) > LONGEST_FILTER:
                    raise InvalidFilterException(
                        detail=f"A filter has at most {LONGEST_FILTER:,} characters."
                    )
                payload[name] = dialects.standard_filter(value)
        return super().read_search(resource_types, payload)

    def read_patch(self, resource_type: ResourceType, body: bytes, content_type: str | None) -> Any:
        patch, most = self.decode_body(body, content_type), MOST_OPERATIONS[str(resource_type.name)]
        for name, operations in patch.items() if isinstance(patch, dict) else ():
            if name.lower() == "operations" and isinstance(operations, list):
                if len(operations) > most:
                    raise Refusal("too_large", f"A PATCH has at most {most:,} operations.", status=413)
                patch[name] = list(map(dialects.standard_operation, operations))
        return super().read_patch(resource_type, json.dumps(patch).encode(), content_type)

    def patch_response(self, base_url: str, resource: Any, response_parameters: Any) -> ScimResponse:
        """A user comes back whole, as both Entra ID and Okta show it. A group's answer has no body."""
        if isinstance(resource, schema.Group):
            return super().patch_response(base_url, resource, response_parameters)
        return self.replacement_response(base_url, resource, response_parameters)


SERVICE = Service(schema.PROVIDER)


class Storage(ScimStorage):
    def __init__(self, actor: Actor) -> None:
        self.actor = actor

    def get(self, resource_type: ResourceType, resource_id: str, *, response_parameters: Any = None) -> Any:
        if _is_user(resource_type):
            return directory.as_resources([directory.access_user(resource_id)])[0]
        return groups.as_resource(groups.access_group(resource_id))

    def search(
        self, resource_types: list[ResourceType], search_request: SearchRequest[Any], *, position: Any = None
    ) -> SearchPage:
        """Lists the oldest first, so that a page stays as it is while others are added. Users come first."""
        total, page = 0, list[Any]()
        for resource_type in resource_types:
            kind = directory.USERS if _is_user(resource_type) else groups.GROUPS
            rows: Any = kind.rows().order_by("created_at", "pk")
            if search_request.filter is not None:
                rows = rows.filter(kind.query(search_request.filter.ast))
            count, start = rows.count(), max(0, (search_request.start_index_0 or 0) - total)
            found = (
                list(rows[start : start + (search_request.count or 0) - len(page)]) if start < count else []
            )
            page += (
                directory.as_resources(found) if _is_user(resource_type) else map(groups.as_resource, found)
            )
            total += count
        return SearchPage(total, page)

    def create(self, resource_type: ResourceType, resource: Any) -> Any:
        create = users.create_user if _is_user(resource_type) else groups.create_group
        return self.get(resource_type, str(create(actor=self.actor, resource=resource).id))

    def update(self, resource_type: ResourceType, resource: Any, *, expected_version: Any = None) -> Any:
        """Serves a PUT. One that leaves out `active` leaves the member as they are."""

        def replace(current: Any) -> Any:
            resource.active = current.active if resource.active is None else resource.active
            return resource

        if _is_user(resource_type):
            users.update_user(actor=self.actor, user_id=resource.id, change=replace)
        else:
            groups.replace_group(actor=self.actor, group_id=resource.id, resource=resource)
        return self.get(resource_type, resource.id)

    def patch(self, resource_type: ResourceType, resource_id: str, patch: Any) -> Any:
        def apply(current: Any) -> Any:
            patch.patch(current)
            return current

        if _is_user(resource_type):
            users.update_user(actor=self.actor, user_id=resource_id, change=apply)
        else:
            groups.patch_group(actor=self.actor, group_id=resource_id, patch=patch)
        return self.get(resource_type, resource_id)

    def delete(self, resource_type: ResourceType, resource_id: str, *, expected_version: Any = None) -> None:
        if _is_user(resource_type):
            users.delete_user(actor=self.actor, user_id=resource_id)
        else:
            groups.delete_group(actor=self.actor, group_id=resource_id)


class Handler(ScimHandler):
    """Leaves a change to the storage, which reads and writes under one lock."""

    storage: Storage

    def replace_resource(self, resource_type: Any, current: Any, replacement: Any, conditions: Any) -> Any:
        replacement.id = current.id
        return self.storage.update(resource_type, replacement)

    def patch_resource(self, resource_type: Any, resource_id: str, patch_op: Any, conditions: Any) -> Any:
        return self.storage.patch(resource_type, resource_id, patch_op)
