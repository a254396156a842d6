from django.conf import settings
from django.urls import path
from rest_framework.routers import SimpleRouter

from archive.api.archives import ArchiveViewSet
from archive.api.cases import CaseViewSet
from archive.api.erasure import ErasureViewSet
from archive.api.exports import ExportViewSet
from archive.api.imports import ImportViewSet
from archive.api.offboarding import OffboardingViewSet
from archive.api.retention import HoldViewSet, PolicyViewSet, SecondAdminViewSet
from chat.api.caps import CapsViewSet
from chat.api.context import SummaryViewSet
from chat.api.inbox.views import MailChoicesViewSet, NotificationViewSet
from chat.api.memory import MemoryViewSet
from chat.api.messages import MessageViewSet
from chat.api.projects import ProjectViewSet, PromptViewSet
from chat.api.ratings import RatingViewSet
from chat.api.rules import ConstraintViewSet, PersonalRuleViewSet
from chat.api.search import SearchViewSet
from chat.api.tool_calls import ToolCallViewSet
from chat.api.tool_servers import ToolServerViewSet
from chat.api.turns import TurnViewSet
from chat.api.usage import QuotaViewSet, UsageViewSet
from chat.api.webhooks import WebhookViewSet
from profiles.api.audit import AuditViewSet
from profiles.api.oauth import GrantViewSet, ServiceViewSet
from profiles.api.people import InvitationViewSet, MemberViewSet
from profiles.api.signin import ProviderViewSet, SignInViewSet
from profiles.api.tokens import TokenViewSet
from xsession.api.conversations import ConversationViewSet
from xsession.api.docs import DocsView, FrameSchemaView, SchemaView
from xsession.api.groups import GroupViewSet
from xsession.api.me import MeViewSet, TenantViewSet
from xsession.api.policy import TenantPolicyViewSet
from xsession.api.profiles import ProfileViewSet
from xsession.api.sessions import SessionViewSet

router = SimpleRouter()
if settings.XSESSION_CHAT_ENABLED:
    # First, since routes are tried in order and most requests are for these.
    router.register("conversations", ConversationViewSet, "conversation")
router.register("members", MemberViewSet, "member")
router.register("groups", GroupViewSet, "group")
router.register("invitations", InvitationViewSet, "invitation")
router.register("tokens", TokenViewSet, "token")
router.register("audit", AuditViewSet, "audit")
router.register("grants", GrantViewSet, "grant")
router.register("services", ServiceViewSet, "service")
router.register("quotas", QuotaViewSet, "quota")
router.register("profiles", ProfileViewSet, "profile")
router.register("archives", ArchiveViewSet, "archive")
router.register("cases", CaseViewSet, "case")
router.register("holds", HoldViewSet, "hold")
router.register("policies", PolicyViewSet, "policy")
router.register("notifications", NotificationViewSet, "notification")
router.register("webhooks", WebhookViewSet, "webhook")
if settings.XSESSION_CHAT_ENABLED:
    router.register("imports", ImportViewSet, "import")
    router.register("projects", ProjectViewSet, "project")
    router.register("prompts", PromptViewSet, "prompt")
    router.register("search", SearchViewSet, "search")
    router.register("turns", TurnViewSet, "turn")
    router.register("sessions", SessionViewSet, "session")
    router.register("tool-servers", ToolServerViewSet, "tool-server")
    router.register("tool-calls", ToolCallViewSet, "tool-call")
    router.register("messages", MessageViewSet, "message")
    router.register("ratings", RatingViewSet, "rating")
    router.register("summaries", SummaryViewSet, "summary")
    router.register("constraints", ConstraintViewSet, "constraint")
    router.register("personal-rules", PersonalRuleViewSet, "personal-rule")

urlpatterns = [
    path("me/", MeViewSet.as_view({"get": "retrieve", "patch": "partial_update"}), name="me"),
    path("tenant/", TenantViewSet.as_view({"get": "retrieve", "patch": "partial_update"}), name="tenant"),
    path(
        "tenant/policy-preview/",
        TenantPolicyViewSet.as_view({"post": "preview"}),
        name="tenant-policy-preview",
    ),
    path("sign-in/", SignInViewSet.as_view({"get": "retrieve", "patch": "partial_update"}), name="sign-in"),
    path("sign-in/sso/", ProviderViewSet.as_view({"put": "update", "delete": "destroy"}), name="sign-in-sso"),
    path("second-admin/", SecondAdminViewSet.as_view({"get": "retrieve"}), name="second-admin"),
    path("usage/", UsageViewSet.as_view({"get": "retrieve"}), name="usage"),
    path("usage/caps/", CapsViewSet.as_view({"get": "retrieve"}), name="usage-caps"),
    path("usage/export/", UsageViewSet.as_view({"get": "export"}), name="usage-export"),
    path("usage/allowance/", UsageViewSet.as_view({"get": "allowance"}), name="usage-allowance"),
    path(
        "notifications/mail/",
        MailChoicesViewSet.as_view({"get": "retrieve", "patch": "partial_update"}),
        name="notification-mail",
    ),
    path(
        "members/<str:id>/erase/",
        ErasureViewSet.as_view({"get": "retrieve", "post": "create", "delete": "destroy"}),
        name="member-erase",
    ),
    path(
        "members/<str:id>/offboarding/",
        OffboardingViewSet.as_view({"get": "retrieve", "post": "create", "delete": "destroy"}),
        name="member-offboarding",
    ),
    path("export/", ExportViewSet.as_view({"get": "export"}), name="export"),
    path("schema/", SchemaView.as_view(), name="schema"),
    path("docs/", DocsView.as_view(url_name="schema", authentication_classes=[]), name="docs"),
    *router.urls,
]
if settings.XSESSION_CHAT_ENABLED:
    urlpatterns += [
        path("schema/frames/", FrameSchemaView.as_view(), name="frame-schema"),
        path("memory/", MemoryViewSet.as_view({"get": "retrieve", "patch": "partial_update"}), name="memory"),
        path("memory/status/", MemoryViewSet.as_view({"get": "status"}), name="memory-status"),
    ]
