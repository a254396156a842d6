from django.urls import path

from chat.tools.grants import CALLBACK_PATH
from xsession.portal import account_views, frames, tool_views, views

# src/app.tsx draws the page for each address that is given the shell here.
urlpatterns = [
    path("", views.home, name="home"),
    path("c/<uuid:id>/", views.chat_page, name="conversation-page"),
    path("search/", views.chat_page, name="search-page"),
    path("chats/", views.chat_page, name="chats-page"),
    path("shared/", views.chat_page, name="shared-page"),
    path("projects/<uuid:id>/", views.chat_page, name="project-page"),
    path("approvals/", views.chat_page, name="approvals-page"),
    path("sessions/", views.chat_page, name="sessions-page"),
    path("sessions/<str:id>/", views.chat_page, name="session-page"),
    path("settings/tools/", views.chat_page, name="settings-tools"),
    path("settings/memory/", views.chat_page, name="settings-memory"),
    path("settings/prompts/", views.chat_page, name="settings-prompts"),
    path("settings/rules/", views.chat_page, name="settings-rules"),
    path("settings/data/", views.shell, name="settings-data"),
    path("frames/app/", frames.app_sandbox, name="app-sandbox"),
    path("frames/diagrams/", frames.diagram_sandbox, name="diagram-sandbox"),
    path("archives/", views.shell, name="archives-page"),
    path("archives/<uuid:id>/", views.shell, name="archive-page"),
    path("inbox/", views.shell, name="inbox-page"),
    path("settings/webhooks/", views.shell, name="settings-webhooks"),
    path("settings/models/", views.shell, name="settings-models"),
    path("settings/members/", views.shell, name="settings-members"),
    path("settings/groups/", views.shell, name="settings-groups"),
    path("settings/policy/", views.shell, name="settings-policy"),
    path("settings/usage/", views.shell, name="settings-usage"),
    path("settings/tokens/", views.shell, name="settings-tokens"),
    path("settings/apps/", views.shell, name="settings-apps"),
    path("settings/sign-in/", views.shell, name="settings-sign-in"),
    path(CALLBACK_PATH, tool_views.oauth_callback, name="tool-server-return"),
    path("tenant/switch/", views.switch_tenant, name="switch-tenant"),
    path("setup/<str:token>/", account_views.setup, name="setup"),
    path("invite/<str:token>/", account_views.invitation, name="invitation"),
    path("accounts/password/reset/", account_views.forgotten_password, name="forgotten-password"),
    path("password/<str:token>/", account_views.set_password, name="set-password"),
]
