"""A response that is made on the server's loop, after the view has returned."""

from collections.abc import Awaitable, Callable

from django.http import HttpResponse, HttpResponseBase


class AsyncResponse(HttpResponse):
    """Stands in for a response that takes time. The server makes it on its loop, holding no thread."""

    def __init__(self, make: Callable[[], Awaitable[HttpResponseBase]]) -> None:
        super().__init__()
        self._make = make

    async def made(self) -> HttpResponseBase:
        response = await self._make()
        for name, value in self.items():  # what the middleware added
            if name.lower() not in ("content-type", "content-length"):
                response.setdefault(name, value)
        return response
