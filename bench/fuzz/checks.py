"""What must hold of anything that a parser passes on."""

import json

from bench.fuzz.mutations import places
from chat.core.text import UNSTORABLE
from chat.provider import Endpoint, quirks
from chat.provider.protocols import PROTOCOLS, encode


def assert_storable(value):
    """PostgreSQL takes no NUL, half a character, NaN or infinity."""
    json.dumps(value, allow_nan=False)
    for path, part in places(value):
        texts = [each for each in (*path[-1:], part) if isinstance(each, str)]
        assert not any(map(UNSTORABLE.search, texts)), f"{path} cannot be stored"


def assert_sendable(request, protocols=PROTOCOLS):
    """The request can be written as strict JSON, also for an endpoint that takes only simple schemas."""
    for protocol in protocols:
        for known in [(), (quirks.SIMPLE_SCHEMAS,)] if request.tools else [()]:
            endpoint = Endpoint(
                "https://models.test/v1", "m", "", "mine", frozenset(known), protocol=protocol
            )
            json.dumps(encode(request, endpoint), allow_nan=False)
