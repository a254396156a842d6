"""The routes under `/v1`."""

import functools
import hashlib
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from urllib.parse import quote

from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.views.decorators.csrf import csrf_exempt

from archive.holds.gateway_records import record_for
from chat.context.client_request import ClientRequest
from chat.core.messages import Request
from chat.core.tokens import estimate_request
from chat.sessions.values import checked_id
from chat.turns.gateway.exchange import Exchange
from chat.usage.allowance import require_allowance
from profiles.models import Profile
from profiles.services import embedding_profiles, usable_profiles, visible_profiles
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid
from profiles.tenants.scopes import Scope
from xsession.environment import FLAGS
from xsession.gateway import authentication, cors, embeddings, errors
from xsession.gateway.answer import Answer, Source, Writer
from xsession.gateway.anthropic import request as anthropic_request
from xsession.gateway.anthropic.writer import AnthropicWriter
from xsession.gateway.async_response import AsyncResponse
from xsession.gateway.body import read_body
from xsession.gateway.chat_completions import request as chat_request
from xsession.gateway.chat_completions.writer import ChatWriter
from xsession.gateway.model_request import ModelRequest
from xsession.gateway.passthrough import PassThrough, goes_as_sent
from xsession.gateway.profile_names import model_list, model_of, profile_named
from xsession.gateway.recording import Recording
from xsession.gateway.responses import request as responses_request
from xsession.gateway.responses.writer import ResponsesWriter
from xsession.gateway.stored_turn import answer_with_turn
from xsession.server import draining

View = Callable[..., HttpResponse]

BETAS = re.compile(r"[\w.,\- ]{1,2000}", re.ASCII)


def _route(view: View) -> View:
    """Answers a browser's preflight, and gives a refusal the shape of the client's protocol."""

    @csrf_exempt
    @functools.wraps(view)
    def route(request: HttpRequest, **arguments: str) -> HttpResponse:
        try:
            response = cors.preflight(request) if cors.is_preflight(request) else view(request, **arguments)
        except Refusal as refusal:
            response = errors.response_of(refusal, request)
        return cors.add_headers(request, response)

    return route


@_route
def models(request: HttpRequest) -> HttpResponse:
    actor = authentication.admit(request, method="GET", scope=Scope.PROFILES_READ)
    return JsonResponse(model_list(actor, visible_profiles(actor.principal.id)))


@_route
def model(request: HttpRequest, name: str) -> HttpResponse:
    actor = authentication.admit(request, method="GET", scope=Scope.PROFILES_READ)
    return JsonResponse(model_of(profile_named(actor, visible_profiles(actor.principal.id), name)))


@_route
def chat_completions(request: HttpRequest) -> HttpResponse:
    actor = _admit_call(request)
    return _answer(request, actor, chat_request.parse(read_body(request.body)), ChatWriter)


@_route
def responses(request: HttpRequest) -> HttpResponse:
    actor = _admit_call(request)
    return _answer(request, actor, responses_request.parse(read_body(request.body)), ResponsesWriter)


@_route
def messages(request: HttpRequest) -> HttpResponse:
    actor = _admit_call(request)
    asked = anthropic_request.parse(read_body(request.body))
    if betas := request.headers.get("Anthropic-Beta", "").strip():
        if not BETAS.fullmatch(betas):
            raise invalid("anthropic-beta", "anthropic-beta must be a list of names, with commas.")
        asked = replace(asked, headers={"anthropic-beta": betas})
    return _answer(request, actor, asked, AnthropicWriter)


@_route
def count_tokens(request: HttpRequest) -> HttpResponse:
    """Gives the server's own estimate. No provider is asked, and documents are not read."""
    actor = authentication.admit(request, method="POST", scope=Scope.CONVERSATIONS_WRITE)
    asked = anthropic_request.parse(read_body(request.body))
    profile_named(actor, usable_profiles(actor.principal.id), asked.model, "chat profile")
    counted = tuple(replace(each.message, images=("",) * len(each.files)) for each in asked.messages)
    return JsonResponse({"input_tokens": estimate_request(Request(counted, asked.tools))})


