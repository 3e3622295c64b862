import errno
import fcntl
import os
import re
import socket
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management.base import CommandError, CommandParser
from django.db import connection

from landing.campaigns.models import Campaign
from landing.campaigns.validation import normalize_host_name
from landing.core.commands import Command as Base
from landing.operations.bootstrap import prepare_database
from leadgen.home import HOME, PUBLIC_URL_FILE, URL_FILE, env
from leadgen.launcher import orphans, redis_server, roles
from leadgen.launcher.supervisor import exec_supervisor
lazy from leadgen.launcher import caddy


class Command(Base):
    help = "Run everything in the foreground: the web server, the Celery workers, the RQ worker and Redis."

    def add_arguments(self, parser: CommandParser) -> None:
        roles.add_web_arguments(parser)
        parser.add_argument(
            "--domain",
            default=env.str("LEADGEN_DOMAIN", ""),
            metavar="HOST",
            help="serve https://HOST on ports 80 and 443, with automatic certificates",
        )

    def handle(self, host: str, port: int, web_workers: int, domain: str, **options: Any) -> None:
        domain = domain and _parse_domain(domain)
        lock = _lock_data_directory()
        orphans.kill_previous_run()
        _check_port_is_free(host, port, "Try --port.")
        local_host = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host) or (f"[{host}]" if ":" in host else host)
        local_url = f"http://{local_host}:{port}"
        if local_url != settings.LOCAL_URL or not URL_FILE.exists():
            URL_FILE.write_text(local_url)

        commands_by_role = {"redis": redis_server.build_command()} if settings.PRIVATE_REDIS else {}
        if domain:
            url = _get_public_url(domain)
            for public_port in (settings.HTTP_PORT, settings.HTTPS_PORT):
                _check_port_is_free(settings.HTTPS_BIND_HOST, public_port, _PUBLIC_PORT_ADVICE)
            commands_by_role["https"] = caddy.build_command(domain, url, local_url)
            PUBLIC_URL_FILE.write_text(url)
        else:
            url = env.str("LEADGEN_URL", local_url).rstrip("/")
            PUBLIC_URL_FILE.unlink(missing_ok=True)
        sign_in = prepare_database()
        if domain and (campaign := Campaign.objects.filter(host=domain).first()):
            self.stderr.write(f"The campaign {campaign.slug} has {domain} as its own host name. Give it another.")
        connection.close()

        self.stdout.write(f"leadgen is starting. Ctrl-C stops it. Its data is in {HOME}")
        self.stdout.write(f"  Landing page  {url}/whitepaper/")
        self.stdout.write(f"  Admin         {url}/admin/")
        if domain:
            self.stdout.write(f"  Certificates  {local_url}/admin/domains/")
        if sign_in:
            self.stdout.write(sign_in)
        exec_supervisor(commands_by_role, (host, port, web_workers), lock)


_PUBLIC_PORT_ADVICE = "Stop the other web server, or keep it as your proxy and set LEADGEN_URL instead of --domain."


def _parse_domain(text: str) -> str:
    try:
        domain = normalize_host_name(re.sub(r"(?i)^https?://|/$", "", text.strip()))
    except ValidationError as error:
        raise CommandError(f"--domain: {error.message}") from None
    if "." not in domain or domain.rpartition(".")[2].isdecimal():
        raise CommandError(f"--domain needs a public host name such as pages.example.com, not {text!r}.")
    return domain


def _get_public_url(domain: str) -> str:
    """LEADGEN_URL may give another port, for a router that forwards ports."""
    url: str = env.str("LEADGEN_URL", "").rstrip("/")
    if url and (urlsplit(url).scheme, urlsplit(url).hostname) != ("https", domain):
        raise CommandError(f"LEADGEN_URL is {url}, which contradicts --domain {domain}. Remove one of them.")
    return url or f"https://{domain}:{settings.HTTPS_PORT}".removesuffix(":443")


def _lock_data_directory() -> int:
    """Return the file descriptor of the lock. It passes to the supervisor, and is released however that ends."""
    lock = os.open(HOME / "up.lock", os.O_CREAT | os.O_RDWR, 0o600)
    os.set_inheritable(lock, True)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise CommandError(f"leadgen is running on {HOME} already. For a second one, set LEADGEN_HOME.") from None
    return lock


def _check_port_is_free(host: str, port: int, advice: str) -> None:
    """granian and Caddy set SO_REUSEPORT, so they would share a port that another instance listens on."""
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        if error.errno == errno.EACCES:
            advice = "To allow it, run: sudo sysctl net.ipv4.ip_unprivileged_port_start=80"
        raise CommandError(f"Cannot listen on {host}:{port} ({os.strerror(error.errno or 0)}). {advice}") from None
