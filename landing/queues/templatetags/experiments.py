from django import template
from django.db.models import QuerySet

from landing.queues.models import Experiment

register = template.Library()


@register.simple_tag
def get_experiments() -> QuerySet[Experiment]:
    return Experiment.objects.defer("state").order_by("name")
