"""A mail server or a dead-man monitor on loopback: `server.py KIND FOLDER`.

It prints its port, writes its CA to FOLDER/ca.pem, adds a line of JSON to FOLDER/received for each
message or request, and ends when stdin closes.
"""

import asyncio
import base64
import contextlib
import email
import email.policy
import fcntl
import json
import socket
import ssl
import struct
import sys
from pathlib import Path

import trustme
from aiosmtpd.smtp import SMTP, AuthResult

KIND, FOLDER = sys.argv[1], Path(sys.argv[2])
LOGIN = (b"bot@example.com", b"correct horse")


def record(**fields):
    with (FOLDER / "received").open("a") as log:
        print(json.dumps(fields), file=log)


class Mailbox:
    async def handle_DATA(self, server, session, envelope):
        if (FOLDER / "refuse").exists():
            return "554 5.7.1 Not today"
        message = email.message_from_bytes(
            envelope.content, policy=email.policy.default
        )
        record(
            to=envelope.rcpt_tos,
            headers={name: str(value) for name, value in message.items()},
            parts={
                part.get_content_type(): part.get_content()
                for part in message.walk()
                if not part.is_multipart()
            },
            encrypted=server.transport.get_extra_info("ssl_object") is not None,
            logged_in=bool(session.authenticated),
        )
        return "250 OK"


def authenticate(server, session, envelope, mechanism, given):
    if (given.login, given.password) == LOGIN:
        return AuthResult(success=True)
    # As careless as a server can be.
    sent = base64.b64encode(b"\0%s\0%s" % (given.login, given.password))
    return AuthResult(
        success=False,
        handled=False,
        message=f"535 Wrong: {given.password.decode()} {sent.decode()}",
    )


async def mute(reader, writer):
    await reader.read()


async def trickle(reader, writer):
    with contextlib.suppress(ConnectionError):
        while True:
            writer.write(b"220-Please hold\r\n")
            await writer.drain()
            await asyncio.sleep(1)


ENDLESS = {
    "endless-line": (b"220 ", b"a"),
    "endless-reply": (b"", b"220-Please hold\r\n"),
    "endless-answer": (b"220 Hello\r\n250 ", b"a"),
    "endless-header": (b"HTTP/1.1 200 OK\r\nServer: ", b"a"),
}


async def endless(reader, writer):
    start, more = ENDLESS[KIND]
    with contextlib.suppress(ConnectionError):
        if KIND == "endless-header":
            await reader.readuntil(b"\r\n\r\n")
        writer.write(start)
        # Far more than any limit, but not enough to harm the machine if there is none.
        for _ in range(1000):
            writer.write(more * 4096)
            await writer.drain()
        await reader.read()


async def monitor(reader, writer):
    request = await reader.readuntil(b"\r\n\r\n")
    record(path=request.split()[1].decode())
    status = b"500 Down" if (FOLDER / "refuse").exists() else b"200 OK"
    writer.write(b"HTTP/1.1 %s\r\nContent-Length: 0\r\n\r\n" % status)
    writer.close()


def raise_loopback():
    """A new network namespace starts with it down."""
    siocsifflags, up_loopback_running = 0x8914, 0x49
    with socket.socket() as handle:
        fcntl.ioctl(
            handle, siocsifflags, struct.pack("16sH22x", b"lo", up_loopback_running)
        )


async def main():
    if "--own-network" in sys.argv:
        raise_loopback()
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(FOLDER / "ca.pem")

    def smtp():
        starttls = tls if KIND == "starttls" else None
        return SMTP(
            Mailbox(),
            hostname="test",
            tls_context=starttls,
            authenticator=authenticate,
            auth_require_tls=False,
            auth_exclude_mechanism=["PLAIN"] if KIND == "login" else [],
        )

    loop = asyncio.get_running_loop()
    wrapped = tls if KIND in ("tls", "https") else None
    handlers = {"mute": mute, "trickle": trickle, "http": monitor, "https": monitor}
    handler = endless if KIND in ENDLESS else handlers.get(KIND)
    if KIND == "closed":
        # The port is held, so that nothing else answers on it.
        server = await loop.create_server(smtp, "127.0.0.1", 0, start_serving=False)
    elif handler:
        server = await asyncio.start_server(handler, "127.0.0.1", 0, ssl=wrapped)
    else:
        server = await loop.create_server(smtp, "127.0.0.1", 0, ssl=wrapped)
    print(server.sockets[0].getsockname()[1], flush=True)
    await loop.run_in_executor(None, sys.stdin.read)


asyncio.run(main())
