import io

from archive.stored_bytes import stored_bytes, stored_bytes_by_tenant
from chat.files import blobs


def test_text_counts_in_utf_8_and_a_file_once_and_only_for_its_tenant(team):
    acme, other = team.member.tenant_id, team.outsider.tenant_id
    assert stored_bytes(acme) == 0

    team.member.create("prompts/", name="ab", text="é" * 100)
    with team.member.scope():
        for _ in range(2):
            blobs.reserve(acme, io.BytesIO(b"x" * 5000))
    team.outsider.create("prompts/", name="a", text="b")

    assert stored_bytes(acme) == 5202
    assert stored_bytes_by_tenant() == {acme: 5202, other: 2}
