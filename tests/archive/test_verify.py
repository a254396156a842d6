import io

from django.core.management import CommandError

from profiles.audit.models import Chain
from tests.support import moves
from xsession.management.commands.verify import Command


def verify(*heads):
    output = io.StringIO()
    try:
        Command(stdout=output).handle(head=list(heads))
    except CommandError as error:
        return f"{output.getvalue()}FAILED {error}"
    return output.getvalue()


def test_verify_prints_each_chains_head_and_checks_a_kept_one(chat):
    kept = Chain.objects.get(pk=chat.person.tenant_id).hash
    moves.archive(chat.person, chat.id)

    printed = verify(f"acme={kept}")

    assert f"head {Chain.objects.get(pk=chat.person.tenant_id).hash}" in printed
    assert printed.endswith("Sound archives: 1.\nSound files: 0.\nNo problem found.\n")
    assert "Audit log of acme: no row has the kept head" in verify("acme=00ff")
    assert "SLUG=HASH" in verify(kept)


def test_verify_names_every_problem_and_fails(chat, files):
    archive = moves.archive(chat.person, chat.id)
    next(files.glob("*/*.zst")).rename(files / "stray.json.zst")

    printed = verify()

    assert f"Archive {archive['id']}" in printed
    assert "file is missing" in printed
    assert "stray.json.zst is orphaned" in printed
    assert printed.endswith("FAILED Problems found: 2.")