@_route
def embed(request: HttpRequest) -> HttpResponse:
    actor = _admit_call(request)
    body = read_body(request.body)
    asked = embeddings.parse(body)
    profile = profile_named(actor, embedding_profiles(actor.principal.id), asked.model, "embedding profile")
    record = record_for(actor, route=request.path_info, model=profile.model)

    async def answer() -> JsonResponse:
        if record is None:
            return await embeddings.answer(actor, profile, asked)
        recording = Recording(record, body)
        await recording.begin(iter(asked.texts))
        return await recording.finish(embeddings.answer(actor, profile, asked))

    return _later(request, actor, answer)


def _admit_call(request: HttpRequest) -> Actor:
    actor = authentication.admit(request, method="POST", scope=Scope.CONVERSATIONS_WRITE)
    if draining.begun.is_set():
        raise draining.refusal()
    return actor


def _answer(
    request: HttpRequest, actor: Actor, asked: ModelRequest, writer: Callable[[ModelRequest], Writer]
) -> HttpResponse:
    profile = profile_named(actor, usable_profiles(actor.principal.id), asked.model, "chat profile")
    session_id = request.headers.get("X-Session-Id", "").strip()
    translated = bool(session_id) or not goes_as_sent(asked, profile)
    if translated:
        asked.require_translatable()
    source: Source = PassThrough(actor, profile, asked)
    stored: dict[str, str] = {}
    if session_id:
        exchange = _exchange(request, actor, profile, asked, session_id)
        source = functools.partial(answer_with_turn, exchange, stored)
    elif record := record_for(actor, route=request.path_info, model=profile.model):
        source = Recording(record, asked.body).of_answer(source, asked)
    response = _later(request, actor, Answer(source, writer(asked), stream=asked.stream).response, stored)
    if translated and asked.hosted_tools:
        response["X-Tools-Left-Out"] = ", ".join(quote(kind[:64]) for kind in asked.hosted_tools[:20])
    return response


def _exchange(
    request: HttpRequest, actor: Actor, profile: Profile, asked: ModelRequest, session_id: str
) -> Exchange:
    authentication.require(request, actor, Scope.CONVERSATIONS_READ)
    headers, same_protocol = request.headers, asked.protocol == profile.protocol
    find_rules = headers.get("X-Find-Rules", "").strip().lower()
    if find_rules and find_rules not in FLAGS:
        raise invalid("X-Find-Rules", "X-Find-Rules must be true or false.")
    client = ClientRequest(
        digest=hashlib.sha256(request.body).hexdigest(),
        tools=asked.tools,
        fields=asked.session_fields if same_protocol else {},
        headers=asked.headers if same_protocol else {},
        max_tokens=asked.max_tokens,
        sampling=asked.sampling,
        tool_choice=asked.tool_choice,
        response_format=asked.response_format,
    )
    return Exchange(
        actor,
        profile,
        asked.messages,
        client,
        session_id=checked_id(session_id, field="X-Session-Id"),
        is_retry=headers.get("X-Stainless-Retry-Count", "0") != "0" or "Idempotency-Key" in headers,
        find_rules=FLAGS.get(find_rules),
    )


def _later(
    request: HttpRequest,
    actor: Actor,
    make: Callable[[], Awaitable[HttpResponseBase]],
    headers: Mapping[str, str] = {},
) -> HttpResponse:
    """Checks the quota, and leaves the model's call to the server's loop. `make` may fill `headers`."""
    warning = require_allowance(actor.principal.id).message

    async def respond() -> HttpResponseBase:
        try:
            made = await make()
        except Refusal as refusal:
            made = errors.response_of(refusal, request)
        for name, value in headers.items():
            made[name] = value
        return made

    response = AsyncResponse(respond)
    if warning:
        response["X-Quota-Warning"] = warning
    return response
