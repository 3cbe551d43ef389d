"""A stand-in for an OpenAI-compatible server, on loopback."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Refusal(NamedTuple):
    status: int
    message: str = "no"
    headers: tuple = ()


class Seen(NamedTuple):
    """One request."""

    number: int
    body: dict
    key: str

    @property
    def prompt(self):
        content = self.body["messages"][-1]["content"]
        return content if isinstance(content, str) else content[-1]["text"]

    @property
    def pictures(self):
        content = self.body["messages"][0]["content"]
        return [] if isinstance(content, str) else [e["image_url"]["url"] for e in content[:-1]]


class MockServer(ThreadingHTTPServer):
    """`reply` gives, for a request, a text, a (text, log probabilities of its one token), or a
    Refusal."""

    daemon_threads, request_queue_size = True, 256

    def __init__(self, reply=lambda seen: "yes", seconds=0.0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply, self.seconds = reply, seconds
        self.seen, self.at_once, self.most_at_once = [], 0, 0
        self.lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def spec(self, options=""):
        return f"served:model=m,url={self.url}{',' * bool(options)}{options}"

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["content-length"])))
        with server.lock:
            seen = Seen(len(server.seen) + 1, body, self.headers["authorization"])
            server.seen.append(seen)
            server.at_once += 1
            server.most_at_once = max(server.most_at_once, server.at_once)
        time.sleep(server.seconds)
        reply = server.reply(seen) if self.path == "/v1/chat/completions" else Refusal(404)
        with server.lock:
            server.at_once -= 1
        if isinstance(reply, Refusal):
            self._send(reply.status, {"error": {"message": reply.message}}, reply.headers)
        else:
            self._send(200, _completion(*([reply] if isinstance(reply, str) else reply)))

    def _send(self, status, content, headers=()):
        payload = json.dumps(content).encode()
        with suppress(OSError):  # The client may have given up.
            self.send_response(status)
            own = ("content-type", "application/json"), ("content-length", len(payload))
            for name, value in (*own, *headers):
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(payload)

    def log_message(self, *_):
        pass


def _completion(text, logprobs=None):
    others = [{"token": token, "logprob": value} for token, value in (logprobs or {}).items()]
    tokens = logprobs and {"content": [{"token": text, "logprob": 0, "top_logprobs": others}]}
    message = {"role": "assistant", "content": text}
    return {
        "choices": [{"index": 0, "message": message, "finish_reason": "stop", "logprobs": tokens}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 2},
    }
