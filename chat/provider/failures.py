"""Turns whatever went wrong into an error that gives the cause and what to do."""

import math
import re
import time
from collections.abc import Iterator, Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any

import aiohttp

from chat.provider import overflow
from chat.provider.adapter import ProviderError
from chat.provider.text import without_key

_WORDS = ("error", "errors", "message", "detail", "msg", "metadata", "raw")
_LABELS = (
    *_WORDS,
    *("code", "type", "status", "param", "loc", "details", "reason", "retryDelay"),
    *("n_ctx", "n_prompt_tokens"),
)
_PAGE = re.compile(r"<(!doctype|html|head|body|\?xml).*", re.IGNORECASE | re.DOTALL)
_TAG = re.compile(r"<[a-zA-Z/!][^>]*>?")
_WAIT = re.compile(r"(?:retrydelay=|(?:try again|retry) (?:in|after) )(?:(\d+)m)?(\d+(?:\.\d+)?) ?(ms|s)")

# code, the statuses and the words that mean it, the cause, and what to do. The first that fits wins.
_KINDS: tuple[tuple[str, tuple[int, ...], str, str, str], ...] = (
    (
        "quota_exceeded",
        (402,),
        r"insufficient.(quota|balance|credit)|credit balance is too low|billing_hard_limit|budget_exceeded",
        "The account has no quota or credit left",
        "Add credit with the provider, or use another profile.",
    ),
    (
        "authentication_failed",
        (401,),
        r"invalid_api_key|api_key_invalid|authentication_error|api key not valid|incorrect api key",
        "The provider did not accept the key",
        "Enter a valid key in the profile.",
    ),
    (
        "content_filter",
        (),
        r"content_filter|content_policy|content management policy|was flagged|content exists risk",
        "The provider's content filter refused the request",
        "Reword the message or use another model.",
    ),
    (
        "permission_denied",
        (403,),
        r"permission_error",
        "The provider denied access",
        "Check that the key may use this model.",
    ),
    (
        "model_not_found",
        (404, 405),
        r"model_not_found|model_decommissioned|invalid.model\b|not a valid model|model not exist"
        r"|unexpected endpoint",
        "The endpoint has no such model or route",
        "Check the profile's model id, protocol and base URL, which usually ends in /v1.",
    ),
    (
        "provider_rate_limited",
        (429,),
        r"rate_limit|resource_exhausted",
        "The provider is limiting requests",
        "Try again {when}.",
    ),
    (
        "provider_unavailable",
        (408, 409, 498, *range(500, 600)),
        r"overloaded|server_error|=api_error|unavailable",
        "The provider is failing or overloaded",
        "Try again {when}, or use another profile.",
    ),
)
_TRANSIENT = ("provider_rate_limited", "provider_unavailable")


