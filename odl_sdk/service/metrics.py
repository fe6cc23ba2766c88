"""What Prometheus can read of one service."""

from collections.abc import Callable
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


class Metrics:
    def __init__(self, pending: Callable[[], float]) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        Gauge(
            "odl_requests_pending", "Requests accepted and not yet answered", registry=registry
        ).set_function(pending)
        answers = Counter("odl_requests", "Layout requests answered", ["status"], registry=registry)
        self._answers = cache(answers.labels)
        self._seconds = Histogram(
            "odl_request_seconds", "Time to answer", buckets=_SECONDS, registry=registry
        )
        self.batch_size = Histogram(
            "odl_batch_size", "Requests decoded together", buckets=(1, 2, 4, 8, 16, 32, 64), registry=registry
        )

    def answered(self, status: int, seconds: float) -> None:
        self._answers(status).inc()
        self._seconds.observe(seconds)
