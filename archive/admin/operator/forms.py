from typing import Any

from django import forms

from archive.tenancy.caps import EXAMPLES, parse_cap
from archive.tenancy.services import LONGEST_NAME
from chat.usage.caps import COLUMNS, spelled
from profiles.admin.forms import PlainForm
from profiles.tenants.errors import Refusal
from profiles.tenants.models import Tenant

CAP_LABELS = {"storage": "Storage", "members": "Members", "tokens": "Tokens a month", "cost": "Cost a month"}


def reason_field(readers: str = "The tenant's admins can read it in their audit log.") -> forms.CharField:
    return forms.CharField(
        max_length=500, required=False, widget=forms.Textarea({"rows": 2}), help_text=f"Optional. {readers}"
    )


class OperatorForm(PlainForm):
    def refuse(self, refusal: Refusal) -> None:
        """Shows a service's refusal under the field that it names."""
        fields = refusal.extra.get("fields")
        named = next(iter(fields), None) if isinstance(fields, dict) else None
        self.add_error(named if named in self.fields else None, refusal.message)


class ReasonForm(OperatorForm):
    reason = reason_field()


class RenameForm(OperatorForm):
    name = forms.CharField(max_length=LONGEST_NAME, help_text="What its members see.")
    slug = forms.CharField(
        max_length=64,
        help_text="Commands use it. After a change, single sign-on fails until the provider is told.",
    )


class CapField(forms.CharField):
    def __init__(self, measure: str) -> None:
        help_text = f"Such as {EXAMPLES[measure]}. Empty is no cap."
        super().__init__(label=CAP_LABELS[measure], help_text=help_text, required=False)
        self.measure = measure

    def clean(self, value: Any) -> int | None:
        try:
            return parse_cap(self.measure, super().clean(value) or "none")
        except Refusal as refusal:
            raise forms.ValidationError(refusal.message) from None


class CapsForm(OperatorForm):
    storage = CapField("storage")
    members = CapField("members")
    tokens = CapField("tokens")
    cost = CapField("cost")
    reason = reason_field()

    @staticmethod
    def present(tenant: Tenant) -> dict[str, str]:
        caps = {measure: getattr(tenant, column) for measure, column in COLUMNS.items()}
        return {measure: spelled(measure, cap) for measure, cap in caps.items() if cap is not None}


class DeleteForm(OperatorForm):
    slug = forms.CharField(label="To confirm, type the tenant's slug")
    reason = reason_field("It stays in the record of the deletion.")


class AddressForm(OperatorForm):
    present = forms.CharField(label="Present address", max_length=254)
    email = forms.CharField(label="New address", max_length=254)
    tenant = forms.CharField(
        label="Tenant's slug",
        required=False,
        help_text="Needed only if the present address has several accounts.",
    )
    force = forms.BooleanField(label="Even if another account has the new address", required=False)
