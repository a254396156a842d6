"""Roles, and the scopes that each allows. A token never has more than its principal's role."""

from django.db import models


class Role(models.TextChoices):
    OWNER = "owner"
    ADMIN = "admin"
    AUDITOR = "auditor"
    MEMBER = "member"


class Scope(models.TextChoices):
    CONVERSATIONS_READ = "conversations:read"
    CONVERSATIONS_WRITE = "conversations:write"
    PROFILES_READ = "profiles:read"
    PROFILES_WRITE = "profiles:write"
    TOKENS_READ = "tokens:read"
    TOKENS_WRITE = "tokens:write"
    MEMBERS_READ = "members:read"
    TENANT_WRITE = "tenant:write"
    AUDIT_READ = "audit:read"
    CASES_READ = "cases:read"
    SCIM = "scim"


_EVERYONE = frozenset(
    {Scope.CONVERSATIONS_READ, Scope.PROFILES_READ, Scope.TOKENS_READ, Scope.TOKENS_WRITE, Scope.MEMBERS_READ}
)
ROLE_SCOPES: dict[str, frozenset[str]] = {
    Role.OWNER: frozenset(Scope),
    Role.ADMIN: frozenset(Scope),
    Role.AUDITOR: _EVERYONE | {Scope.AUDIT_READ, Scope.CASES_READ},
    Role.MEMBER: _EVERYONE | {Scope.CONVERSATIONS_WRITE, Scope.PROFILES_WRITE},
}

DESCRIPTIONS: dict[str, str] = {
    Scope.CONVERSATIONS_READ: "Read your conversations",
    Scope.CONVERSATIONS_WRITE: "Start, continue and delete your conversations",
    Scope.PROFILES_READ: "See the models that you can use",
    Scope.PROFILES_WRITE: "Add, change and remove models",
    Scope.TOKENS_READ: "See your tokens and apps",
    Scope.TOKENS_WRITE: "Make and revoke tokens",
    Scope.MEMBERS_READ: "See who is in the team",
    Scope.TENANT_WRITE: "Manage the team, its members and its settings",
    Scope.AUDIT_READ: "Read the team's audit log",
    Scope.CASES_READ: "Open cases, which search and export everyone's conversations and files",
    Scope.SCIM: "Add, change and deactivate the team's members and groups, by SCIM",
}
"""As the consent page puts each scope."""
