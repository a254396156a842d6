from profiles.tenants.api.base import ActorViewSet
from profiles.tenants.scopes import Scope


class ChatViewSet(ActorViewSet):
    read_scope = Scope.CONVERSATIONS_READ
    write_scope = Scope.CONVERSATIONS_WRITE
