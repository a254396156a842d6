import pytest

from profiles import keyring, sealed
from profiles.models import Profile
from tests.profiles.test_profiles import KEY, stored_key
from tests.support.stack import new_key


@pytest.fixture
def key_file(team, settings, tmp_path):
    settings.XSESSION_ENCRYPTION_KEYS, settings.XSESSION_DATA_DIR = "", tmp_path
    assert sealed.check_keys()
    return keyring.key_file()


def key_ids(person):
    with person.scope():
        return [keyring.key_id(text) for text in Profile.objects.values_list("sealed_key", flat=True)]


def test_a_sealed_key_opens_only_in_its_own_row(team):
    source, target = team.member.profile(api_key=KEY), team.member.profile()
    with team.member.scope():
        Profile.objects.update(sealed_key=Profile.objects.get(pk=source["id"]).sealed_key)
    with pytest.raises(keyring.KeyProblem, match="another row"):
        stored_key(team.member, target)


@pytest.mark.parametrize(
    "content", [None, "", "damaged", new_key()], ids=["gone", "empty", "damaged", "other"]
)
def test_a_missing_or_wrong_key_file_says_what_to_restore_and_is_not_replaced(team, key_file, content):
    team.member.profile(api_key=KEY)
    key_file.unlink() if content is None else key_file.write_text(content)

    for start in (sealed.check_keys, lambda: sealed.rotate_keys(forget_unreadable=False)):
        with pytest.raises(keyring.KeyProblem, match=r"encryption\.keys.*Restore"):
            start()

    assert (key_file.read_text() if key_file.exists() else None) == content


def test_a_key_file_saved_by_another_editor_is_the_same(team, key_file):
    profile = team.member.profile(api_key=KEY)
    key_file.write_text(f" {key_file.read_text()}\n", encoding="utf-8-sig", newline="\r\n")
    assert stored_key(team.member, profile) == KEY


def test_an_interrupted_rotation_loses_nothing_and_the_next_finishes_it(team, key_file, monkeypatch):
    profiles = [team.member.profile(api_key=KEY) for _ in range(3)]
    [old] = set(key_ids(team.member))
    seal, calls = keyring.seal, iter([True])

    def interrupted(*arguments, **options):
        if not next(calls, False):
            raise KeyboardInterrupt
        return seal(*arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(keyring, "seal", interrupted)
        with pytest.raises(KeyboardInterrupt):
            sealed.rotate_keys(forget_unreadable=False)
    assert key_ids(team.member).count(old) == 2
    assert {stored_key(team.member, profile) for profile in profiles} == {KEY}

    assert sealed.rotate_keys(forget_unreadable=False).rewritten == 3
    key_file.write_text(key_file.read_text().split()[0])
    assert {stored_key(team.member, profile) for profile in profiles} == {KEY}


def test_keys_from_the_environment_rotate_to_the_first(team, settings):
    profile, newest = team.member.profile(api_key=KEY), new_key()
    settings.XSESSION_ENCRYPTION_KEYS = f"{newest}, {settings.XSESSION_ENCRYPTION_KEYS}"
    sealed.rotate_keys(forget_unreadable=False)
    settings.XSESSION_ENCRYPTION_KEYS = newest
    assert stored_key(team.member, profile) == KEY


def test_keys_lost_for_good_are_forgotten_only_when_asked(team, key_file):
    profile = team.member.profile(api_key=KEY)
    key_file.unlink()
    assert sealed.rotate_keys(forget_unreadable=True).forgotten == 1
    assert (stored_key(team.member, profile), sealed.check_keys()) == ("", False)


@pytest.mark.one_process
def test_a_running_server_follows_a_rotation(new_stack, model):
    stack = new_stack().start()
    api = stack.client()
    api.profile(model, api_key=KEY)

    assert "re-encrypted: 1" in stack.run("rotate-keys").stdout

    assert api.say(api.conversation(), "Hello")["status"] == "completed"
    assert model.of("turn")[0].headers["Authorization"] == f"Bearer {KEY}"
