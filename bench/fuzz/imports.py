"""Other products' exports, and our journals and archives, up to the rows that they would become."""

import io
import zipfile
from contextlib import ExitStack
from functools import partial

import zstandard

from archive.format.sources import Source
from archive.imports import unpacking, zip_members
from archive.imports.account import Kind
from archive.imports.foreign import BadConversation
from archive.imports.ordering import arrange
from bench.fuzz import import_samples as samples
from bench.fuzz.checks import assert_storable
from bench.fuzz.mutations import change_bytes, change_json, encoded, places, zipped
from chat.core import journal
from chat.models import Conversation
from profiles.tenants.errors import Refusal
from tests.archive.imports.exports import long_chat

BEFORE, AFTER = long_chat("before", 1, size=1), long_chat("after", 1, size=1)
METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def _read_export(data):
    """Returns each conversation's title and rows, and the problems that the account would name."""
    made, problems = [], []
    with ExitStack() as held:
        try:
            zip_members.check_size(file := io.BytesIO(data))
            unpacker = unpacking.Unpacker(file, held)
        except Refusal as refusal:
            return [], [refusal.message]
        for item in unpacker:
            if isinstance(item, unpacking.Unreadable):
                problems.append(item.message)
            elif isinstance(item, unpacking.Theirs):
                try:
                    foreign = item.read(item.item)
                    rows = arrange(Conversation(find_rules=False), foreign, unpacker.members)
                except BadConversation as error:
                    problems.append(str(error))
                    continue
                assert_storable([foreign.title, foreign.system_prompt, _texts(rows)])
                made.append((foreign.title, rows))
        for member in unpacker.members.all:
            member.read(1 << 20)
    assert_storable(problems)
    return made, problems


def _texts(rows):
    return [[each.content, each.reasoning, each.tool_calls, each.model] for each in rows.messages]


def product(name, chance):
    sample = samples.PRODUCTS[name]
    changed = change_json(chance, sample)
    now = dict(places(changed))
    untouched = [text for path, text in places(sample) if text in samples.SAID and now.get(path) == text]
    items = [encoded(item) for item in (BEFORE, changed, AFTER)]
    data = chance.choice((b"[%s]" % b",\n".join(items), b"\n".join(items)))

    def check():
        made, problems = _read_export(data)
        assert (made[0][0], made[-1][0]) == ("before", "after"), "Another conversation was lost"
        if problems:
            return "refused"
        for _, rows in made[1:-1]:
            named = any(each.kind in (Kind.PART, Kind.HIDDEN) for _, each in rows.omitted)
            assert named or all(text in str(_texts(rows)) for text in untouched), "Text was lost in silence"
        return "read"

    return data, check


def damaged_export(chance):
    export = encoded([BEFORE, chance.choice(list(samples.PRODUCTS.values()))])
    files = {"conversations.json": export, "é/user.json": b'{"id": "me"}'}
    method = chance.choice(METHODS)
    match chance.randrange(4):
        case 0:
            data = change_bytes(chance, export.decode().encode(chance.choice(("utf-8", "utf-16"))))
        case 1:
            data = zipped({"a.json": encoded([AFTER]), "b.zip": change_bytes(chance, zipped(files, method))})
        case _:
            data = change_bytes(chance, zipped(files, method))

    def check():
        made, problems = _read_export(data)
        return "read" if made and not problems else "refused"

    return data, check


def _check_records(data):
    try:
        list(Source(io.BytesIO(data)))
    except Refusal as refusal:
        assert_storable(refusal.message)
        return "refused"
    return "read"


def changed_journal(chance):
    """Most get new checksums, as from someone who edits a journal with a script."""
    if chance.random() < 0.85:
        records = [each for each in change_json(chance, samples.JOURNAL) if isinstance(each, dict)]
        data = b"".join(journal.write({}, records))
    else:
        data = change_bytes(chance, b"".join(journal.write({}, samples.JOURNAL)))
    return data, partial(_check_records, data)


def changed_archive(chance):
    how = chance.choice(("json",) * 8 + ("text", "packed"))
    data = encoded(change_json(chance, samples.ARCHIVE) if how == "json" else samples.ARCHIVE)
    data = change_bytes(chance, data) if how == "text" else data
    data = zstandard.ZstdCompressor(write_checksum=True).compress(data)
    data = change_bytes(chance, data) if how == "packed" else data
    return data, partial(_check_records, data)


TARGETS = {f"import-{name}": partial(product, name) for name in samples.PRODUCTS} | {
    "import-damaged": damaged_export,
    "journal": changed_journal,
    "archive": changed_archive,
}
