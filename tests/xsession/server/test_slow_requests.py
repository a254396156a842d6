import asyncio
import threading

from django.test import RequestFactory

from xsession.server import slow_requests

ATTACH = "/api/v1/conversations/1/attachments/"


def threads(token, path=ATTACH):
    return slow_requests.threads_for(RequestFactory().post(path, headers={"Authorization": token}))


async def test_one_clients_uploads_leave_threads_for_another():
    started, go_on = [], threading.Event()

    def upload():
        started.append(None)
        go_on.wait(60)

    many = [asyncio.ensure_future(threads("busy")(upload)) for _ in range(20)]
    try:
        await asyncio.sleep(0)
        assert await asyncio.wait_for(threads("quiet")(lambda: "served"), 30) == "served"
        assert len(started) <= slow_requests.FOR_ONE_CLIENT
    finally:
        go_on.set()
        await asyncio.gather(*many)
    assert len(started) == 20
    assert threads("busy", "/api/v1/conversations/1/turns/") is None
