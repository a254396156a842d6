"""The resources and features that the server announces, and how much it tolerates from a provider."""

import unicodedata
from typing import Annotated, Any

import scim2_models as scim
from pydantic import Field, model_validator

LARGEST_PAGE = 200

UserReference = scim.Reference["User"]  # type: ignore[type-arg]


def fold(text: str) -> str:
    """Returns text as it is compared where letter case does not count."""
    return unicodedata.normalize("NFC", text.strip().casefold())


class Email(scim.Email):
    # The library's own type rewrites an address, and refuses a company's `.local` domain.
    value: str | None = None
    """An email address."""


class Manager(scim.ComplexAttribute):
    value: Annotated[str | None, scim.CaseExact.true] = None
    """The id of the user's manager."""

    ref: UserReference | None = Field(None, serialization_alias="$ref", validation_alias="$ref")
    """The URI of the user's manager."""

    @model_validator(mode="before")
    @classmethod
    def _read_bare_id(cls, given: Any) -> Any:
        """Entra ID sends the id alone, or a list of one."""
        given = given[0] if isinstance(given, list) and len(given) == 1 else given
        return {"value": given or None} if isinstance(given, str) else given


class EnterpriseUser(scim.EnterpriseUser):
    """A user's place in the company."""

    manager: Manager | None = None  # type: ignore[assignment]
    """The user's manager."""


class User(scim.User[scim.AnyExtension]):
    """A member of the tenant."""

    emails: list[Email] | None = None  # type: ignore[assignment]
    """The primary one is the address with which the member signs in."""


class Member(scim.ComplexAttribute):
    value: Annotated[str | None, scim.Mutability.immutable, scim.CaseExact.true] = None
    """The user's id."""

    ref: Annotated[UserReference | None, scim.Mutability.immutable] = Field(
        None, serialization_alias="$ref", validation_alias="$ref"
    )
    """The user's URI."""

    type: Annotated[str | None, scim.Mutability.immutable] = Field(None, examples=["User"])
    """Always User: a group cannot hold groups."""

    display: str | None = None
    """The user's address, which the server fills in."""


class Group(scim.Group):
    """A set of members, to which things can be given."""

    members: list[Member] | None = None  # type: ignore[assignment]
    """The users in the group."""


FullUser: Any = User[EnterpriseUser]
ENTERPRISE = str(EnterpriseUser.__schema__)

PROVIDER = scim.ScimProvider(
    models=[User, EnterpriseUser, Group],
    resource_types=[scim.ResourceType.from_resource(FullUser), scim.ResourceType.from_resource(Group)],
    config=scim.ServiceProviderConfig(
        patch=scim.Patch(supported=True),
        filter=scim.Filter(supported=True, max_results=LARGEST_PAGE),
        bulk=scim.Bulk(supported=False, max_operations=0, max_payload_size=0),
        change_password=scim.ChangePassword(supported=False),
        sort=scim.Sort(supported=False),
        etag=scim.ETag(supported=False),
        authentication_schemes=[
            scim.AuthenticationScheme(
                type=scim.AuthenticationScheme.Type.oauthbearertoken,
                name="Bearer token",
                description="An admin's token with the scope scim or tenant:write.",
                primary=True,
            )
        ],
    ),
    policy=scim.ScimPolicy(
        unknown=scim.ScimPolicy.Unknown.ignore,
        remove_value_as_filter=scim.ScimPolicy.RemoveValue.apply,
        unmatched_path_filter=scim.ScimPolicy.UnmatchedPathFilter.create,
    ),
)
