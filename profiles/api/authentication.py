"""Gives DRF the actor that the middleware found. It imports no view, since DRF's views import it."""

from typing import Any

from django.contrib.auth.models import AnonymousUser
from rest_framework import authentication, exceptions
from rest_framework.request import Request

from profiles.tenants.actor import Actor, actor_of
from profiles.tenants.middleware import bearer_token
from profiles.tenants.resources import challenge
from profiles.tenants.suspension import Suspended, is_from_suspended


class ActorAuthentication(authentication.SessionAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Actor] | None:
        # DRF's request passes unknown attributes on to Django's.
        actor = actor_of(request)
        if actor is None:
            if is_from_suspended(request):
                raise Suspended
            if bearer_token(request) is not None:
                raise exceptions.AuthenticationFailed("This token is unknown, expired or revoked.")
            return None
        if actor.token is None:
            self.enforce_csrf(request)
        return actor.principal.user or AnonymousUser(), actor

    def authenticate_header(self, request: Request) -> str:
        return challenge(request.path_info)
