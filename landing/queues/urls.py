from django.http import HttpRequest, HttpResponse
from django.urls import path

from landing.core.views import render_admin_page, require_staff


def list_experiments(request: HttpRequest) -> HttpResponse:
    response = render_admin_page(request, "queues/experiments.html", {"title": "Experiments"})
    response["Refresh"] = "5"
    return response


urlpatterns = [path("experiments/", require_staff(list_experiments, "campaigns.view_campaign"), name="experiments")]
