"""Erasing a member. `services.py` decides it and `job.py` carries it out; docs/erasure.md says what goes."""
