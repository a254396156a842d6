from django.urls import re_path

from xsession.gateway import mcp_view, views

urlpatterns = [
    re_path(r"^v1/models/?$", views.models, name="openai-models"),
    re_path(r"^v1/models/(?P<name>.+?)/?$", views.model, name="openai-model"),
    re_path(r"^v1/chat/completions/?$", views.completions, name="openai-completions"),
    re_path(r"^mcp/?$", mcp_view.mcp, name="mcp"),
]
