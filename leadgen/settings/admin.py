"""The admin: signing in, and its look."""

from datetime import timedelta

from django.utils.csp import CSP

AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
PASSWORD_RESET_TIMEOUT = 3 * 86_400  # seconds, for invitations too
OTP_TOTP_ISSUER = "leadgen"
CSRF_FAILURE_VIEW = "landing.access.pending_forms.show_csrf_failure"

_VALIDATORS = "django.contrib.auth.password_validation"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"{_VALIDATORS}.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": f"{_VALIDATORS}.UserAttributeSimilarityValidator"},
    {"NAME": f"{_VALIDATORS}.CommonPasswordValidator"},
    {"NAME": f"{_VALIDATORS}.NumericPasswordValidator"},
]

# Failures count against the network that they came from, never the account, so a stranger locks out only themselves.
# A success resets nothing, or a viewer could sign in between guesses at an admin's password.
AXES_LOCKOUT_PARAMETERS = ["ip_address"]
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=5)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_CLIENT_IP_CALLABLE = "landing.access.lockout.get_lockout_address"
AXES_LOCKOUT_CALLABLE = "landing.access.views.sign_in.show_lockout"
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False

# For every response that sets no policy of its own, as pages for visitors do.
SECURE_CSP = {
    "default-src": [CSP.SELF],
    # The admin's theme is built on Alpine.js, which compiles its attributes, and it writes its colours inline.
    "script-src": [CSP.SELF, CSP.UNSAFE_EVAL],
    "style-src": [CSP.SELF, CSP.UNSAFE_INLINE],
    "img-src": [CSP.SELF, "data:", "blob:"],
    "object-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.SELF],
}

_INDIGO = "eef2ff e0e7ff c7d2fe a5b4fc 818cf8 6f72f5 4f46e5 4338ca 3730a3 312e81 1e1b4b"
_SHADES = (50, *range(100, 1000, 100), 950)

UNFOLD = {
    "SITE_TITLE": "leadgen",
    "SITE_HEADER": "leadgen",
    "SITE_SYMBOL": "trending_up",
    "SITE_URL": None,
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": "/static/access/icon.svg"}],
    "SCRIPTS": ["/static/access/theme.js"],
    "ACCOUNT": {
        "navigation": [
            {"title": "Change password", "link": "/admin/password_change/"},
            {"title": "Two-factor sign-in", "link": "/admin/account/two-factor/"},
        ]
    },
    "SHOW_HISTORY": False,
    "COLORS": {"primary": {str(shade): f"#{rgb}" for shade, rgb in zip(_SHADES, _INDIGO.split(), strict=True)}},
    "SIDEBAR": {"navigation": "landing.console.sidebar.build_navigation"},
}
