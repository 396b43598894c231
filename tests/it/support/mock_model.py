"""Runs a command beside a scripted model that speaks OpenAI's protocol on loopback.

Usage: mock_model.py REPLIES LOG COMMAND...

REPLIES is a JSON list. In each turn the model gives them in order: a string is its answer, and
[tool, arguments] is a call. LOG gets a line for each request, with the usage that it was told.
The command finds the model at $MOCK_MODEL_URL.
"""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REPLIES, LOG, COMMAND = json.loads(sys.argv[1]), sys.argv[2], sys.argv[3:]


def bring_up_loopback():
    """In a network of its own, the interface starts down."""
    get_flags, set_flags, up = 0x8913, 0x8914, 1
    with socket.socket() as handle:
        flags = struct.unpack(
            "16sH22x", fcntl.ioctl(handle, get_flags, struct.pack("16s24x", b"lo"))
        )[1]
        if not flags & up:
            fcntl.ioctl(handle, set_flags, struct.pack("16sH22x", b"lo", flags | up))


def answer(request):
    roles = [message["role"] for message in request["messages"]]
    step = roles[::-1].index("user") // 2 if "user" in roles else 0
    # Hermes also asks for titles and summaries, and gives no tools with those.
    reply = (
        REPLIES[step]
        if step < len(REPLIES)
        and (request.get("tools") or isinstance(REPLIES[step], str))
        else "Done."
    )
    prompt = (
        len(
            json.dumps(
                [request["messages"], request.get("tools")], ensure_ascii=False
            ).encode()
        )
        // 4
    )
    usage = {
        "prompt_tokens": prompt,
        "completion_tokens": 20,
        "total_tokens": prompt + 20,
        "prompt_tokens_details": {"cached_tokens": prompt // 2 if step else 0},
    }
    if isinstance(reply, str):
        return {"role": "assistant", "content": reply}, "stop", usage
    call = {
        "index": 0,
        "id": f"call_{uuid.uuid4().hex}",
        "type": "function",
        "function": {"name": reply[0], "arguments": json.dumps(reply[1])},
    }
    return (
        {"role": "assistant", "content": None, "tool_calls": [call]},
        "tool_calls",
        usage,
    )


class Model(BaseHTTPRequestHandler):
    def do_GET(self):
        if not self.path.startswith("/v1/models"):
            return self.send_error(404)
        self.reply(
            "application/json",
            json.dumps({"data": [{"id": "mock", "context_length": 200000}]}),
        )

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.path.endswith("/chat/completions"):
            return self.send_error(404)
        message, finish, usage = answer(request)
        with open(LOG, "a", encoding="utf-8") as log:
            log.write(json.dumps({**request, "usage": usage}) + "\n")
        head = {"id": "mock", "created": 0, "model": "mock", "usage": usage}
        if request.get("stream"):
            chunk = {
                **head,
                "object": "chat.completion.chunk",
                "choices": [{"index": 0, "delta": message, "finish_reason": finish}],
            }
            self.reply(
                "text/event-stream", f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"
            )
        else:
            whole = {
                **head,
                "object": "chat.completion",
                "choices": [{"index": 0, "message": message, "finish_reason": finish}],
            }
            self.reply("application/json", json.dumps(whole))

    def reply(self, kind, text):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


if sys.platform == "linux":
    bring_up_loopback()
server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
threading.Thread(target=server.serve_forever, daemon=True).start()
sys.exit(
    subprocess.call(
        COMMAND,
        env={
            **os.environ,
            "MOCK_MODEL_URL": f"http://127.0.0.1:{server.server_port}/v1",
        },
    )
)
