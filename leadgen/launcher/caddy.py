"""Caddy for `up --domain`: it terminates TLS, and obtains and renews the certificates."""

import json
import shutil
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings

from landing.operations.domains import get_permission_token
from leadgen.home import HOME
from leadgen.launcher import conda


def find_executable() -> str:
    return shutil.which("caddy") or str(conda.install_package("caddy>=2.10", conda.CACHE_DIRECTORY / "caddy") / "caddy")


def build_command(domain: str, public_url: str, local_url: str) -> list[str]:
    """Write the configuration into the data directory, where the certificates are kept too."""
    directory = HOME / "caddy"
    directory.mkdir(mode=0o700, exist_ok=True)
    config = {
        "admin": {"disabled": True, "config": {"persist": False}},
        # The request logs would hold IP addresses and the leads' links.
        "logging": {"logs": {"default": {"level": "ERROR", "exclude": ["http"], "encoder": {"format": "console"}}}},
        "storage": {"module": "file_system", "root": str(directory)},
        "apps": {"http": _build_http_app(public_url, local_url), "tls": _build_tls_app(domain, local_url)},
    }
    (config_file := directory / "config.json").write_text(json.dumps(config, indent=2))
    environment = [f"XDG_DATA_HOME={directory}", f"XDG_CONFIG_HOME={directory}"]
    return ["/usr/bin/env", *environment, find_executable(), "run", "--config", str(config_file)]


def _build_http_app(public_url: str, local_url: str) -> dict[str, Any]:
    def build_server(port: int, *handlers: dict[str, Any]) -> dict[str, Any]:
        host = settings.HTTPS_BIND_HOST
        return {
            "listen": [f"[{host}]:{port}" if ":" in host else f"{host}:{port}"],
            "routes": [{"handle": handlers}],
            "protocols": ["h1", "h2"],
            "read_header_timeout": "30s",
            "automatic_https": {"disable_redirects": True},
            "trusted_proxies": {"source": "static", "ranges": list(map(str, settings.TRUSTED_PROXIES))},
        }

    port_suffix = f":{port}" if (port := urlsplit(public_url).port) else ""
    location = f"https://{{http.request.host}}{port_suffix}{{http.request.uri}}"
    redirect = {"handler": "static_response", "status_code": 308, "headers": {"Location": [location]}}
    compress = {"handler": "encode", "encodings": {"zstd": {}, "gzip": {}}, "prefer": ["zstd", "gzip"]}
    proxy = {
        "handler": "reverse_proxy",
        "upstreams": [{"dial": urlsplit(local_url).netloc}],
        "load_balancing": {"try_duration": "10s"},  # while the web server restarts
        "transport": {"protocol": "http", "keep_alive": {"idle_timeout": "20s"}},  # granian closes at 30 s.
    }
    return {
        "http_port": settings.HTTP_PORT,
        "https_port": settings.HTTPS_PORT,
        "grace_period": "3s",
        "servers": {
            "http": build_server(settings.HTTP_PORT, redirect),
            "https": build_server(settings.HTTPS_PORT, compress, proxy) | {"tls_connection_policies": [{}]},
        },
    }


def _build_tls_app(domain: str, local_url: str) -> dict[str, Any]:
    """`domain` gets its certificate at startup. A campaign's host name gets one at its first handshake."""
    issuer: dict[str, Any] = {"module": "acme", "ca": settings.ACME_DIRECTORY}
    if settings.ACME_CA_FILE:
        issuer["trusted_roots_pem_files"] = [settings.ACME_CA_FILE]
    permission = {"module": "http", "endpoint": f"{local_url}/.tls-permission/{get_permission_token()}"}
    return {
        "certificates": {"automate": [domain]},
        "disable_ocsp_stapling": True,
        "automation": {
            "on_demand": {"permission": permission},
            "policies": [{"subjects": [domain], "issuers": [issuer]}, {"on_demand": True, "issuers": [issuer]}],
        },
    }
