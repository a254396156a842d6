from allauth.account import views as account
from django.conf import settings
from django.contrib import admin
from django.urls import include, path, re_path

from profiles.identity.sso.providers import any_provider
from profiles.scim.view import scim
from xsession.health import healthz, livez
from xsession.identity.pages import password_change
from xsession.metrics import scrape

urlpatterns = [
    re_path(r"^healthz/?$", healthz, name="healthz"),
    re_path(r"^readyz/?$", healthz, name="readyz"),
    re_path(r"^livez/?$", livez, name="livez"),
    re_path(r"^metrics/?$", scrape, name="metrics"),
    path("api/v1/", include("xsession.api.urls")),
    re_path(r"^scim/v2(?:/(?P<path>.*))?$", scim, name="scim"),
    path("admin/operator/", include("archive.admin.operator.urls")),
    path("admin/", admin.site.urls),
    # Not all of allauth's routes: sign-up is closed, and its password reset knows one account for an address.
    path(
        "accounts/login/",
        account.LoginView.as_view(
            extra_context={"has_sso": any_provider, "has_mail": lambda: settings.XSESSION_MAIL_ENABLED}
        ),
        name="account_login",
    ),
    path("accounts/logout/", account.logout, name="account_logout"),
    path("accounts/inactive/", account.account_inactive, name="account_inactive"),
    path(
        "accounts/password/change/", password_change(account.password_change), name="account_change_password"
    ),
    path("", include("xsession.identity.urls")),
    path("", include("xsession.portal.urls")),
]
if settings.XSESSION_CHAT_ENABLED:
    urlpatterns.append(path("", include("xsession.gateway.urls")))

handler400 = "xsession.api.errors.bad_request"
handler403 = "xsession.portal.views.forbidden"
handler404 = "xsession.api.errors.page_not_found"
handler500 = "xsession.api.errors.server_error"
