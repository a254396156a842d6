from tests.xsession.access.routes.conversations import READ, WRITE
from tests.xsession.access.table import Route, anyone, own, own_write, public

CHAT = {"model": "Model", "messages": [{"role": "user", "content": "Hi"}]}


def profile(team):
    team.member.profile()
    return {}


def embedder(team):
    team.member.profile(kind="embedding")
    return {}


def calling(tool):
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool}}


def by_token(*given, **options):
    return Route(*given, token_only=True, **options)


ROUTES = [
    by_token("openai-models", "GET", anyone(), scopes="profiles:read"),
    by_token(
        "openai-model", "GET", own(), lambda team: profile(team) | {"name": "Model"}, scopes="profiles:read"
    ),
    by_token("openai-completions", "POST", own_write(), profile, CHAT, scopes=WRITE),
    by_token(
        "openai-responses", "POST", own_write(), profile, {"model": "Model", "input": "Hi"}, scopes=WRITE
    ),
    by_token(
        "openai-embeddings", "POST", own_write(), embedder, {"model": "Model", "input": "Hi"}, scopes=WRITE
    ),
    by_token("anthropic-messages", "POST", own_write(), profile, CHAT, scopes=WRITE),
    by_token("anthropic-count-tokens", "POST", own_write(), profile, CHAT, scopes=WRITE),
    by_token("mcp", "POST", anyone(), body=calling("session_list"), scopes=READ),
    by_token("mcp", "POST", anyone(auditor=403), body=calling("session_start"), scopes=f"{READ} {WRITE}"),
    Route("livez", "GET", public()),
    Route("readyz", "GET", public()),
    # These callers are on loopback. test_operating.py has the others.
    Route("metrics", "GET", public(403)),
]
