"""A chat server on loopback, whose replies a test chooses."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler

import pytest

from support import serving


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        mock, request = (
            self.server,
            json.loads(self.rfile.read(int(self.headers["Content-Length"]))),
        )
        with mock.lock:
            mock.keys.add(self.headers["Authorization"])
            mock.headers.add(str(self.headers))
            mock.requests.append(request)
            status, body = mock.reply(len(mock.requests), request["messages"][-1]["content"])
            mock.busy += 1
            mock.busiest = max(mock.busy, mock.busiest)
        time.sleep(0.02)
        with mock.lock:
            mock.busy -= 1
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


def says(text, finish="stop"):
    return 200, {"choices": [{"message": {"content": text}, "finish_reason": finish}]}


def correct(number, prompt):
    return says(
        "<think>left or right?</think> Left." if "lcue" in prompt else "The label is **right**"
    )


@pytest.fixture
def mock(study):
    with serving(Handler) as server:
        vars(server).update(
            lock=threading.Lock(),
            requests=[],
            keys=set(),
            headers=set(),
            busy=0,
            busiest=0,
            reply=correct,
        )
        url = f"{server.url}/v1"
        study.config["tasks"]["t"]["periods"] = [2015, 2016]
        study.config["models"] = {
            "api": {"backend": "openai", "base_url": url, "model": "m", "concurrency": 3}
        }
        yield server
