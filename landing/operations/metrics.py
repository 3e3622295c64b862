"""The status in Prometheus's format. It is read from SQL and Redis, so any one web server gives the whole site's."""

from collections.abc import Iterator
from typing import Any

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from landing.operations.status import collect_status


class _StatusCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        status = collect_status()
        yield GaugeMetricFamily("leadgen_redis_up", "Whether Redis answers.", value=status.redis_up)
        values: Any
        for kind, name, description, label, values in [
            (GaugeMetricFamily, "queue_length", "Entries that wait.", "queue", status.waiting),
            (GaugeMetricFamily, "queue_lag_seconds", "How long the oldest entry has waited.", "queue", status.lag),
            (GaugeMetricFamily, "weights_age_seconds", "Since the learner published.", "campaign", status.weights_age),
            (GaugeMetricFamily, "failed_deliveries", "Messages given up on.", "kind", status.failed_deliveries),
            (CounterMetricFamily, "drops", "Page requests not counted as visits.", "reason", status.excluded_requests),
        ]:
            family = kind(f"leadgen_{name}", description, labels=[label])
            for key in values:
                family.add_metric([key], values[key])
            yield family


def render_metrics() -> bytes:
    return generate_latest(_StatusCollector())
