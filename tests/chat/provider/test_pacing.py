import asyncio
import socket
import ssl
import struct

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server

from chat.core.messages import Message, Request
from chat.provider import ChatCompletions, Endpoint, pacing
from tests.support.model import DONE, event
from tests.support.nginx import make_certificate

WORDS = [f"w{number} " for number in range(30)]


@pytest.mark.parametrize("tls", [False, True])
@pytest.mark.parametrize("ending", ["keep alive", "close", "reset"])
async def test_streams_that_are_read_in_beats_arrive_whole_and_leave_usable_connections(
    tls, ending, tmp_path
):
    streams, serving, trusting = 2 * pacing.STREAMS_A_STEP, None, True
    together = asyncio.Barrier(streams)

    async def answer(request):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        if ending == "close":
            response.force_close()
        await response.prepare(request)
        await together.wait()
        for word in WORDS:
            await response.write(event({"content": word}).encode())
            await asyncio.sleep(0.005)
        await response.write_eof((event(finish="stop") + DONE).encode())
        if ending == "reset":
            raw = request.transport.get_extra_info("socket")
            await asyncio.sleep(0.02)
            raw.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            request.transport.abort()
        return response

    if tls:
        make_certificate(tmp_path)
        serving = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        serving.load_cert_chain(tmp_path / "fullchain.pem", tmp_path / "privkey.pem")
        trusting = ssl.create_default_context(cafile=tmp_path / "fullchain.pem")
    app = web.Application()
    app.router.add_post("/v1/chat/completions", answer)
    server = Server(app, host="127.0.0.1")
    await server.start_server(ssl=serving)
    async with server, aiohttp.ClientSession(connector=aiohttp.TCPConnector(ssl=trusting)) as session:
        adapter, endpoint = (
            ChatCompletions(session, silence_seconds=20),
            Endpoint(str(server.make_url("/v1")), "m", ""),
        )
        for _ in range(1 if ending == "reset" else 2):
            asked = (
                adapter.complete(endpoint, Request((Message("user", "Hi"),)), purpose="turn")
                for _ in range(streams)
            )
            assert {reply.content for reply in await asyncio.gather(*asked)} == {"".join(WORDS)}
