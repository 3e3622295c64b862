from django.contrib.auth.models import User

from landing.access.password_links import send_password_link
from landing.jobs.registry import register_job
from landing.jobs.services import Progress


@register_job("access.send_reset_link")
def send_reset_link(progress: Progress, user_id: int) -> dict[str, str]:
    """A job, so that the response time of the form does not reveal whether an account exists."""
    if user := User.objects.filter(pk=user_id, is_active=True).first():
        send_password_link(user)
    return {}
