"""A visitor of a running site, over HTTP."""

import re
from html import unescape
from urllib.parse import urlencode

import urllib3

_pool = urllib3.PoolManager(retries=False, timeout=60, maxsize=16)

DEMO_ANSWERS = {"text": "Test", "tel": "+1 202 555 0100", "checkbox": "on"}


class WebVisitor:
    def __init__(self, url, campaign="whitepaper"):
        self.url, self.path = url, f"/{campaign}/"
        self.headers = {"User-Agent": DESKTOP, "Content-Type": "application/x-www-form-urlencoded"}

    def request(self, method, path, body=None):
        return _pool.request(method, self.url + path, body, headers=self.headers)

    def open(self):
        page = self.request("GET", self.path)
        assert page.status == 200
        self.headers["Cookie"] = page.headers["Set-Cookie"].partition(";")[0]
        self.html = page.data.decode()
        self.variant = re.search(r'<body data-variant="([^"]+)"', self.html)[1]
        return self

    def post(self, email):
        inputs = re.findall(r'<input type="(\w+)" name="(\w+)"[^>]* required', self.html)
        answers = {name: DEMO_ANSWERS[kind] for kind, name in inputs if name != "email"}
        answers |= dict(re.findall(r'<select name="(\w+)".*?<option value="([^"]+)"', self.html, re.DOTALL))
        return self.request("POST", self.path, urlencode(answers | parse_hidden_fields(self.html) | {"email": email}))

    def submit(self, email):
        """Submit the form, and return the download URL."""
        response = self.post(email)
        assert response.status == 303
        thanks = self.request("GET", response.headers["Location"]).data.decode()
        return re.search(r'data-download href="([^"]+)"', thanks)[1]


DESKTOP = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0 Safari/537.36"


def parse_hidden_fields(html):
    return {name: unescape(value) for name, value in re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', html)}
