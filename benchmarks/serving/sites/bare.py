"""The limit: a Django view with no middleware and no database, that returns leadgen's pages in turn."""

from itertools import cycle

from common import ALLOWED_HOSTS, PAGES
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http import HttpRequest, HttpResponse
from django.urls import path

settings.configure(ROOT_URLCONF=__name__, ALLOWED_HOSTS=ALLOWED_HOSTS, USE_I18N=False)
bodies = cycle([page.read_bytes() for page in PAGES])


def serve_page(request: HttpRequest) -> HttpResponse:
    body = next(bodies)
    return HttpResponse(body, headers={"Content-Type": "text/html; charset=utf-8", "Content-Length": len(body)})


urlpatterns = [path("", serve_page)]
application = get_wsgi_application()
