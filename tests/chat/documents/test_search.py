"""Search inside files."""

import pytest

from tests.chat.documents.library import FACT, attach, lease, long_text, project_with, send
from tests.chat.recall.chats import indexed


def matched(hit):
    return [hit["snippet"][start:end] for start, end in hit["matches"]]


@pytest.mark.parametrize("order", ["newest", "best"])
def test_an_attachment_is_found_by_page_beside_messages(api, order):
    conversation, other = api.conversation(title="Flat"), api.conversation(title="Other")
    file = attach(api, conversation, "lease.pdf", lease())
    indexed(api)
    assert api.all("search/", q="cellar", order=order) == []
    send(api, conversation, "About the cellars.", file)

    hits = api.all("search/", q="cellars", order=order, page_size=1)
    assert {str(hit["file"]): matched(hit) for hit in hits} == {
        "None": ["cellars"],
        str({"id": file, "name": "lease.pdf", "page": 2, "place": "Page 2"}): ["cellar"],
    }
    assert {(hit["conversation"], hit["title"], hit["seq"]) for hit in hits} == {(conversation, "Flat", 1)}
    assert [each["id"] for each in api.all("conversations/", q="4471")] == [conversation]
    within = (api.all("search/", q="4471", order=order, conversation=id) for id in (conversation, other))
    assert list(map(len, within)) == [1, 0]


def test_a_hit_in_a_project_says_where_it_is_in_the_files_text(api):
    project = project_with(api, {"Hausordnung 2031.txt": "🏠 " + long_text(), "lease.pdf": lease()})
    hits = api.all("search/projects/", q='"cellar door"', page_size=1)
    assert sorted(hit["file"]["name"] for hit in hits) == ["Hausordnung 2031.txt", "lease.pdf"]
    for hit in hits:
        read = api.get(f"projects/{project}/files/{hit['file']['id']}/text/", offset=hit["offset"])
        assert read["text"].startswith(hit["snippet"])
        assert FACT in hit["snippet"]
        assert (matched(hit), hit["project_name"]) == (["cellar door"], "Flat")
    assert [hit["offset"] for hit in api.all("search/projects/", q="hausordnung")] == [0]
    # The two words are on different pages.
    assert api.all("search/projects/", q="cellar signed") == api.all("search/projects/", q="") == []
