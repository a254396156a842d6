def usage_of(prompt, completion):
    """A turn's `usage`, with nothing cached and no reasoning."""
    details = dict.fromkeys(["cached_tokens", "cache_write_tokens", "reasoning_tokens"], 0)
    return {"prompt_tokens": prompt, "completion_tokens": completion, **details}
