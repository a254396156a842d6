import string
import unicodedata

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from chat.index.passages import PIECE
from chat.models import Conversation, Message
from tests.support.searcher import Searcher, settle

TEXTS = [
    "Привет, МИР! Ёжик купил книгами полный шкаф.",
    "İSTANBUL ve Diyarbakır: IŞIK ılık.",
    "我们明天去北京开会，使用Python写代码。猫",
    "東京タワーでラーメンを食べました。ｶﾞｲﾄﾞ",
    "서울에서 만나요 สวัสดีครับ हिन्दी भाषा مُحَمَّد",
    "Café Straße Łódź " + unicodedata.normalize("NFD", "résumé naïve"),
    "Go and R beat Google in C++; don’t use user_id or foo.bar() at 100% -> $5 🎉",
    'He said "near OR far" \\ <b>bold</b> a*b',
]
FOUND = {
    "привет": ["Привет"],
    "мир ежик": ["МИР", "Ёжик"],
    "КНИГ": ["книгами"],
    "istanbul": ["İSTANBUL"],
    "ıstanbul DİYARBAKIR": ["İSTANBUL", "Diyarbakır"],
    "ışık ILIK": ["IŞIK", "ılık"],
    "北京": ["北京"],
    "京开": ["京开"],
    "去北京开会": ["去北京开会"],
    "猫": ["猫"],
    "码": ["码"],
    "明": ["明"],
    "用python写": ["用Python写"],
    "开会,使用": ["开会，使用"],
    "タワー": ["タワー"],
    "ﾗｰﾒﾝ 食べ": ["ラーメン", "食べ"],
    "ガイド": ["ｶﾞｲﾄﾞ"],
    "서울": ["서울"],
    "ครับ": ["ครับ"],
    "हिन्दी": ["हिन्दी"],
    "محمد": ["مُحَمَّد"],
    "cafe STRASSE lodz": ["Café", "Straße", "Łódź"],
    "résumé": [unicodedata.normalize("NFD", "résumé")],
    "go": ["Go"],
    "r": ["R"],
    "c++": ["C++"],
    "don't": ["don’t"],
    "user_id": ["user_id"],
    "id": ["id"],
    "foo.bar": ["foo.bar"],
    "100%": ["100%"],
    "%": ["%"],
    "->": ["->"],
    "$5 🎉": ["$5", "🎉"],
    "\ufeff  (google?)\u3000": ["Google"],
    "near OR far": ["near", "OR", "far"],
    "“near or far”": ["near OR far"],
    '"near': ["near"],
    "\\": ["\\"],
    "<b>bold": ["<b>bold"],
    "a*b": ["a*b"],
}
NOT_FOUND = [
    "北开",
    "北京明天",
    "カイト",
    "oogle",
    "c#",
    "привет istanbul",
    '"far or near"',
    '"goog"',
    "g",
    "u%",
    "\0",
]


def test_every_script_and_sign_is_found_and_marked(me):
    conversation = me.write(*TEXTS)
    assert {query: me.marked(query) for query in FOUND} == FOUND
    assert [query for query in FOUND if me.conversations(query) != [conversation]] == []
    assert [query for query in NOT_FOUND if me.hits(query) or me.conversations(query)] == []


def test_each_sign_alone_finds_only_the_text_that_has_it(me):
    me.write(*(f"x {sign} y" for sign in string.punctuation))
    assert [me.marked(sign) for sign in string.punctuation] == [[sign] for sign in string.punctuation]


def test_a_hit_says_where_the_message_is(me):
    text = "filler " * 100 + "🎉 the Needle is here " + "filler " * 100
    conversation = me.write("first", text, title="Needles")
    in_message, in_title = me.hits("needle")
    message = me.get(f"conversations/{conversation}/messages/")[0]
    assert in_message | {"snippet": "", "offset": 0, "matches": []} == {
        "conversation": conversation,
        "title": "Needles",
        "message": message["id"],
        "seq": 2,
        "role": "user",
        "on_path": True,
        "created_at": message["created_at"],
        "snippet": "",
        "offset": 0,
        "matches": [],
        "file": None,
    }
    assert text[in_message["offset"] :][:240] == in_message["snippet"]
    assert in_message["snippet"].startswith("filler ")
    assert (in_title["message"], in_title["snippet"], in_title["matches"]) == (None, "Needles", [[0, 7]])


def test_a_version_off_the_path_is_found_and_marked_so(me):
    me.write("an older wording")
    with me.person.scope():
        Message.objects.update(on_path=False)
    assert [hit["on_path"] for hit in me.hits("wording")] == [False]


def test_only_ones_own_live_conversations_are_searched(me, team):
    mine, leaving = me.write("shared word"), me.write("shared word")
    for other in (team.teammate, team.outsider):
        theirs = Searcher(other).write("shared word", title="shared")
        assert me.hits("shared", conversation=theirs) == []
    with me.person.scope():
        Conversation.objects.filter(pk=leaving).update(status="archiving")
    assert [hit["conversation"] for hit in me.hits("shared")] == me.conversations("shared") == [mine]
    assert Searcher(team.owner).hits("shared") == []


