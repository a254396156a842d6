from django.urls import path

from chat.tools.grants import CALLBACK_PATH
from xsession.portal import account_views, tool_views, views

# src/app.tsx draws the page for each address that is given the shell here.
urlpatterns = [
    path("", views.home, name="home"),
    path("c/<uuid:id>/", views.chat_page, name="conversation-page"),
    path("search/", views.chat_page, name="search-page"),
    path("archives/", views.shell, name="archives-page"),
    path("archives/<uuid:id>/", views.shell, name="archive-page"),
    path("settings/models/", views.shell, name="settings-models"),
    path("settings/members/", views.shell, name="settings-members"),
    path("settings/usage/", views.shell, name="settings-usage"),
    path("settings/tokens/", views.shell, name="settings-tokens"),
    path("settings/apps/", views.shell, name="settings-apps"),
    path("settings/sign-in/", views.shell, name="settings-sign-in"),
    path(CALLBACK_PATH, tool_views.oauth_callback, name="tool-server-return"),
    path("tenant/switch/", views.switch_tenant, name="switch-tenant"),
    path("setup/<str:token>/", account_views.setup, name="setup"),
    path("invite/<str:token>/", account_views.invitation, name="invitation"),
    path("password/<str:token>/", account_views.set_password, name="set-password"),
]
