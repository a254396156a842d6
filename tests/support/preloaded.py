"""What `forked.py` imports once: modules that read no setting, open nothing and start no thread."""

import importlib

MODULES = """
    aiohttp attr autobahn.wamp.protocol autobahn.wamp.websocket celery.app.base celery.beat
    celery.worker.worker cffi.cparser cryptography.fernet cryptography.x509 filelock jinja2 jwt
    kombu.transport.memory kombu.transport.redis oauthlib.openid PIL.Image prometheus_client.core psycopg
    pygments.formatters.html pygments.lexers redis.asyncio requests twisted.application.service
    twisted.internet.asyncioreactor twisted.internet.endpoints twisted.web.http yaml zstandard
    django.contrib.admin django.contrib.postgres.fields django.core.management
    django.db.backends.sqlite3.base django.db.backends.postgresql.base django.db.migrations.executor
    django.db.models django.forms django.template.defaulttags django.test django.views.generic
    django_stubs_ext rest_framework.compat chat.core.compaction chat.core.constraints chat.core.request
    chat.index.terms chat.provider profiles.guard
"""

for name in MODULES.split():
    importlib.import_module(name)
