"""Apps whose client id is the address of a document that describes them (Client ID Metadata Documents)."""

from urllib.parse import urlsplit

from allauth.idp.oidc.models import Client

from profiles.identity.fetch import fetch_json
from profiles.identity.oauth import clients
from profiles.tenants.errors import Refusal

MAX_KIB = 16
LONGEST_ADDRESS = 100
"""What allauth's table takes as a client id."""


def is_document_address(client_id: str) -> bool:
    return client_id.startswith(("https://", "http://"))


def load(address: str) -> Client:
    """Fetches the document and stores the client as it is now. The address guard demands HTTPS."""
    _check_address(address)
    document = fetch_json(address, what="The app's metadata document", max_kib=MAX_KIB)
    if document.get("client_id") != address:
        raise _refusal("The client_id in the app's metadata document is not that document's address.")
    methods = document.get("token_endpoint_auth_methods_supported")
    can_be_public = isinstance(methods, list) and "none" in methods
    if "client_secret" in document or not (
        can_be_public or document.get("token_endpoint_auth_method") in (None, "none")
    ):
        raise _refusal(
            "The app's metadata document must have token_endpoint_auth_method none, and no secret."
        )
    name = document.get("client_name") or urlsplit(address).hostname
    metadata = clients.read_metadata(document | {"client_name": name, "token_endpoint_auth_method": "none"})
    return clients.save_app(metadata, client_id=address)[0]


def _check_address(address: str) -> None:
    if len(address) > LONGEST_ADDRESS:
        raise _refusal(f"The app's client id has more than {LONGEST_ADDRESS} characters.")
    url = urlsplit(address)
    if (
        not (address.isascii() and address.isprintable())
        or set(address) & set(" #\\")
        or "@" in url.netloc
        or url.path in ("", "/")
        or {".", ".."} & set(url.path.lower().replace("%2e", ".").split("/"))
    ):
        raise _refusal("The app's client id needs a path, and no user name, fragment or dot segment.")


def _refusal(message: str) -> Refusal:
    return Refusal("invalid_client", message)
