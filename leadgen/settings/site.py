"""The URL of the site, and how far requests are trusted."""

from urllib.parse import urlsplit

from leadgen.home import PUBLIC_URL_FILE, URL_FILE, env, read_networks
from leadgen.secret import load_secret_key

DEBUG = False
WEB_THREADS = 4  # in each web process, for every view but the cached landing pages
SECRET_KEY: str = load_secret_key()
TIME_ZONE: str = env.str("LEADGEN_TIME_ZONE", "UTC")

LOCAL_URL = URL_FILE.read_text() if URL_FILE.exists() else "http://127.0.0.1:8000"
MANAGED_HTTPS = PUBLIC_URL_FILE.exists()  # `up --domain` runs Caddy in front.
# Links in mails and preview tags are made from this, never from a request's Host header.
SITE_URL: str = env.str("LEADGEN_URL", PUBLIC_URL_FILE.read_text() if MANAGED_HTTPS else LOCAL_URL).rstrip("/")
# Where this machine's commands and jobs reach the site: at `up` if it runs here, or else as visitors do.
DIRECT_URL = LOCAL_URL if URL_FILE.exists() else SITE_URL
HTTPS = SITE_URL.startswith("https://")

# These guard the admin and the API. A campaign's own host name serves that campaign alone.
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", urlsplit(SITE_URL).hostname]
CSRF_TRUSTED_ORIGINS = [SITE_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = HTTPS
# Caddy redirects by itself, and the admin must stay reachable on loopback while there is no certificate.
SECURE_SSL_REDIRECT = HTTPS and not MANAGED_HTTPS
SECURE_REDIRECT_EXEMPT = [r"^(?!admin)"]  # Health checks and simulations come straight to the port.
SECURE_HSTS_SECONDS = 365 * 86_400 if HTTPS else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = env.bool("LEADGEN_HSTS_SUBDOMAINS", False)
METRICS_TOKEN: str = env.str("LEADGEN_METRICS_TOKEN", "")

# Proxies whose X-Forwarded-For is believed, besides those on loopback.
TRUSTED_PROXIES = read_networks("LEADGEN_TRUSTED_PROXIES")
# Any client can send this header, but a false one only misleads the site about that client's own connection.
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")

# Sent with every response that does not set its own. Pages and the API never reach Django's SecurityMiddleware.
SECURITY_HEADERS = {"X-Content-Type-Options": "nosniff", "Cross-Origin-Opener-Policy": "same-origin"}
if HTTPS:
    _scope = "; includeSubDomains; preload" if SECURE_HSTS_PRELOAD else ""
    SECURITY_HEADERS["Strict-Transport-Security"] = f"max-age={SECURE_HSTS_SECONDS}{_scope}"

# For `up --domain`.
HTTP_PORT: int = env.int("LEADGEN_HTTP_PORT", 80)
HTTPS_PORT: int = env.int("LEADGEN_HTTPS_PORT", 443)
HTTPS_BIND_HOST: str = env.str("LEADGEN_HTTPS_BIND", "")  # With none, every interface.
ACME_DIRECTORY: str = env.str("LEADGEN_ACME_DIRECTORY", "https://acme-v02.api.letsencrypt.org/directory")
ACME_CA_FILE: str = env.str("LEADGEN_ACME_CA_FILE", "")
