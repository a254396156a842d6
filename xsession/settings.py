"""Django's settings, made from the environment. docs/settings.md describes each variable."""

import importlib
import secrets
import sys
from pathlib import Path
from typing import Any

import django_stubs_ext
from django.conf import global_settings
from django.core.exceptions import ImproperlyConfigured

from profiles.guard import Policy
from xsession import datafolder
from xsession import environment as env

django_stubs_ext.monkeypatch()

if "chardet" not in sys.modules:
    # requests, which DRF imports, would load chardet: 3 MB that only the child that reads a file needs.
    sys.modules["chardet"] = None  # type: ignore[assignment]
    importlib.import_module("requests")
    del sys.modules["chardet"]

MIB = 1024 * 1024
PACKAGE_DIR = Path(__file__).parent

XSESSION_DATA_DIR = datafolder.path()
XSESSION_CHAT_ENABLED = env.flag("XSESSION_CHAT_ENABLED", True)
XSESSION_ENCRYPTION_KEYS = env.text("XSESSION_ENCRYPTION_KEYS")
XSESSION_ENCRYPT_FILES = env.flag("XSESSION_ENCRYPT_FILES", False)
XSESSION_UPGRADE_COPY_DAYS = env.number("XSESSION_UPGRADE_COPY_DAYS", 7, least=0)
XSESSION_TURNS_PER_USER = env.number("XSESSION_TURNS_PER_USER", 8)
XSESSION_REQUESTS_PER_MINUTE = env.number("XSESSION_REQUESTS_PER_MINUTE", 1200, least=0)
XSESSION_CURRENCY = env.text("XSESSION_CURRENCY").upper() or "USD"
XSESSION_MAX_MESSAGE_BYTES = env.number("XSESSION_MAX_MESSAGE_BYTES", 4 * MIB)
XSESSION_MAX_ANSWER_BYTES = env.number("XSESSION_MAX_ANSWER_BYTES", 4 * MIB)
XSESSION_MAX_TOOL_RESULT_BYTES = env.number("XSESSION_MAX_TOOL_RESULT_BYTES", 4 * MIB)
XSESSION_MAX_ATTACHMENT_BYTES = env.number("XSESSION_MAX_ATTACHMENT_BYTES", 25 * MIB)
XSESSION_MAX_STEPS = env.number("XSESSION_MAX_STEPS", 25)
XSESSION_MAX_TOOL_CALLS = env.number("XSESSION_MAX_TOOL_CALLS", 50)
XSESSION_MAX_IMPORT_BYTES = env.number("XSESSION_MAX_IMPORT_BYTES", 2048 * MIB)
XSESSION_MAX_ARCHIVE_BYTES = env.number("XSESSION_MAX_ARCHIVE_BYTES", 4096 * MIB)
XSESSION_SILENCE_SECONDS = env.number("XSESSION_SILENCE_SECONDS", 120)
XSESSION_LEASE_SECONDS = env.number("XSESSION_LEASE_SECONDS", 15, least=3)
XSESSION_DRAIN_SECONDS = env.number("XSESSION_DRAIN_SECONDS", 300, least=0)
XSESSION_GATEWAY_ORIGINS = env.origins("XSESSION_GATEWAY_ORIGINS")
XSESSION_METRICS_TOKEN = env.text("XSESSION_METRICS_TOKEN")
XSESSION_RETENTION_SECONDS = env.number("XSESSION_RETENTION_SECONDS", 60)
XSESSION_EVENT_SECONDS = env.number("XSESSION_EVENT_SECONDS", 900, least=10)
try:
    XSESSION_ENDPOINT_POLICY = Policy.parse(
        env.text("XSESSION_ALLOW_PRIVATE_ENDPOINTS"),
        proxy=env.text("XSESSION_OUTBOUND_PROXY"),
        ca_file=env.text("XSESSION_CA_FILE"),
    )
