"""The REST views for archives, imports and exports."""
