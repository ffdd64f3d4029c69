"""What the scripted model servers share."""

import json
import select
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ScriptedServer(ThreadingHTTPServer):
    def __init__(self, handler, port=0, host="127.0.0.1"):
        super().__init__((host, port), handler)
        self.replies = deque()
        self.requests = []
        self.hung_up = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        self.hung_up.set()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self._record()
        self.get()

    def do_POST(self):
        self.post(self._record())

    def _record(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        self.server.requests.append((self.path, self.headers, body))
        return body

    def hang(self):
        if select.select([self.connection], [], [], 60)[0]:
            self.server.hung_up.set()
