"""The clrun processes that run this interpreter's calls. src/cli/python/calls.hpp describes what they say."""

from __future__ import annotations

import atexit
import contextlib
import json
import os
import selectors
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from typing import BinaryIO

from ._arrays import Array, take_back
from ._callable import CallableReference
from ._program import PROGRAM, environment
from ._reference_server import Json

# A process stores its built programs as it ends, which it limits to 1.5 s.
SECONDS_TO_END = 3


def send(channel: socket.socket, message: Json, file: BinaryIO | None = None) -> None:
    text = json.dumps(message, ensure_ascii=False).encode(errors="replace")
    length = len(text).to_bytes(8, sys.byteorder)
    rights = [(socket.SOL_SOCKET, socket.SCM_RIGHTS, file.fileno().to_bytes(4, sys.byteorder))] if file else []
    whole = length + text
    sent = channel.sendmsg([whole], rights, socket.MSG_NOSIGNAL)
    if sent < len(whole):
        channel.sendall(whole[sent:], socket.MSG_NOSIGNAL)


def receive(channel: socket.socket) -> tuple[Json, int]:
    """A message, and the descriptor that has come with it or -1."""
    length, rights, _, _ = channel.recvmsg(8, socket.CMSG_SPACE(4), socket.MSG_CMSG_CLOEXEC)
    text, left = b"", int.from_bytes(length, sys.byteorder)
    while left and (piece := channel.recv(left, socket.MSG_WAITALL)):
        text, left = text + piece, left - len(piece)
    if left or not text:
        raise ConnectionResetError
    return json.loads(text), int.from_bytes(rights[0][2], sys.byteorder) if rights else -1


def surroundings() -> object:
    """What a process takes from this one as it starts."""
    # To go through os.environ itself would take a hundred times as long.
    return os.getcwd(), getattr(os.environ, "_data", os.environ) | {b"PYTEST_CURRENT_TEST": b""}


class Server:
    def __init__(self) -> None:
        self.surroundings = surroundings()
        self.channel, far = socket.socketpair()
        self.channel.settimeout(None)
        with far:
            # In a session of its own, Ctrl-C reaches only Python. It ends when the channel closes, however Python ends.
            self.process = subprocess.Popen([PROGRAM, "--serve-python"], stdin=far.fileno(), stdout=subprocess.DEVNULL,
                                            env=environment(), start_new_session=True)

    def call(self, call: Json, files: Mapping[str, BinaryIO],
             reference: CallableReference | None) -> tuple[Json, dict[str, Array | None]]:
        """The last message and the buffers. Meanwhile, workers may ask for the reference."""
        buffers: dict[str, Array | None] = {}
        send(self.channel, call | {"files": list(files)})
        for file in files.values():
            send(self.channel, None, file)
        with selectors.PollSelector() as channels, contextlib.ExitStack() as to_close:
            channels.register(self.channel, selectors.EVENT_READ, self.channel)
            while True:
                channel = channels.select()[0][0].data
                if reference and channel is not self.channel:
                    try:
                        send(channel, reference.answer(receive(channel)[0]))
                    except ConnectionError:
                        channels.unregister(channel)
                        channel.close()
                    continue
                message, descriptor = receive(channel)
                if "serve" in message:
                    to_worker = to_close.enter_context(socket.socket(fileno=descriptor))
                    to_worker.settimeout(None)
                    channels.register(to_worker, selectors.EVENT_READ, to_worker)
                elif "buffer" in message:
                    with open(descriptor, "rb") as file:
                        buffers[message["buffer"]] = take_back(file)
                else:
                    break
        return message, buffers

    def end(self) -> None:
        with contextlib.suppress(OSError), self.channel:
            self.channel.shutdown(socket.SHUT_WR)
            # It closes its side as it ends, and waiting for that is quicker than polling.
            self.channel.settimeout(SECONDS_TO_END)
            while self.channel.recv(1 << 16):
                continue
        try:
            self.process.wait(0.5)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()


class Servers:
    """Each thread in a call has a process to itself. One that calls alone always gets the same."""

    def __init__(self) -> None:
        self.start_afresh()

    def start_afresh(self) -> None:
        self.all: set[Server] = set()
        self.idle: list[Server] = []
        # Each process has a context on the device, and more of them than this would gain nothing.
        self.turns = threading.Semaphore(4)
        self.thread = threading.local()

    @contextlib.contextmanager
    def turn(self) -> Iterator[None]:
        """A reference that itself calls clrun does so in the turn of its own call."""
        if getattr(self.thread, "is_in_call", False):
            yield
            return
        with self.turns:
            try:
                self.thread.is_in_call = True
                yield
            finally:
                self.thread.is_in_call = False

    def take(self) -> Server:
        while True:
            try:
                server = self.idle.pop()
            except IndexError:
                self.all.add(server := Server())
                return server
            if server.process.poll() is None and server.surroundings == surroundings():
                return server
            self.end(server)

    def end(self, server: Server) -> None:
        self.all.discard(server)
        server.end()

    def call(self, call: Json, files: Mapping[str, BinaryIO],
             reference: CallableReference | None) -> tuple[Json, dict[str, Array | None]]:
        with self.turn():
            server = self.take()
            try:
                reply = server.call(call, files, reference)
            except ConnectionError:
                self.end(server)
                text = f"clrun ended with the status {server.process.returncode} during the call"
                return {"status": "error", "text": text, "report": '{"results": []}'}, {}
            except BaseException:
                self.end(server)
                raise
            self.idle.append(server)
            return reply


servers = Servers()


@atexit.register
def end_all() -> None:
    for server in list(servers.all):
        servers.end(server)


def leave_to_parent() -> None:
    for server in servers.all:
        server.channel.close()
        server.process.returncode = 0
    servers.start_afresh()


os.register_at_fork(after_in_child=leave_to_parent)