except ValueError as error:
    raise ImproperlyConfigured(str(error)) from None

# JSON's \u escapes take up to three times the bytes of the text they stand for.
DATA_UPLOAD_MAX_MEMORY_SIZE = 3 * XSESSION_MAX_MESSAGE_BYTES + MIB
FILE_UPLOAD_TEMP_DIR = XSESSION_DATA_DIR
FILE_UPLOAD_HANDLERS = [
    "django.core.files.uploadhandler.MemoryFileUploadHandler",
    "xsession.server.uploads.InPlaceUploadHandler",
    "django.core.files.uploadhandler.TemporaryFileUploadHandler",
]

_address = env.address_settings(
    env.text("XSESSION_PUBLIC_URL") or datafolder.read(datafolder.ADDRESS) or "http://127.0.0.1:8000"
)
globals().update(_address)
XSESSION_PUBLIC_URL: str = _address["XSESSION_PUBLIC_URL"]

# With no SMTP address, no mail is sent.
_smtp = env.smtp_settings(env.text("XSESSION_SMTP_URL"))
globals().update(_smtp)
XSESSION_MAIL_ENABLED = bool(_smtp)
XSESSION_MAIL_DELAY_SECONDS = env.number("XSESSION_MAIL_DELAY_SECONDS", 60, least=0)
DEFAULT_FROM_EMAIL = env.mail_sender("XSESSION_MAIL_FROM", required=XSESSION_MAIL_ENABLED)

# The last choice serves tools that load the settings without a data folder, such as the type checker.
SECRET_KEY = (
    env.text("XSESSION_SECRET_KEY") or datafolder.read(datafolder.SECRET) or secrets.token_urlsafe(48)
)

DATABASES = {"default": env.database(str(XSESSION_DATA_DIR / "xsession.sqlite3"))}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

STORAGES: dict[str, Any] = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    "archives": {
        "BACKEND": "profiles.folder.FolderStorage",
        "OPTIONS": {
            "location": Path(env.text("XSESSION_ARCHIVE_DIR") or XSESSION_DATA_DIR / "archives").expanduser(),
            "file_permissions_mode": 0o600,
            "directory_permissions_mode": 0o700,
        },
    },
}
if XSESSION_ARCHIVE_URL := env.text("XSESSION_ARCHIVE_URL"):
    STORAGES["archives"] = env.bucket(XSESSION_ARCHIVE_URL)

REDIS_URL = env.redis_url()
REDIS_OPTIONS = {"socket_connect_timeout": 2, "socket_timeout": 2}
XSESSION_SCALED_OUT = bool(REDIS_URL)
CACHES: dict[str, Any] = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 50_000},
    }
}
if XSESSION_SCALED_OUT:
    CACHES["default"] = {
        "BACKEND": "xsession.redis_calls.RedisCache",
        "LOCATION": REDIS_URL,
        "OPTIONS": REDIS_OPTIONS,
    }

INSTALLED_APPS = [
    "xsession.admin_site.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.idp.oidc",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "profiles.audit",
    "profiles.tenants",
    "profiles",
    "profiles.identity",
    "profiles.scim",
    "chat",
    "archive",
    "archive.retention",
    "archive.cases",
    "archive.erasure",
    "archive.offboarding",
    "xsession.portal",
    "xsession",
]
MIDDLEWARE = [
    "xsession.middleware.request_log",
    "django.middleware.security.SecurityMiddleware",
    "xsession.middleware.content_security_policy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "xsession.middleware.optional_api_slash",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "profiles.tenants.middleware.enter_tenant",
    "xsession.identity.gate.second_factor_gate",
]
# The proxy that ends TLS redirects to it. Whether a domain's other hosts have TLS is not ours to declare.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W008", "security.W021"]
SILENCED_SYSTEM_CHECKS += ["auth.W004"]  # an address can have several accounts
ROOT_URLCONF = "xsession.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel carries the templates inside the package; a checkout has them beside it.
        "DIRS": [next(filter(Path.is_dir, [PACKAGE_DIR / "templates"]), PACKAGE_DIR.parent / "templates")],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "libraries": {"list_labels": "profiles.admin.list_labels"},
        },
    }
]
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
USE_I18N = False
TIME_ZONE = "UTC"

