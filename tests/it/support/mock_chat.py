"""A chat platform on loopback that speaks ntfy's protocol, with a real gateway connected to it.

Usage: mock_chat.py HERMES LOG

It takes one JSON request a line on stdin, and answers each with one line:
  {"run": COMMAND}              runs a shell command, and gives what it printed
  {"start": true}               starts the gateway, and waits until it listens
  {"say": TEXT, "from": USER}   sends a message; ntfy takes its topic for the user and the chat
  {"hear": true}                gives the next message that Hermes has sent
"""

import json
import os
import queue
import subprocess
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HERMES, LOG = sys.argv[1:]
PATIENCE_SECONDS = 180
inbox, outbox, listening = queue.Queue(), queue.Queue(), threading.Event()


class Ntfy(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        listening.set()
        while True:
            try:
                event = inbox.get(timeout=20)
            except queue.Empty:
                event = {"event": "keepalive"}
            self.wfile.write(json.dumps(event).encode() + b"\n")

    def do_POST(self):
        outbox.put(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"id": "sent"}')

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Ntfy)
threading.Thread(target=server.serve_forever, daemon=True).start()
os.environ["NTFY_SERVER_URL"] = f"http://127.0.0.1:{server.server_port}"
gateway = None
try:
    for request in map(json.loads, sys.stdin):
        answer = ""
        if "run" in request:
            answer = subprocess.getoutput(f"{request['run']} </dev/null")
        elif "start" in request:
            with open(LOG, "w") as log:
                # Like a service's, its PATH has none of our programs.
                gateway = subprocess.Popen(
                    [HERMES, "gateway", "run"],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    env={**os.environ, "PATH": "/usr/bin:/bin"},
                )
            if not listening.wait(PATIENCE_SECONDS):
                break
        elif "say" in request:
            message = {"message": request["say"], "topic": request["from"]}
            inbox.put({"event": "message", "id": uuid.uuid4().hex, **message})
        else:
            answer = outbox.get(timeout=PATIENCE_SECONDS)
        print(json.dumps(answer), flush=True)
finally:
    if gateway:
        gateway.kill()
        gateway.wait()
