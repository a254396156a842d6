from django.urls import re_path

from xsession.gateway import mcp_view, views

urlpatterns = [
    re_path(r"^v1/models/?$", views.models, name="openai-models"),
    re_path(r"^v1/models/(?P<name>.+?)/?$", views.model, name="openai-model"),
    re_path(r"^v1/chat/completions/?$", views.chat_completions, name="openai-completions"),
    re_path(r"^v1/responses/?$", views.responses, name="openai-responses"),
    re_path(r"^v1/embeddings/?$", views.embed, name="openai-embeddings"),
    re_path(r"^v1/messages/?$", views.messages, name="anthropic-messages"),
    re_path(r"^v1/messages/count_tokens/?$", views.count_tokens, name="anthropic-count-tokens"),
    re_path(r"^mcp/?$", mcp_view.mcp, name="mcp"),
]