class ErrorResponse(Exception):
    """An error as the provider sent it. It may hold the key, so it never leaves this package."""

    def __init__(self, status: int, payload: Any, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(status)
        found = list(_fields(payload, "message"))
        if status == 200:
            given = (value for name, value in found if name in ("code", "status"))
            status = next((int(value) for value in given if re.fullmatch("[45][0-9][0-9]", value)), 200)
        self.status = status
        self.words = " ".join(dict.fromkeys(value for name, value in found if name in _WORDS))[:4000]
        self.text = " ".join(f"{name}={value}" for name, value in found)[:4000]
        """The words with their codes, but not the copy of the request that some validators add."""
        self.retry_after = _retry_after(headers or {}, self.text.lower())

    def explain(self, key: str) -> ProviderError:
        """The error for the user, with the key taken out."""
        if too_big := overflow.recognise(self.status, self.text):
            return too_big
        code, cause, advice = self._kind()
        said = " ".join(without_key(_TAG.sub("", _PAGE.sub("", self.words)), key).split())
        said = said if len(said) <= 300 else said[:299] + "…"
        status = "" if self.status == 200 else f" (HTTP {self.status})"
        advice = advice.format(when=_when(self.retry_after))
        message = f"{cause}{status}. {advice}" + (f" The provider said: {said}" if said else "")
        return ProviderError(code, message, transient=code in _TRANSIENT, retry_after=self.retry_after)

    def _kind(self) -> tuple[str, str, str]:
        for code, statuses, sign, cause, advice in _KINDS:
            if self.status in statuses or re.search(sign, self.text, re.IGNORECASE):
                return code, cause, advice
        if self.status == 200:
            return "provider_error", "The provider reported an error", "Try again, or use another profile."
        return "request_rejected", "The provider rejected the request", "Check the profile's settings."


def _fields(value: Any, name: str, depth: int = 8) -> Iterator[tuple[str, str]]:
    if isinstance(value, str | int):
        yield name, str(value)
    elif depth and isinstance(value, list):
        for item in value[:20]:
            yield from _fields(item, name, depth - 1)
    elif depth and isinstance(value, dict):
        for label, item in value.items():
            if label in _LABELS:
                yield from _fields(item, label, depth - 1)


def _retry_after(headers: Mapping[str, str], text: str) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", value := headers.get(name, "").strip()):
            return float(value) * unit
    if (date := parsedate_tz(headers.get("retry-after", ""))) and 1970 < date[0] < 9999:
        return max(0.0, mktime_tz(date) - time.time())
    if wait := _WAIT.search(text):
        return min(1e9, float(wait[1] or 0) * 60 + float(wait[2]) * (0.001 if wait[3] == "ms" else 1))
    return None


def _when(seconds: float | None) -> str:
    if seconds is None or seconds <= 1:
        return "in a moment"
    return f"in {math.ceil(seconds)} seconds" if seconds < 120 else f"in {math.ceil(seconds / 60)} minutes"


def too_large(max_bytes: int) -> ProviderError:
    return ProviderError(
        "answer_too_large",
        f"The answer passed the limit of {max_bytes:,} bytes and was stopped. Ask for less at a time.",
    )


def silent(seconds: float) -> ProviderError:
    return ProviderError(
        "provider_timeout",
        f"The model sent nothing for {seconds:g} seconds. Try again, or check the load on its server.",
    )


def cut_off() -> ProviderError:
    return ProviderError(
        "stream_interrupted",
        "The connection to the model ended before the answer did. Continue, or try again.",
        transient=True,
    )


def not_an_api() -> ProviderError:
    return ProviderError(
        "bad_response",
        "The endpoint did not answer in the profile's protocol. "
        "Check the protocol and the base URL, which usually ends in /v1.",
    )


def unreachable(error: Exception) -> ProviderError:
    """Explains a failure to connect, without aiohttp's own text, which may hold the request's headers."""
    if isinstance(error, aiohttp.ClientProxyConnectionError | aiohttp.ClientHttpProxyError):
        refused = isinstance(error, aiohttp.ClientHttpProxyError)
        return ProviderError(
            "endpoint_unreachable",
            f"The outbound proxy {'refused the connection' if refused else 'could not be reached'}. "
            "The operator can check XSESSION_OUTBOUND_PROXY and the proxy's rules.",
            transient=True,
        )
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return ProviderError(
            "tls_failed",
            "The endpoint's certificate is not trusted, has expired or is for another name. Check the base "
            "URL; for a private authority, the operator can set XSESSION_CA_FILE.",
        )
    if isinstance(error, aiohttp.ClientSSLError):
        return ProviderError(
            "tls_failed",
            "No secure connection could be made. Check whether the endpoint uses http:// instead.",
        )
    if isinstance(error, aiohttp.ClientResponseError | aiohttp.InvalidURL):
        return not_an_api()
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        message = "The endpoint's host name was not found. Check the profile's base URL."
    else:
        message = (
            "The endpoint could not be reached. Check the base URL, and that the model's server is running."
        )
    return ProviderError("endpoint_unreachable", message, transient=True)