def test_a_search_can_keep_to_one_conversation(me):
    first, _ = me.write("word"), me.write("word")
    assert [hit["conversation"] for hit in me.hits("word", conversation=first)] == [first]


def test_a_new_title_replaces_the_old(me):
    conversation = me.write(title="Apples")
    me.api.patch(f"/api/v1/conversations/{conversation}/", {"title": "Pears"})
    assert (me.conversations("apples"), me.conversations("pears")) == ([], [conversation])


@pytest.mark.one_process
def test_the_largest_message_is_one_hit_wherever_the_word_is(me):
    words = " ".join(f"w{number:x}" for number in range(1000)) + " "
    text = ("opening " + words * 900)[: 4 * 1024 * 1024 - 9] + " закл"
    me.write(text)
    assert me.marked("opening") + me.marked("ЗАКЛ") == ["opening", "закл"]
    [hit] = me.hits("закл")
    assert text[hit["offset"] :] == hit["snippet"]
    assert len(me.hits("w3e7")) == 1


def test_a_phrase_is_found_across_the_cut_between_pieces(me):
    me.write(
        "x " * (PIECE // 2 - 3) + "split right here " + "y " * 500,
        "文" * (PIECE - 2) + "北京大学" + "字" * 900,
    )
    assert me.marked('"split right here"') + me.marked("北京大学") == ["split right here", "北京大学"]


def test_an_endless_word_is_found_by_its_beginning(me):
    me.write("ab" * 50_000)
    assert [len(me.hits(query)) for query in ("abab", "ab" * 200)] == [1, 1]


def test_hits_come_newest_first_in_pages_at_a_fixed_number_of_queries(me):
    me.write(*(f"item {number}" for number in range(30)))
    counts, url, seqs = [], "/api/v1/search/?q=item&page_size=14", []
    me.hits("item")
    while url:
        with CaptureQueriesContext(connection) as queries:
            page = me.api.get(url).json()
        counts.append(len(queries))
        url, seqs = page["next"], seqs + [hit["seq"] for hit in page["results"]]
    assert seqs == list(range(30, 0, -1))
    assert len(set(counts)) == 1


def test_a_blank_search_finds_nothing_and_filters_nothing(me):
    conversation = me.write("word")
    assert (me.hits("  "), me.conversations("  ")) == ([], [conversation])


def test_bad_parameters_are_named(me):
    assert "at most 400" in me.api.get("/api/v1/conversations/", {"q": "x" * 401}).json()["message"]
    assert "conversation" in me.api.get("/api/v1/search/?q=a&conversation=7").json()["fields"]
    me.write("a")
    assert me.hits("ﷺ" * 400) == me.hits(" ".join(chr(0x4E00 + n) for n in range(200))) == []


@pytest.mark.parametrize(
    ("text", "query", "marked"),
    [
        ("Upgrade to v2.14.1", "2.14.1", "2.14.1"),
        ("call getUserById", "UserById", "UserById"),
        ("parse the HTTPResponse", "response", "Response"),
        ("Send the invoice", "invoices", "invoice"),
        ("Two companies replied", "company", "companies"),
        ("We bought a boat", "buying", "bought"),
        ("Die Rechnung ist da", "Rechnungen", "Rechnung"),
        ("Купил красную машину", "красный", "красную"),
        ("وصلت الفاتورة", "فاتورة", "الفاتورة"),
        ("مع العقد والفاتورة", "الفاتورة", "والفاتورة"),
        ("שלחתי את החשבונית", "חשבונית", "החשבונית"),
        ("قیمت کتاب", "كتاب", "کتاب"),
        ("سال ۱۴۰۲", "1402", "۱۴۰۲"),
    ],
)
def test_another_form_of_a_word_finds_it(me, text, query, marked):
    me.write(text, "something else")
    assert me.marked(query) == [marked]
    assert [hit["seq"] for hit in me.hits(query, order="best")] == [1]


def test_a_quoted_word_is_found_in_that_form_only(me):
    me.write("running late", "a short run")
    assert (me.marked('"run"'), me.marked('"running"')) == (["run"], ["running"])


def test_words_far_apart_in_a_message_find_it_once(me):
    me.write("alpha. " + "Filler goes on. " * 600 + "omega")
    assert [len(me.hits("alpha omega", order=order)) for order in ("newest", "best")] == [1, 1]


def test_the_best_match_comes_first_and_every_match_follows(me):
    aside = "We spoke of many things today, the garden, the roof, the car, and in passing the budget"
    me.write("Budget: the budget is the budget", *[f"{aside} {number}" for number in range(260)], "budgetary")
    settle()
    url, seqs = "/api/v1/search/?q=budget&order=best&page_size=140", []
    while url:
        page = me.api.get(url).json()
        url, seqs = page["next"], seqs + [hit["seq"] for hit in page["results"]]
    assert (seqs[0], sorted(seqs)) == (1, list(range(1, 263)))
    assert me.hits("budget")[0]["seq"] == 262
    assert "cursor" in me.api.get("/api/v1/search/?q=a&order=best&cursor=x").json()["fields"]
    assert "order" in me.api.get("/api/v1/search/?q=a&order=worst").json()["fields"]
