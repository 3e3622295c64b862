from django import template

from landing.alerts import selectors

register = template.Library()
register.simple_tag(selectors.get_active_alerts)
