"""A real `odl serve` on a free loopback port, and clients for it."""

import asyncio
import json
import re
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from types import SimpleNamespace

SMALL = {"doc_type": "magazine", "elements": ["title", "image", "text", "text", "caption"]}
# Five squares, of which four fit. No quick proof says so, so the search uses its whole budget.
HOPELESS = {"doc_type": "report", "page": [100, 100], "elements": [{"width": 34, "height": 34}] * 5}


class Service:
    def __init__(self, process, port):
        self.process, self.port, self.url = process, port, f"http://127.0.0.1:{port}/"

    def connect(self):
        return HTTPConnection("127.0.0.1", self.port, timeout=120)

    def call(self, path, body=None):
        connection = self.connect()
        data = json.dumps(body) if isinstance(body, dict) else body
        connection.request("GET" if body is None else "POST", path, data)
        return answer_on(connection)

    def post(self, body, query=""):
        return self.call(f"/v1/layouts{query}", body)

    def metric(self, name):
        found = re.search(rf"^{re.escape(name)} (\S+)", self.call("/metrics").body.decode(), re.MULTILINE)
        return float(found[1]) if found else 0.0


def answer_on(connection):
    response = connection.getresponse()
    body = response.read()
    connection.close()
    data = json.loads(body) if response.headers["Content-Type"] == "application/json" else None
    return SimpleNamespace(status=response.status, headers=response.headers, body=body, data=data)


@contextmanager
def serving(*words):
    command = [sys.executable, "-m", "odl_sdk", "serve", "--port", "0", *map(str, words)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = process.stderr.readline()
            address = re.fullmatch(r"serving on http://127\.0\.0\.1:(\d+)/\n", line)
            assert address, line
            yield Service(process, int(address[1]))
        finally:
            process.kill()


def crowd(port, bodies, clients):
    """Each body's status and answer, from clients that keep their connections and cost little."""
    answers, turns = [None] * len(bodies), enumerate(bodies)

    async def client():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for index, body in turns:
            writer.write(
                b"POST /v1/layouts HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
            )
            head = await reader.readuntil(b"\r\n\r\n")
            length = int(re.search(rb"content-length: (\d+)", head)[1])
            answers[index] = int(head[9:12]), await reader.readexactly(length)
        writer.close()

    async def everyone():
        await asyncio.gather(*(client() for _ in range(clients)))

    asyncio.run(everyone())
    return answers


def mixed_bodies(request, count):
    """Each has its own seed, and every tenth is malformed in a way that names it."""
    return [
        json.dumps(request | ({f"key{n}": 1} if n % 10 == 9 else {"seed": n})).encode() for n in range(count)
    ]
