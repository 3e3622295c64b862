"""A local ACME authority, pebble, with a DNS server that resolves every name to loopback."""

import json
import os
import shutil
import ssl
import subprocess
from contextlib import ExitStack, contextmanager, suppress

import urllib3

from harness.certificates import create_certificate
from harness.stack import find_free_port, wait_until

IS_INSTALLED = bool(shutil.which("pebble") and shutil.which("pebble-challtestsrv"))


@contextmanager
def run_acme_server(directory):
    """Yield the settings with which `up --domain` listens on loopback and uses this authority alone."""
    acme_port, management_port, dns_port, dns_management_port, http_port, https_port = (
        find_free_port() for _ in range(6)
    )
    certificate, key = create_certificate(directory)
    config = {
        "listenAddress": f"127.0.0.1:{acme_port}",
        "managementListenAddress": f"127.0.0.1:{management_port}",
        "certificate": str(certificate),
        "privateKey": str(key),
        "httpPort": http_port,
        "tlsPort": https_port,
    }
    (config_file := directory / "pebble.json").write_text(json.dumps({"pebble": config}))
    dns_command = ["pebble-challtestsrv", f"-dns01=127.0.0.1:{dns_port}", "-defaultIPv6=", "-http01=", "-https01="]
    dns_command += ["-tlsalpn01=", f"-management=127.0.0.1:{dns_management_port}"]
    pool = urllib3.PoolManager(ssl_context=ssl.create_default_context(cafile=certificate), retries=False, timeout=60)

    def fetch_root():
        with suppress(urllib3.exceptions.NewConnectionError):
            return pool.request("GET", f"https://localhost:{management_port}/roots/0").data

    with ExitStack() as cleanup:
        log = cleanup.enter_context((directory / "pebble.log").open("wb"))
        environment = os.environ | {"PEBBLE_VA_NOSLEEP": "1", "PEBBLE_WFE_NONCEREJECT": "0"}
        for command in (dns_command, ["pebble", f"-config={config_file}", f"-dnsserver=127.0.0.1:{dns_port}"]):
            process = cleanup.enter_context(subprocess.Popen(command, env=environment, stdout=log, stderr=log))
            cleanup.callback(process.kill)
        (ca_file := directory / "roots.pem").write_bytes(certificate.read_bytes() + wait_until(fetch_root))
        yield {
            "LEADGEN_ACME_DIRECTORY": f"https://localhost:{acme_port}/dir",
            "LEADGEN_ACME_CA_FILE": str(ca_file),
            "LEADGEN_HTTPS_BIND": "127.0.0.1",
            "LEADGEN_HTTP_PORT": str(http_port),
            "LEADGEN_HTTPS_PORT": str(https_port),
        }
