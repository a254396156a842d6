"""The key that signs a tenant's exports. It is made when first needed, and sealed with the key ring."""

from uuid import UUID

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.db import transaction

from archive.cases.models import SigningKey
from archive.cases.verification import fingerprint_of
from profiles.sealed import read_secret, store_secret


@transaction.atomic
def key_of(tenant_id: UUID) -> Ed25519PrivateKey:
    row, _ = SigningKey.objects.select_for_update().get_or_create(tenant_id=tenant_id)
    # It is also empty after `rotate-keys --forget-unreadable`.
    if stored := read_secret(row, "sealed_key"):
        return Ed25519PrivateKey.from_private_bytes(bytes.fromhex(stored))
    key = Ed25519PrivateKey.generate()
    store_secret(row, "sealed_key", key.private_bytes_raw().hex())
    row.fingerprint = fingerprint_of(key.public_key())
    row.save()
    return key


def fingerprint() -> str:
    """That of the tenant's key, or nothing before its first case."""
    return SigningKey.objects.values_list("fingerprint", flat=True).first() or ""
