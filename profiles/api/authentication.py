"""Apart from the views: DRF imports this while it defines its own."""

from typing import Any

from rest_framework import authentication, exceptions
from rest_framework.request import Request

from profiles.tenants.actor import Actor, actor_of
from profiles.tenants.middleware import bearer_token
from profiles.tenants.resources import challenge


class ActorAuthentication(authentication.SessionAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Actor] | None:
        actor = actor_of(request._request)
        if actor is None:
            if bearer_token(request._request) is not None:
                raise exceptions.AuthenticationFailed("This token is unknown, expired or revoked.")
            return None
        if actor.token is None:
            self.enforce_csrf(request)
        return request._request.user, actor

    def authenticate_header(self, request: Request) -> str:
        return challenge(request.path_info)
