from contextvars import ContextVar

ids: ContextVar[dict[str, str]] = ContextVar("log_ids")
"""Of the request or the job at hand. Every log line carries them."""
