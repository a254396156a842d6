"""Whole events are parsed together, and others line by line. Both ways must read the same."""

from hypothesis import given, settings
from hypothesis import strategies as st

from chat.provider import ProviderError
from chat.provider.event_stream import EventReader

EVENTS = [
    b'data: {"a":"sn\xc3\xb6"}\n\n',
    b'event: content_block_delta\ndata: {"b":1}\n\n',
    b'event: error\ndata: {"message":"overloaded"}\n\n',
    b"event: error\n",
    b'data: {"raw":"a\tb"}\n\n',
    b'data: {"broken":"\xff"}\n\n',
    b'data: {"c":1,\ndata: "d":2}\n\n',
    b'data: {"e":1},{"f":2}\n\n',
    b'data: {"g":[1\n\n',
    b'data: {"long":"' + b"x" * 700 + b'"}\n\n',
    b'data: {"h":1}\r\n\r\n',
    b'data: {"i":1}\n',
    b": keep-alive\n\n",
    b"data: [DONE]\n\n",
]


def read(pieces):
    reader, values = EventReader(), []
    try:
        for piece in pieces:
            for value in reader.feed(piece):
                values.append(value)
    except ProviderError as error:
        values.append(error.code)
    return values


@settings(derandomize=True, deadline=None, database=None, max_examples=400)
@given(st.lists(st.sampled_from(EVENTS), min_size=1, max_size=5))
def test_events_read_the_same_together_apart_and_byte_by_byte(events):
    whole = b"".join(events)
    assert read([whole]) == read(events) == read(whole[at : at + 1] for at in range(len(whole)))


def test_the_usual_events_of_one_read_all_arrive_in_order():
    assert read([b"".join(EVENTS[:2]) * 2]) == [{"a": "snö"}, {"b": 1}] * 2
