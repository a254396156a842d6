"""Holds an MCP App to the allowed hosts, since it can send a call's arguments and results on."""

from typing import Any

from profiles.addresses import BadAddress, host_and_port, parse_url
from profiles.allowed_hosts import is_listed


def keep_allowed_sources(resource: dict[str, Any], hosts: list[str]) -> None:
    """Takes the hosts that are not listed out of those that a resource's pages ask to reach."""
    for content in resource.get("contents", ()) if hosts else ():
        ui = content.get("_meta", {}).get("ui")
        if isinstance(ui, dict) and "csp" in ui:
            asked = ui["csp"] if isinstance(ui["csp"], dict) else {}
            ui["csp"] = {
                name: [source for source in sources if _is_allowed(str(source), hosts)]
                for name, sources in asked.items()
                if isinstance(sources, list)
            }


def _is_allowed(source: str, hosts: list[str]) -> bool:
    scheme, _, rest = source.lower().partition("://")
    try:
        url = parse_url(f"{scheme.replace('ws', 'http')}://{rest.removeprefix('*.')}")
    except BadAddress:
        return False
    host, port = host_and_port(url)
    return is_listed(hosts, f"*.{host}" if rest.startswith("*.") else host, port)
