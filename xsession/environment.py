"""Reads environment variables into settings, and names the variable when one is wrong."""

import difflib
import os
import re
from email.utils import formataddr, parseaddr
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

LOOPBACK_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
FLAGS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)
PREFIX = "XSESSION_"

_read = {"XSESSION_DATA_DIR"}


def text(name: str, default: str = "") -> str:
    _read.add(name)
    return os.environ.get(name, "").strip() or default


def refuse_misspelt() -> None:
    """Call it once all are read. A name like no setting passes: Kubernetes and scripts use the prefix too."""
    known = [name.removeprefix(PREFIX) for name in _read if name.startswith(PREFIX)]
    for name in sorted(os.environ.keys() - _read):
        if name.upper().startswith(PREFIX):
            for meant in difflib.get_close_matches(name.upper().removeprefix(PREFIX), known, 1, cutoff=0.85):
                raise ImproperlyConfigured(f"{name} is not a setting. Did you mean {PREFIX}{meant}?")


def flag(name: str, default: bool) -> bool:
    value = text(name, str(default))
    if value.lower() not in FLAGS:
        raise ImproperlyConfigured(f"{name} must be true or false, not {value!r}.")
    return FLAGS[value.lower()]


def number(name: str, default: int, *, least: int = 1) -> int:
    value = text(name, str(default))
    if not value.isdecimal() or int(value) < least:
        raise ImproperlyConfigured(f"{name} must be a whole number from {least} up, not {value!r}.")
    return int(value)


def choice(name: str, default: str, *others: str) -> str:
    value = text(name, default).lower()
    if value not in (default, *others):
        raise ImproperlyConfigured(
            f"{name} must be one of {', '.join(sorted({default, *others}))}, not {value!r}."
        )
    return value


def origins(name: str) -> frozenset[str]:
    """Reads a list of origins into the form in which browsers send them."""
    found = set()
    for given in text(name).lower().replace(",", " ").split():
        if given != "*" and not re.fullmatch(r"[a-z][a-z0-9+.-]*://[^/?#@*]+/?", given):
            raise ImproperlyConfigured(f"{name} takes origins like https://notes.example.com, not {given!r}.")
        default_port = {"http": ":80", "https": ":443"}.get(given.partition(":")[0], "")
        found.add(given.rstrip("/").removesuffix(default_port))
    return frozenset(found)


def bucket(url: str) -> dict[str, Any]:
    """A storage on S3. Its endpoint and credentials come from the usual AWS_ variables."""
    place = urlsplit(url)
    if place.scheme != "s3" or not place.netloc:
        raise ImproperlyConfigured("XSESSION_ARCHIVE_URL must be like s3://bucket or s3://bucket/folder.")
    # Without a size, a file that is read is held in memory whole.
    options = {"bucket_name": place.netloc, "location": place.path.strip("/"), "max_memory_size": 4 << 20}
    return {"BACKEND": "profiles.bucket.BucketStorage", "OPTIONS": options}


def redis_url() -> str:
    if (url := text("REDIS_URL")) and not url.startswith(("redis://", "rediss://")):
        raise ImproperlyConfigured("REDIS_URL must start with redis:// or rediss://.")
    if not url.startswith("rediss://"):
        return url
    # In the address, which all three clients read. Without them, Celery's checks no certificate.
    place = urlsplit(url)
    options = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"} | dict(parse_qsl(place.query))
    return place._replace(query=urlencode(options)).geturl()


def smtp_settings(url: str) -> dict[str, Any]:
    """Django's mail settings. `smtp://` insists on STARTTLS, but on loopback or with `?tls=false`."""
    if not url:
        return {}
    # Not quoted: it may hold a password.
    wrong = ImproperlyConfigured(
        "XSESSION_SMTP_URL must be like smtp://user:password@mail.example.com:587 or smtps://..., and may "
        "end in ?tls=false. In the user and the password, write / ? # as %2F %3F %23."
    )
    try:
        place = urlsplit(url)
        port = place.port or {"smtp": 587, "smtps": 465}.get(place.scheme)
    except ValueError:
        raise wrong from None
    option, _, value = place.query.lower().partition("=")
    if place.scheme not in {"smtp", "smtps"} or not place.hostname or place.path.strip("/") or place.fragment:
        raise wrong
    if place.query and (option != "tls" or value not in FLAGS or place.scheme == "smtps"):
        raise wrong
    starts_tls = FLAGS[value] if value else place.hostname not in {"127.0.0.1", "localhost", "::1"}
    return {
        "EMAIL_HOST": place.hostname,
        "EMAIL_PORT": port,
        "EMAIL_HOST_USER": unquote(place.username or ""),
        "EMAIL_HOST_PASSWORD": unquote(place.password or ""),
        "EMAIL_USE_SSL": place.scheme == "smtps",
        "EMAIL_USE_TLS": place.scheme == "smtp" and starts_tls,
        "EMAIL_TIMEOUT": 20,
    }


def mail_sender(name: str, *, required: bool) -> str:
    given = text(name)
    shown, address = parseaddr(given)
    if (given or required) and not (address.isascii() and re.fullmatch(r"[^@\s]+@[^@\s]+", address)):
        raise ImproperlyConfigured(
            f"{name} must be the address that mail comes from, like chat@example.com, not {given!r}."
        )
    return formataddr((shown or "xsession", address))


def database(default_file: str) -> dict[str, Any]:
    config: dict[str, Any] = {"NAME": default_file}
    url = text("DATABASE_URL")
    if url:
        if urlsplit(url.replace(":memory:", "")).scheme not in {"sqlite", "postgres", "postgresql"}:
            raise ImproperlyConfigured("DATABASE_URL must start with postgres:// or sqlite:///.")
        config = environ.Env.db_url_config(url)
    # Every query runs on a thread of a fixed pool, so each thread keeps its connection.
    config["CONN_MAX_AGE"] = None
    if "postgresql" in config.get("ENGINE", ""):
        return config | {"ENGINE": "xsession.postgresql", "CONN_HEALTH_CHECKS": True}
    options = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # Each of some thirty connections has its own cache, which any other's write empties. So it is small.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON;"
        "PRAGMA cache_size=-512",
    }
    return config | {"ENGINE": "xsession.sqlite", "OPTIONS": options}


def address_settings(public_url: str) -> dict[str, Any]:
    """The settings that follow from the address people use."""
    url = urlsplit(public_url.lower().rstrip("/"))
    if url.scheme not in {"http", "https"} or not url.hostname or url.path or url.query or url.username:
        raise ImproperlyConfigured(
            "XSESSION_PUBLIC_URL must be a scheme and a host with no path, like https://chat.example.com."
        )
    secure = url.scheme == "https"
    origin = f"{url.scheme}://{url.netloc}".removesuffix(":443" if secure else ":80")
    host = f"[{url.hostname}]" if ":" in url.hostname else url.hostname
    return {
        "XSESSION_PUBLIC_URL": origin,
        "ALLOWED_HOSTS": [host, *LOOPBACK_HOSTS],
        "CSRF_TRUSTED_ORIGINS": [origin],
        "SESSION_COOKIE_SECURE": secure,
        "CSRF_COOKIE_SECURE": secure,
        "SECURE_HSTS_SECONDS": 180 * 24 * 3600 * secure,
        "SECURE_PROXY_SSL_HEADER": ("HTTP_X_FORWARDED_PROTO", "https") if secure else None,
    }
