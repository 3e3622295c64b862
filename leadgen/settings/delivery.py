"""Mail and webhooks."""

from ipaddress import ip_network
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from leadgen.home import env, read_service_url
from leadgen.settings.site import SITE_URL

_url: str = read_service_url("EMAIL_URL")
if _url and urlsplit(_url).scheme not in ("smtp", "smtp+tls", "smtp+ssl"):
    raise ImproperlyConfigured("EMAIL_URL must begin with smtp://, smtp+tls:// or smtp+ssl://.")
_mail = env.email_url_config(_url) if _url else {}

_username: str = _mail.get("EMAIL_HOST_USER") or ""
_options = {
    "host": _mail.get("EMAIL_HOST"),
    "port": _mail.get("EMAIL_PORT"),
    "use_tls": _mail.get("EMAIL_USE_TLS"),
    "use_ssl": _mail.get("EMAIL_USE_SSL"),
    "username": _username,
    "password": _mail.get("EMAIL_HOST_PASSWORD"),
    "timeout": 15,  # seconds
}
# With no mailer, no mail is sent.
MAILERS = {"default": {"BACKEND": "landing.core.smtp.EmailBackend", "OPTIONS": _options}} if _options["host"] else {}
SILENCED_SYSTEM_CHECKS = ["mail.W001"]  # It warns of that, and the admin says it better.
HAS_MAIL_FROM = bool(env.str("LEADGEN_MAIL_FROM", ""))
DEFAULT_FROM_EMAIL: str = env.str(
    "LEADGEN_MAIL_FROM", _username if "@" in _username else f"leadgen@{urlsplit(SITE_URL).hostname}"
)

# Webhooks reach the public internet, and of the rest only these addresses or networks.
WEBHOOK_NETWORKS = [ip_network(text.strip(), False) for text in env.list("LEADGEN_WEBHOOK_NETWORKS", default=[])]

# Meta supports each version of the Conversions API for at least two years.
META_API_URL: str = env.str("LEADGEN_META_API_URL", "https://graph.facebook.com/v25.0").rstrip("/")

HUBSPOT_URL: str = env.str("LEADGEN_HUBSPOT_URL", "https://api.hubapi.com").rstrip("/")
