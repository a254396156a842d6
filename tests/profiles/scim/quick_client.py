from scim2_client.engines.httpx2 import SyncSCIMClient


class QuickClient(SyncSCIMClient):
    """After each check the tester deletes all that it ever made. The server need say "gone" only once."""

    def __init__(self, http):
        super().__init__(http)
        self.gone = {}

    def request(self, method, url, **options):
        response = self.gone.get((method, url)) or super().request(method, url, **options)
        if (method, response.status_code) == ("DELETE", 404):
            self.gone[method, url] = response
        return response
