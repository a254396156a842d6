"""Answers from documents: indexes the text of files, and finds passages in them for turns and searches."""
