"""The IP address that a request came from."""

from ipaddress import ip_address, ip_network

from django.conf import settings
from django.http import HttpRequest


def client_address(request: HttpRequest) -> str:
    """The caller's address as far as it can be trusted, for the audit log. Empty if there is none."""
    proxies, forwarded = settings.XSESSION_TRUSTED_PROXIES, _forwarded(request)
    if proxies and len(forwarded) >= proxies and forwarded[-proxies]:
        return forwarded[-proxies]
    return _clean(request.META.get("REMOTE_ADDR", ""))


def address_to_limit(request: HttpRequest) -> str:
    """An address that tells this caller from others. Empty if a proxy makes all callers look the same.

    A proxy that the operator has not declared is believed here: a forged header can only dodge a limit
    on addresses, whereas counting everyone as the proxy lets one person lock out the rest.
    """
    address = client_address(request)
    maybe_a_proxy = not address or ip_address(address).is_private
    if maybe_a_proxy and not settings.XSESSION_TRUSTED_PROXIES and (forwarded := _forwarded(request)):
        address = forwarded[-1]
    if not address or ip_address(address).is_loopback:
        return ""
    # One IPv6 connection has a whole /64 to choose from.
    return str(ip_network(f"{address}/64", strict=False)) if ":" in address else address


def _forwarded(request: HttpRequest) -> list[str]:
    header = request.headers.get("X-Forwarded-For", "")
    return [_clean(part) for part in header.split(",")] if header else []


def _clean(text: str) -> str:
    """Drops the port that some proxies add, and writes an IPv4 address as such. Empty for anything else."""
    text = text.strip()
    if text.startswith("["):
        text = text[1:].partition("]")[0]
    elif text.count(":") == 1:
        text = text.partition(":")[0]
    try:
        address = ip_address(text.partition("%")[0])
    except ValueError:
        return ""
    return str(getattr(address, "ipv4_mapped", None) or address)
