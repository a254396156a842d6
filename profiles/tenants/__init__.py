"""Users, tenants, memberships, tokens and scopes."""
