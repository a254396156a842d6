"""A case over 10,000 archives: its time and memory, and how long other people's writes wait.

`python -m bench.cases [--archives N] [--postgres]`

Each archive has ten messages, of 200 and 990 characters in turn, from Python's own reference. One archive in
a hundred has the rare word. The cases run on a real server, while another member writes to a conversation.
"""

import argparse
import contextlib
import io
import itertools
import tempfile
import time
from pathlib import Path
from pydoc_data.topics import topics

from bench.archives import MIB, measured
from tests.support.services import Postgres
from tests.support.stack import Stack
from tests.support.waiting import wait_until

RARE = "quokkaberry"


def fill(email, count):
    """Writes the archives directly, packed at a quick level. Runs in the stack's console."""
    from django.db import transaction

    from archive.format import document, records
    from archive.format.content import CONVERSATION, MESSAGES
    from archive.models import Archive
    from chat.models import Conversation, Message
    from profiles import storage
    from profiles.tenants.models import Principal

    document.LEVEL_ALONE = 3
    owner, prose = Principal.objects.get(user__email=email), " ".join(" ".join(topics.values()).split())
    starts, theirs = (
        itertools.cycle(range(0, len(prose) - 990, 997)),
        {"tenant": owner.tenant, "owner": owner},
    )
    for first in range(0, count, 500):
        archives = []
        for number in range(first, min(first + 500, count)):
            chat = Conversation(**theirs, title=f"Chat {number}", status="archived", last_seq=10)
            writer = document.Writer(file := io.BytesIO(), records.to_record(CONVERSATION, vars(chat)))
            writer.begin(MESSAGES)
            for seq in range(1, 11):
                role, length = ("user", 200) if seq % 2 else ("assistant", 990)
                text = prose[(start := next(starts)) : start + length]
                text += f" {RARE}" * (seq == 9 and number % 100 == 0)
                message = Message(seq=seq, parent_id=chat.head_id, role=role, content=text)
                chat.head_id = message.id
                writer.add(MESSAGES, records.to_record(MESSAGES, vars(message)))
            writer.close()
            archive = Archive(
                **theirs, conversation=chat, status="stored", message_count=10, spans=writer.spans
            )
            archive.file, archive.sha256 = (
                f"{owner.tenant_id}/{archive.id}.json.zst",
                writer.digest.hexdigest(),
            )
            archive.size, archive.unpacked_size = writer.size, writer.unpacked_size
            storage.save(archive.file, file)
            archives.append(archive)
        with transaction.atomic():
            Conversation.objects.bulk_create(archive.conversation for archive in archives)
            Archive.objects.bulk_create(archives)


def run(stack, count):
    admin = stack.client()
    member, other = (stack.client("member", tenant=admin.tenant) for _ in range(2))
    stack.python(f"from bench.cases import fill; fill({member.email!r}, {count})")
    web, file = stack.processes["web"], stack.folder / "case.zip"

    def search(query):
        url = f"cases/{admin.post('cases/', name='Bench', reason='To measure', query=query)['id']}/"

        def ended():
            time.sleep(0.5)
            return (case := admin.get(url))["status"] != "searching" and case

        case = wait_until(ended, "the search", timeout=1800)
        assert (case["status"], case["problems"]) == ("ready", []), case
        return case

    def download(case):
        with (
            admin.request("GET", f"cases/{case['id']}/export/", stream=True) as response,
            file.open("wb") as out,
        ):
            out.writelines(response.iter_content(MIB))

    print(f"{count:,} archives:")
    rare = measured("rare", stack.worker, other, lambda: search(RARE))
    assert rare["hit_count"] == len(range(0, count, 100))
    measured("export", web, other, lambda: download(rare))
    print(f"  {rare['hit_count']:,} conversations in a ZIP of {file.stat().st_size:,} bytes")
    assert stack.run("verify-bundle", str(file)).returncode == 0
    common = measured("common", stack.worker, other, lambda: search("exceptions"))
    print(f"  {common['hit_count']:,} hits")
    own = measured("own", web, other, lambda: member.all("archives/search/", q=RARE))
    assert len(own) == rare["hit_count"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--archives", type=int, default=10_000)
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    with contextlib.ExitStack() as cleanup:
        folder, url = Path(cleanup.enter_context(tempfile.TemporaryDirectory())), None
        if options.postgres:
            postgres = cleanup.enter_context(contextlib.closing(Postgres()))
            url = postgres.url(postgres.new_database())
        run(
            cleanup.enter_context(contextlib.closing(Stack(folder, database_url=url))).start(),
            options.archives,
        )


if __name__ == "__main__":
    main()
