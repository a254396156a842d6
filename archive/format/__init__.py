"""The stored formats: the archive's file and the journal."""
