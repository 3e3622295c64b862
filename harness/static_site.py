"""Another site on loopback, for tests in a browser. Its host name and port both differ from the product's."""

import mimetypes
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.command, self.path, body.decode()))
        path = self.path.partition("?")[0]
        self.send_response(200)
        self.send_header("Content-Type", mimetypes.guess_type(path)[0] or "text/html")
        self.end_headers()
        self.wfile.write(self.server.pages.get(path, "").encode())

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


@contextmanager
def run_static_site():
    """Yield a server with its `origin`, the `pages` that it serves by path, and the `requests` that it got."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.origin, server.pages, server.requests = f"http://localhost:{server.server_port}", {}, []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
