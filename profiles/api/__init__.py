"""The REST views for people, tokens, sign-in, the audit log and model profiles."""
