"""An OpenAI-compatible server on loopback that waits as many seconds as the model's name says."""

import asyncio
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_CHOICE = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "Ok."}}
_USAGE = {"prompt_tokens": 20, "completion_tokens": 2, "total_tokens": 22}
_BODY = json.dumps({"id": "1", "model": "m", "choices": [_CHOICE], "usage": _USAGE}).encode()
_REPLY = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s"


@contextmanager
def serving() -> Iterator[str]:
    """Its URL. It has a process of its own, so that it does not share the client's GIL."""
    with subprocess.Popen([sys.executable, __file__], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


async def _answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(asyncio.IncompleteReadError, ConnectionError):
        while head := await reader.readuntil(b"\r\n\r\n"):
            length = int(re.search(rb"content-length: (\d+)", head.lower())[1])
            model = json.loads(await reader.readexactly(length))["model"]
            if model.startswith("wait-"):
                await asyncio.sleep(float(model.removeprefix("wait-")))
            writer.write(_REPLY % (len(_BODY), _BODY))


async def _serve() -> None:
    server = await asyncio.start_server(_answer, "127.0.0.1", 0, backlog=1024)
    print(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(_serve())
