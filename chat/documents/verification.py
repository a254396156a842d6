"""Compares the index of files with their text in the storage, for `xsession verify`."""

from collections.abc import Iterator

from chat.documents.cutting import steps
from chat.documents.indexing import passages_of
from chat.files import blobs
from chat.index.passages import version
from chat.models import FileText, IndexedFile, Passage
from chat.search.upkeep import marks
from profiles.tenants.errors import Refusal
from profiles.tenants.scoping import all_tenants


def problems() -> Iterator[str]:
    """Names each project or conversation with a file that the index has wrong. It may run beside a server."""
    with all_tenants():
        done = IndexedFile.objects.filter(version=version(hashed=False), due_at=None).select_related("source")
        sources = {
            file.source
            for id in list(done.values_list("pk", flat=True))
            for file in done.filter(pk=id)
            # A file that is done changes only by leaving, so one that is still there was read whole.
            if _differs(file) and done.filter(pk=id).exists()
        }
    for source in sources:
        owner = f"conversation {source.conversation_id}" if source.conversation_id else f"project {source.id}"
        yield f"The search index differs from a file of {owner}. Run `xsession reindex`."


def _differs(file: IndexedFile) -> bool:
    blob = blobs.stored_blobs().filter(pk=file.blob_id).first()
    if blob is None:
        return False  # It was deleted a moment ago.
    try:
        text = blobs.read_text(blob, file.name)
    except Refusal:
        return False  # The check of the storage names it.
    passages, texts = list[int](), list[int]()
    for cuts, _ in steps(file.name, text):
        passages += marks(passages_of(file, cuts))
        texts += (hash((each.cut.start, each.text, each.place, each.columns)) for each in cuts)
    stored = Passage.objects.filter(source=file.source_id, seq=file.pk)
    copies = FileText.objects.filter(file=file).values_list("start", "text", "place", "columns")
    return sorted(passages) != marks(stored.iterator()) or sorted(texts) != sorted(
        map(hash, copies.iterator())
    )
