from chat.core.messages import Usage
from chat.models import ModelCall
from chat.usage.meter import record_usage
from profiles.models import Profile


def spend(person, profile, prompt, completion=0, *, purpose="turn", estimated=False):
    """Accounts for a call that belongs to no conversation."""
    with person.scope():
        return record_usage(
            principal_id=person.principal.id,
            profile=Profile.objects.get(pk=profile["id"]),
            purpose=purpose,
            usage=Usage(prompt, completion),
            estimated=estimated,
        )


def travel(monkeypatch, time):
    """Sets the time of new calls, and the time at which quotas are read."""
    monkeypatch.setattr("django.utils.timezone.now", lambda: time)
    monkeypatch.setattr(ModelCall._meta.get_field("created_at"), "_get_default", lambda: time)
