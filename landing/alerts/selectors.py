from django.db.models import QuerySet

from landing.alerts.models import Alert


def get_active_alerts() -> QuerySet[Alert]:
    return Alert.objects.filter(started_at__isnull=False, ended_at=None).order_by("-started_at")
