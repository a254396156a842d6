"""A tenant's list of allowed hosts: reading it as people type it, and matching an address against it."""

import re
from collections.abc import Iterable

from profiles.addresses import BadAddress, host_and_port, parse_url

MOST_HOSTS = 200
_SEPARATORS = re.compile(r"[\s,;]+")
_WRAPPING = "\u200b\ufeff\"'`<>"
_ENTRY = re.compile(r"(?P<scheme>https?://)?(?P<wildcard>\*?\.)?(?P<rest>.*)", re.IGNORECASE)
_NETWORK = re.compile(r"([\d.]+|[\da-f]*:[\da-f:]*:[\da-f]*)/\d+", re.IGNORECASE)
_BARE_IPV6 = re.compile(r"[\da-f]*:[\da-f]*:[\da-f:.]*", re.IGNORECASE)
_FORMS = "Give one such as api.example.com, api.example.com:8443 or *.example.com."


def clean_hosts(texts: Iterable[str]) -> list[str]:
    """Returns the stored form of each entry: `host` or `*.host`, with or without `:port`."""
    given = list(texts)
    entries = [
        entry for text in given for part in _SEPARATORS.split(text) if (entry := part.strip(_WRAPPING))
    ]
    if given and not entries:
        raise BadAddress("The entries are all blank. To allow any host, give an empty list.")
    if len(entries) > MOST_HOSTS:
        raise BadAddress(f"Give at most {MOST_HOSTS} hosts. *.example.com covers all under one domain.")
    return list(dict.fromkeys(map(_clean, entries)))


def is_listed(hosts: Iterable[str], host: str, port: int) -> bool:
    """Whether an entry covers the host. One with no port covers every port."""
    labels = host.split(".")
    names = [host, *("*." + ".".join(labels[at:]) for at in range(1, len(labels)))]
    return not {*names, *(f"{name}:{port}" for name in names)}.isdisjoint(hosts)


def _clean(entry: str) -> str:
    if "@" in entry:
        raise BadAddress(f"An entry has an @ in it, which a host does not. {_FORMS}")
    # Only the start is quoted: the rest of a pasted address may hold a key.
    shown = entry.partition("?")[0][:80]
    if _NETWORK.fullmatch(entry):
        raise BadAddress(f"{shown} is a network. List each of its addresses.")
    if entry == "*":
        raise BadAddress("To allow any host, leave the list empty.")
    parts = _ENTRY.match(entry)
    assert parts
    rest = f"[{parts['rest']}]" if _BARE_IPV6.fullmatch(parts["rest"]) else parts["rest"]
    try:
        url = parse_url(f"https://{rest}")
    except BadAddress:
        raise BadAddress(f"{shown} is not a host. {_FORMS}") from None
    host = host_and_port(url)[0]
    is_address = host.startswith("[") or host.rpartition(".")[2].isdigit()
    if url.raw_path.startswith("//") or (parts["wildcard"] and is_address):
        raise BadAddress(f"{shown} is not a host. {_FORMS}")
    return "*." * bool(parts["wildcard"]) + host + (f":{url.explicit_port}" if url.explicit_port else "")
