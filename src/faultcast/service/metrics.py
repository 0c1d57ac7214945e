"""What one replica tells Prometheus. No label takes a value that a caller can make up."""

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 1, 5, 30)
_GAUGES = {
    "jobs": ("Jobs on all replicas.", ["state"]),
    "workers": ("Live job workers on all replicas.", []),
    "model_version": ("The version that a name stands for here.", ["model"]),
    "drifted_columns": ("Columns that have drifted from the training data.", ["model"]),
}
Readings = dict[str, dict[tuple[str, ...], float]]  # by gauge, then by labels


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter(
            "faultcast_requests", "Requests answered.", ["route", "status"], registry=registry
        )
        self._seconds = Histogram(
            "faultcast_request_seconds",
            "The time to answer.",
            ["route"],
            buckets=_SECONDS,
            registry=registry,
        )
        self.predicted = Counter(
            "faultcast_predicted_rows", "Rows predicted.", ["model"], registry=registry
        )

    def answered(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)

    def render(self, readings: Readings) -> bytes:
        """The counters so far, and the gauges as just read."""
        gauges = CollectorRegistry()
        for name, values in readings.items():
            gauge = Gauge(f"faultcast_{name}", *_GAUGES[name], registry=gauges)
            for labels, value in values.items():
                (gauge.labels(*labels) if labels else gauge).set(value)
        return generate_latest(self._registry) + generate_latest(gauges)
