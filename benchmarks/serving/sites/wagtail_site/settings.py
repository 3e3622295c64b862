from common import *  # noqa: F403

INSTALLED_APPS = [
    "wagtail_ab_testing",
    "wagtail.users",
    "wagtail.documents",
    "wagtail.images",
    "wagtail.search",
    "wagtail.admin",
    "wagtail",
    "taggit",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.staticfiles",
]
ROOT_URLCONF = "wagtail_site.urls"
STATIC_URL = "/static/"
WAGTAILADMIN_BASE_URL = "http://127.0.0.1"
