from chat.core.messages import Usage
from chat.models import ModelCall
from chat.usage.meter import open_call, settle_call
from profiles.models import Profile


def spend(person, profile, prompt, completion=0, *, purpose="turn", estimated=False):
    """Accounts for a call that belongs to no conversation."""
    with person.scope():
        row = Profile.objects.get(pk=profile["id"])
        call = open_call(principal_id=person.principal.id, profile=row, purpose=purpose, prompt_tokens=7)
        return settle_call(call.id, row, Usage(prompt, completion), estimated=estimated)


def travel(monkeypatch, time):
    """Sets the time of new calls, and the time at which quotas are read."""
    monkeypatch.setattr("django.utils.timezone.now", lambda: time)
    monkeypatch.setattr(ModelCall._meta.get_field("created_at"), "_get_default", lambda: time)
