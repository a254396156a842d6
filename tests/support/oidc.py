"""A third-party OpenID Connect server on loopback: oidc-provider-mock."""

import json
import threading
from contextlib import contextmanager

import pytest
import requests


class Provider:
    """`rewrite[path]` may change the JSON of an answer, to play a provider that is broken."""

    def __init__(self):
        import oidc_provider_mock
        from werkzeug.serving import make_server

        app = oidc_provider_mock.app(require_client_registration=True, require_nonce=True)
        app.after_request(self._answered)
        self._server = make_server("127.0.0.1", 0, app, threaded=True)
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"
        self.rewrite, self.paths = {}, []

    def _answered(self, response):
        from flask import request

        self.paths.append(request.path)
        if change := self.rewrite.get(request.path):
            response.set_data(json.dumps(change(response.json)))
        return response

    def register(self, redirect_uri):
        """What an admin copies into xsession."""
        client = requests.post(f"{self.url}/oauth2/clients", json={"redirect_uris": [redirect_uri]}).json()
        return {
            "issuer": self.url,
            "client_id": client["client_id"],
            "client_secret": client["client_secret"],
        }

    def person(self, subject, **claims):
        requests.put(f"{self.url}/users/{subject}", json=claims).raise_for_status()

    def approve(self, authorization_url, subject):
        """Where the browser is sent back to."""
        return requests.post(authorization_url, {"sub": subject}, allow_redirects=False).headers["Location"]


@contextmanager
def running_provider():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        provider = Provider()
        threading.Thread(target=provider._server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield provider
        finally:
            provider._server.shutdown()