AUTH_USER_MODEL = "tenants.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
PASSWORD_HASHERS = [*global_settings.PASSWORD_HASHERS, "profiles.identity.oauth.hashers.RandomSecretHasher"]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
SESSION_ENGINE = "profiles.tenants.session_store"
SESSION_COOKIE_NAME = "xsession"
ACCOUNT_ADAPTER = "profiles.tenants.password_checks.AccountAdapter"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_FORMS = {"change_password": "profiles.tenants.password_checks.ChangePasswordForm"}
# allauth would count in the cache. profiles.tenants.attempts counts in the database.
ACCOUNT_RATE_LIMITS = False
XSESSION_TRUSTED_PROXIES = env.number("XSESSION_TRUSTED_PROXIES", 0, least=0)
IDP_OIDC_ADAPTER = "profiles.identity.oauth.adapter.Adapter"
IDP_OIDC_ACCESS_TOKEN_EXPIRES_IN = 3600
IDP_OIDC_REFRESH_TOKEN_EXPIRES_IN = 90 * 24 * 3600

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["profiles.api.authentication.ActorAuthentication"],
    "DEFAULT_PARSER_CLASSES": ["xsession.api.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "xsession.api.paging.NewestFirst",
    "DEFAULT_SCHEMA_CLASS": "xsession.api.schema.AutoSchema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "xsession.api.errors.handle_exception",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "xsession API",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
    "ENUM_NAME_OVERRIDES": {
        "AttachmentKindEnum": "chat.models.Attachment.Kind",
        "RoleEnum": "profiles.tenants.scopes.Role",
        "GrantableRoleEnum": "profiles.api.signin.ROLES",
        "MessageRoleEnum": "chat.models.Message.Role",
        "SummaryStatusEnum": "chat.models.Summary.Status",
        "AccessEnum": "chat.models.Share.Access",
        "ArchiveStatusEnum": "archive.models.Archive.Status",
        "CaseStatusEnum": "archive.cases.models.Case.Status",
        "OmissionKindEnum": "archive.models.Omission.Kind",
        "ImportStatusEnum": "archive.models.Import.Status",
        "ToolCallStatusEnum": "chat.models.ToolRun.Status",
        "GroupSourceEnum": "profiles.tenants.models.Group.Source",
        "ProtocolEnum": "profiles.models.Profile.Protocol",
        "ProfileKindEnum": "profiles.models.Profile.Kind",
        "DeliveryStatusEnum": "chat.models.Delivery.Status",
        "NotificationKindEnum": "chat.models.Notification.Kind",
        "WebhookEventEnum": "chat.models.Webhook.Event",
        "TurnStatusEnum": "chat.models.Turn.Status",
        "ConversationStatusEnum": "chat.models.Conversation.Status",
    },
}

_log_level = env.choice("XSESSION_LOG_LEVEL", "warning", "info", "error").upper()
_log_format = env.choice("XSESSION_LOG_FORMAT", "text" if sys.stderr.isatty() else "json", "json", "text")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "ours": {
            "()": "xsession.logs.Formatter",
            "as_json": _log_format == "json",
            "context": "ext://chat.log_context.ids",
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "ours"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        # Only ours say more: the libraries' lines of that level hold addresses and arguments.
        **{name: {"level": _log_level} for name in ("xsession", "archive", "chat", "profiles")},
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        # These log what a peer sends. Their failures reach the user as results and notices.
        **{name: {"level": "CRITICAL"} for name in ("client", "mcp.client", "mcp.shared", "mcp.server")},
    },
}

env.refuse_misspelt()
