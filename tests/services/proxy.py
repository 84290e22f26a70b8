"""An HTTP proxy in front of one local server, which notes requests, and can delay or spoil them."""

import contextlib
import enum
import io
import re
import socket
import socketserver
import struct
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

CONTENT_LENGTH = re.compile(rb"^content-length: *(\d+)\r\n", re.IGNORECASE | re.MULTILINE)
CHUNKED = re.compile(rb"^transfer-encoding: *chunked\r\n", re.IGNORECASE | re.MULTILINE)
EXPECT = re.compile(rb"^expect: *100-continue\r\n", re.IGNORECASE | re.MULTILINE)


class Fault(enum.Enum):
    UNAVAILABLE = "answers 503"
    RESET = "resets the connection instead of passing the request on"
    LOST_ANSWER = "passes the request on, and then resets the connection"
    STALL = "never answers"
    STALL_IN_BODY = "sends half of the body, and then nothing"
    SHORT_BODY = "sends half of the body, and closes"
    CUT_BODY = "sends half of the body, with a length that agrees"


@dataclass(frozen=True)
class Request:
    method: str
    target: str


def read_head(stream: io.BufferedIOBase) -> bytes:
    """Without the empty line."""
    lines = []
    while (line := stream.readline()) != b"\r\n":
        if not line:
            raise ConnectionError("it was closed")
        lines.append(line)
    return b"".join(lines)


def read_body(stream: io.BufferedIOBase, head: bytes) -> bytes:
    if not CHUNKED.search(head):
        length = CONTENT_LENGTH.search(head)
        return stream.read(int(length[1])) if length else b""
    chunks = []
    while size := int(stream.readline().split(b";")[0], 16):
        chunks.append(stream.read(size))
        stream.readline()
    read_head(stream)
    return b"".join(chunks)


def with_length(head: bytes, length: int) -> bytes:
    return CONTENT_LENGTH.sub(b"", CHUNKED.sub(b"", head)) + b"Content-Length: %d\r\n\r\n" % length


class Connection(socketserver.StreamRequestHandler):
    server: "Proxy"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with (
            contextlib.suppress(OSError),
            socket.create_connection(("127.0.0.1", self.server.upstream_port)) as upstream,
            upstream.makefile("rb") as answers,
        ):
            upstream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while self.relay(upstream, answers):
                pass

    def relay(self, upstream: socket.socket, answers: io.BufferedIOBase) -> bool:
        """One request. False if the connection is to end."""
        head = read_head(self.rfile)
        if EXPECT.search(head):
            self.connection.sendall(b"HTTP/1.1 100 Continue\r\n\r\n")
        body = read_body(self.rfile, head)
        request = Request(*head.decode(errors="replace").split(" ")[:2])
        self.server.requests.append(request)
        fault = self.server.choose_fault(request)
        time.sleep(self.server.delay_seconds)
        if fault is Fault.UNAVAILABLE:
            self.connection.sendall(with_length(b"HTTP/1.1 503 Service Unavailable\r\n", 0))
            return True
        if fault in (Fault.RESET, Fault.STALL):
            return self.end(fault)

        upstream.sendall((with_length(head, len(body)) if CHUNKED.search(head) else head + b"\r\n") + body)
        while (head := read_head(answers)).startswith(b"HTTP/1.1 100"):
            pass
        if fault is Fault.LOST_ANSWER:
            return self.end(fault)
        if request.method == "HEAD":
            self.connection.sendall(head + b"\r\n")
            return True
        body = read_body(answers, head)
        sent = body[: len(body) // 2] if fault else body
        self.connection.sendall(with_length(head, len(sent if fault is Fault.CUT_BODY else body)))
        self.connection.sendall(sent)
        return fault in (None, Fault.CUT_BODY) or not body or self.end(fault)

    def end(self, fault: Fault | None) -> bool:
        if fault in (Fault.STALL, Fault.STALL_IN_BODY):
            self.rfile.read()  # until the client gives up
        elif fault in (Fault.RESET, Fault.LOST_ANSWER):
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.rfile.close()
            self.connection.close()
        return False


class Proxy(socketserver.ThreadingTCPServer):
    """It serves within a `with` block."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, upstream_port: int, delay_seconds: float = 0) -> None:
        super().__init__(("127.0.0.1", 0), Connection)
        self.port = self.server_address[1]
        self.upstream_port = upstream_port
        self.delay_seconds = delay_seconds
        self.requests: list[Request] = []
        self.choose_fault: Callable[[Request], Fault | None] = lambda _: None

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()
