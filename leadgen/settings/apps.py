"""Apps, middleware and templates."""

from pathlib import Path

from leadgen.home import HOME

INSTALLED_APPS = [
    "landing.access",
    "landing.ads",
    "landing.alerts",
    "landing.api",
    "landing.campaigns",
    "landing.console",
    "landing.core",
    "landing.delivery",
    "landing.hubspot",
    "landing.jobs",
    "landing.leads",
    "landing.operations",
    "landing.optimization",
    "landing.pages",
    "landing.queues",
    "landing.reports",
    "landing.rewards",
    "landing.sales",
    "landing.serving",
    "landing.traffic",
    "leadgen",  # for the launcher's commands
    "unfold",
    "django.contrib.admin.apps.SimpleAdminConfig",  # urls.py loads the screens, so that commands and workers do not.
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "auditlog",
    "axes",
    "django_otp",
    "django_otp.plugins.otp_static",
    "django_otp.plugins.otp_totp",
    "django_rq",
]

MIDDLEWARE = [
    "landing.access.middleware.add_security_headers",
    # These two answer the busiest URLs themselves, which need none of the later middleware.
    "landing.api.middleware.route_api_requests",
    "landing.serving.middleware.route_landing_pages",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_otp.middleware.OTPMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "landing.access.middleware.protect_requests",
    "landing.access.pending_forms.resume_forms",
    "landing.access.two_factor.TwoFactorMiddleware",
    "landing.access.activity.ActivityMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "leadgen.urls"

_package = Path(__file__).resolve().parent.parent
TEMPLATE_DIRECTORIES = [
    HOME / "templates",  # An operator's own layouts and overrides.
    _package / "templates",  # Ours, in the wheel
    _package.parent / "templates",  # and in a checkout.
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": TEMPLATE_DIRECTORIES,
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # No collectstatic step.
