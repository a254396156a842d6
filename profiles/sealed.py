"""Columns that hold a secret encrypted and bound to its row, and the operator's work on all of them."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.apps import apps
from django.db import models, transaction

from profiles import file_keys, keyring
from profiles.audit import log
from profiles.tenants.models import TenantRow
from profiles.tenants.scoping import all_tenants


class SealedField(models.TextField[str, str]):
    """Marks a column for `rotate-keys`. Empty means that there is no secret."""


def store_secret(row: models.Model, field: str, secret: str) -> None:
    setattr(row, field, keyring.seal(secret, bound_to=_binding(row, field)) if secret else "")


def read_secret(row: models.Model, field: str) -> str:
    sealed = getattr(row, field)
    return keyring.unseal(sealed, bound_to=_binding(row, field)) if sealed else ""


def check_keys(*, make: bool = True) -> bool:
    """Raises unless every stored secret has its key. Returns whether it had to make the key file."""
    needed = {keyring.key_id(getattr(row, field)) for row, field in _stored()}
    absent = keyring.uses_file() and not keyring.key_file().exists()
    if lacking := needed - (set() if absent else keyring.load().keys()):
        raise keyring.missing_key(min(lacking))
    if absent:
        file_keys.require_no_encrypted_file()
    if absent and make:
        keyring.add_key_to_file()
    return absent


@dataclass
class Rotation:
    rewritten: int = 0
    forgotten: int = 0


def rotate_keys(*, forget_unreadable: bool) -> Rotation:
    """The new key is saved before any row uses it, and no key is removed, so it can stop anywhere."""
    if not forget_unreadable:
        check_keys()
    if keyring.uses_file():
        keyring.add_key_to_file()
    newest = keyring.newest_id()
    result = Rotation()
    for row, field in _stored():
        before = getattr(row, field)
        try:
            secret = read_secret(row, field)
        except keyring.KeyProblem as problem:
            if not forget_unreadable:
                raise keyring.KeyProblem(
                    f"{row._meta.verbose_name} {row.pk}: {problem} Or pass --forget-unreadable."
                ) from None
            secret = ""
        if secret and keyring.key_id(before) == newest:
            continue
        store_secret(row, field, secret)
        with all_tenants(), transaction.atomic():
            # A secret that its owner changed meanwhile is left as it is.
            unchanged = type(row)._default_manager.filter(pk=row.pk, **{field: before})
            if unchanged.update(**{field: getattr(row, field)}):
                action = "key.rotated" if secret else "key.forgotten"
                if isinstance(row, TenantRow):
                    log.record(tenant_id=row.tenant_id, who=log.OPERATOR, action=action, target=row)
                result.rewritten += bool(secret)
                result.forgotten += not secret
    return result


def _binding(row: models.Model, field: str) -> str:
    return f"{row._meta.label_lower}.{field}:{getattr(row, 'tenant_id', '')}:{row.pk}"


def _stored() -> Iterator[tuple[models.Model, str]]:
    for model in apps.get_models():
        for field in model._meta.concrete_fields:
            if isinstance(field, SealedField):
                with all_tenants():
                    rows = list(model._default_manager.exclude(**{field.name: ""}))
                yield from ((row, field.name) for row in rows)
