"""A mail server and a webhook receiver, on loopback."""

import email
import email.policy
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller

from harness.stack import find_free_port


class Inbox:
    def __init__(self):
        self.port = find_free_port()
        self.mails = []  # each a pair: the envelope's recipients, and the message
        self.reply = "250 OK"
        self.replies = {}  # by recipient, in place of `reply`
        self.data_reply = "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        reply = self.replies.get(address, self.reply)
        if reply.startswith("250"):
            envelope.rcpt_tos.append(address)
        return reply

    async def handle_DATA(self, server, session, envelope):
        self.mails.append((envelope.rcpt_tos, email.message_from_bytes(envelope.content, policy=email.policy.default)))
        return self.data_reply


@contextmanager
def run_mail_server(**options):
    inbox = Inbox()
    controller = Controller(inbox, hostname="127.0.0.1", port=inbox.port, ready_timeout=60, **options)
    controller.start()
    try:
        yield inbox
    finally:
        controller.stop()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.posts.append((dict(self.headers), body))
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        for name, value in self.server.response_headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(self.server.response_body)

    def log_message(self, *arguments):
        pass


@contextmanager
def run_webhook_receiver():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.posts, server.status = [], 204
        server.response_headers, server.response_body = {}, b""
        server.url = f"http://127.0.0.1:{server.server_port}/hook"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
