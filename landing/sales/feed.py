"""The time up to which a campaign's sales are complete. Leads age only until then."""

from collections import Counter
from collections.abc import Sequence

from django.db.models import Max, Min

from landing.rewards.periods import DAY
from landing.sales.history import PURCHASE_STATUSES
from landing.sales.models import Sale

INACTIVE_SOURCE_SECONDS = 60 * DAY  # A source that is this far behind the newest is no longer waited for.


def get_complete_until(attributed: Sequence[tuple[str, float]], demo_id: int | None) -> tuple[float | None, str]:
    """Return the time, and the source that limits it, if any. `attributed` has each sale's source and moment.

    A source is complete up to its last sale, since an export may be imported long after it was made. The newest
    source decides, unless an older one brought most of the campaign's sales while both were running.
    """
    sales = Sale.objects.filter(demo=demo_id, status__in=PURCHASE_STATUSES, moment__isnull=False)
    own_sources = {source for source, _ in attributed}
    spans = sales.values_list("source").annotate(first=Min("moment"), last=Max("moment")).order_by("last")
    sources = [span for span in spans if span[0] in own_sources]
    if not sources:
        return None, ""
    newest = sources[-1][2]
    for index, (source, _, last) in enumerate(sources[:-1]):
        if DAY < newest - last < INACTIVE_SOURCE_SECONDS:
            shared_from = min(first for _, first, _ in sources[index + 1 :])
            sale_counts = Counter(name for name, moment in attributed if shared_from <= moment <= last)
            if 2 * sale_counts[source] > sale_counts.total() >= 10:
                return last, source
    return newest, ""
