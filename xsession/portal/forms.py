from django import forms

from profiles.tenants.errors import Refusal


class PasswordForm(forms.Form):
    password = forms.CharField(
        strip=False,
        help_text="At least 10 characters.",
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
    )
    # With no mail server, a mistyped password can be put right only by an admin or the operator.
    again = forms.CharField(
        label="Password again",
        strip=False,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
    )

    def clean_again(self) -> str:
        again: str = self.cleaned_data["again"]
        if again != self.cleaned_data.get("password", again):
            raise forms.ValidationError("The two passwords differ.")
        return again

    def refuse(self, refusal: Refusal) -> None:
        """Shows a service's refusal under the field that it names."""
        fields = refusal.extra.get("fields")
        named = next(iter(fields), None) if isinstance(fields, dict) else None
        self.add_error(named if named in self.fields else None, refusal.message)


class ForgottenPasswordForm(forms.Form):
    email = forms.EmailField(max_length=254, widget=forms.EmailInput(attrs={"autocomplete": "username"}))


class JoinForm(PasswordForm):
    name = forms.CharField(
        label="Your name",
        max_length=150,
        required=False,
        widget=forms.TextInput(attrs={"autocomplete": "name", "dir": "auto"}),
    )

    field_order = ["name"]


class SetupForm(JoinForm):
    tenant = forms.CharField(label="Team name", max_length=150, widget=forms.TextInput(attrs={"dir": "auto"}))
    email = forms.EmailField(max_length=254, widget=forms.EmailInput(attrs={"autocomplete": "username"}))

    field_order = ["tenant", "name", "email"]
