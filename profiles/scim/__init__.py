"""SCIM 2.0, by which an identity provider keeps a tenant's members and groups."""
