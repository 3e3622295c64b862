"""The textbook design. Each visit reads weights from Redis, inserts a row, sends a task and renders a form."""

import os
import random

import common
from celery import Celery
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection, models
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from redis import Redis

shared = {name: value for name, value in vars(common).items() if name.isupper()}
settings.configure(**shared, ROOT_URLCONF=__name__, MIDDLEWARE=["django.middleware.csrf.CsrfViewMiddleware"])
application = get_wsgi_application()
redis = Redis.from_url(os.environ["BROKER"], decode_responses=True)
celery = Celery(broker=os.environ["BROKER"], task_ignore_result=True, worker_enable_remote_control=False)


class Visit(models.Model):
    variant = models.CharField(max_length=60)
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        app_label = "textbook"

    def __str__(self) -> str:
        return self.variant


@celery.task
def count_visit(variant: str) -> None:
    redis.hincrby("visits", variant)


def serve_page(request: HttpRequest) -> HttpResponse:
    weights = redis.hgetall("weights")
    [variant] = random.choices(list(weights), list(map(float, weights.values())))
    visit = Visit.objects.create(variant=variant)
    count_visit.delay(variant)
    response = render(request, variant, {"page": {"title": variant}})
    response["Content-Length"] = len(response.content)
    response.set_cookie("visit", str(visit.pk))
    return response


urlpatterns = [path("", serve_page)]


def prepare_database() -> None:
    with connection.schema_editor() as editor:
        editor.create_model(Visit)
    redis.hset("weights", mapping={page.name: 1 for page in common.PAGES})
