"""Recognises "this request is too big" in the providers' many wordings, and reads its numbers."""

import re

from chat.provider.adapter import ContextOverflow

# A single request larger than a whole minute's allowance, which waiting cannot fix.
_OVER_ALLOWANCE = re.compile(r"request too large.{0,300}?limit:? (\d{3,9}).{0,40}?requested:? \d+")
_SIGNS = re.compile(
    r"context_length_exceeded|exceed_context_size|context_window_exceeded|contextwindowexceeded"
    r"|tokens_limit_reached|string_above_max_length"
    r"|(prompt|input|conversation)( \(\d+ tokens\))? (is |was )?too (long|large)"
    r"|maximum (context|prompt|model|sequence) length|max_model_len|max_seq_len"
    r"|(exceed|greater than|longer than|larger than|overflow).{0,50}context (length|window|size|limit)"
    r"|context (length|window|size|limit).{0,30}(exceed|of only|overflow)"
    r"|(input|prompt) token count.{0,30}exceeds|input tokens exceed|exceeded model token limit"
    r"|reduce the length of the messages|max_new_tokens. must be <=|range of input length|n_keep.{0,20}n_ctx"
)
_TOO_MANY_BYTES = re.compile(
    r"request_too_large|(payload|entity|request body)( size)?( is)? (too large|exceeds)"
)
_N = r"(\d{3,9})\b"
_LIMITS = (
    rf"n_ctx\W+{_N}",
    rf"context limit: \d+ \+ \d+ > {_N}",
    rf"{_N} maximum",
    rf"(?:context|prompt|model|sequence) (?:length|window|size)(?: is| of)?(?: only)?[ (:]+{_N}",
    rf"(?:tokens allowed|limit of|limit is|token limit|max size|must be <=|max_model_len|\[1,)[ (:=]+{_N}",
)
_PROMPTS = (
    rf"n_prompt_tokens\W+{_N}",
    rf"{_N} (?:in the messages|in your prompt|of text input|input tokens|.inputs. tokens|tokens >)",
    rf"context limit: {_N} \+",
    rf"(?:resulted in|contains|token count(?: of)?|keep the first|input|request|prompt \(length)[ (]+{_N}",
)


def recognise(status: int, said: str) -> ContextOverflow | None:
    """The overflow that an error describes, if it is one."""
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", said.lower())
    if allowance := _OVER_ALLOWANCE.search(text):
        return ContextOverflow(
            f"The request is larger than the {int(allowance[1]):,} tokens a minute that this account allows. "
            "Lower the profile's context window or output limit, or raise the allowance with the provider.",
            limit=int(allowance[1]),
        )
    if status in (401, 402, 403, 429):
        return None
    if not _SIGNS.search(text):
        if status != 413 and not _TOO_MANY_BYTES.search(text):
            return None
        return ContextOverflow(
            "The endpoint refused the size of the request in bytes. Send less text or fewer pictures, "
            "or raise the limit of the proxy in front of the model.",
            in_bytes=True,
        )
    limit = _first(_LIMITS, text)
    size = f" of {limit:,} tokens" if limit else ""
    return ContextOverflow(
        f"The request does not fit the model's context window{size}. Shorten the message, "
        "lower the profile's context window to the model's real one, or use a larger model.",
        limit=limit,
        prompt_tokens=_first(_PROMPTS, text),
    )


def _first(patterns: tuple[str, ...], text: str) -> int | None:
    return next((int(found[1]) for pattern in patterns if (found := re.search(pattern, text))), None)
