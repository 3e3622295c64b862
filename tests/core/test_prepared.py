from datetime import timedelta

from landing.core import prepared
from landing.leads.models import Lead
from tests.support.visitors import Visitor


def test_selects_match_the_orm(campaign):
    for number in range(3):
        Visitor(campaign).submit(f"p{number}@example.com", name="Zoë")
    first, second, third = Lead.objects.order_by("pk")
    lookups = {"campaign": campaign.pk, "is_partial": False, "created_at__gt": first.created_at}

    [latest] = prepared.select_objects(Lead, order_by="-created_at", limit=1, **lookups)
    assert (latest, latest.answers, latest.created_at) == (third, third.answers, third.created_at)
    assert prepared.select_objects(Lead, **lookups) == [second, third]
    assert [prepared.count_objects(Lead, limit=limit, **lookups) for limit in (1, 5)] == [1, 2]
    assert prepared.select_objects(Lead, **lookups | {"created_at__gt": third.created_at + timedelta(1)}) == []
    emails = ["p0@example.com", "p2@example.com", "'),\""]
    rows = prepared.select_rows(Lead, ("pk", "email"), email__in=emails, revision__variant__campaign=campaign.pk)
    assert sorted(rows) == [(first.pk, first.email), (third.pk, third.email)]
