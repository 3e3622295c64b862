"""The data directory, and the settings that come from the environment or from the file leadgen.env in it."""

import hashlib
import os
import re
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from urllib.parse import quote

import environ

HOME = Path(os.environ.get("LEADGEN_HOME") or "~/.local/share/leadgen").expanduser().resolve()
HOME.mkdir(mode=0o700, parents=True, exist_ok=True)

DATABASE_FILE = HOME / "leadgen.sqlite3"
FILES_DIRECTORY = HOME / "files"
KEY_FILE = HOME / "secret-key"
ENV_FILE = HOME / "leadgen.env"
URL_FILE = HOME / "url"  # where `up` last listened
PUBLIC_URL_FILE = HOME / "public-url"  # exists if `up` last ran with --domain

env = environ.Env()
if ENV_FILE.exists():
    env.read_env(ENV_FILE)


def get_redis_socket_path() -> Path:
    """The private Redis's socket. A socket path holds about 100 bytes, so a long HOME gets one under /tmp."""
    path = HOME / "redis/redis.sock"
    if len(bytes(path)) < 100:
        return path
    directory = Path("/tmp") / f"leadgen-{hashlib.sha256(bytes(HOME)).hexdigest()[:16]}"
    directory.mkdir(mode=0o700, exist_ok=True)
    if directory.lstat().st_uid != os.getuid():
        raise PermissionError(f"{directory} belongs to another user. Remove it, or use a shorter LEADGEN_HOME.")
    return directory / path.name


def read_networks(name: str) -> list[IPv4Network | IPv6Network]:
    """Parse the setting `name` as comma-separated IP addresses or networks. "*" stands for every address."""
    texts = env.str(name, "").replace("*", "0.0.0.0/0,::/0").replace(",", " ").split()
    try:
        return [ip_network(text, strict=False) for text in texts]
    except ValueError as error:
        raise SystemExit(f"{name} must list IP addresses or networks, with commas between: {error}.") from None


def read_service_url(name: str) -> str:
    """Return the setting `name`, with the characters escaped that a pasted password may have and a URL may not."""
    url: str = env.str(name, "")
    parts = re.fullmatch(r"(\w+://[^:/@]*:)(.*)(@[^@]*)", url)
    if parts is None or re.match(r"\d*(/\w*)?\?\w+=", parts[2]):  # Then the "@" is in the query.
        return url
    return parts[1] + quote(parts[2], safe="%") + parts[3]
