from collections.abc import Iterator

from flask import Response
from prometheus_client import CONTENT_TYPE_LATEST, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.utils import floatToGoString

from nextbag_schemas.base import Health
from nextbag_service.auth import public
from nextbag_service.context import service
from nextbag_service.replies import Reply
from nextbag_service.routing import Blueprint, file_reply
from nextbag_store import metrics
from nextbag_store.connection import check_writable
from nextbag_store.errors import Unavailable
from nextbag_store.queue import KINDS

_HISTOGRAMS = {
    "round": "From a stored write to the next queries being ready",
    "retrain": "A worker's time for one model and its shortlist",
}

routes = Blueprint("Health", "For load balancers and monitoring.", "")


@routes.call("GET", "/healthz", reply=Health, security=[])
@public
def check_health() -> Reply:
    """Check that this API process is up"""
    return {"status": "ok"}


@routes.call("GET", "/readyz", reply=Health, security=[])
@public
def check_readiness() -> Reply:
    """Check that Redis and at least one worker are up"""
    store = service().store
    check_writable(store.redis)
    check_writable(store.queue.redis)
    if not store.queue.workers():
        raise Unavailable("No worker is running.")
    return {"status": "ok"}


class _Collector:
    def collect(self) -> Iterator[Metric]:
        queue = service().store.queue
        for name, description in _HISTOGRAMS.items():
            histogram = metrics.histogram(queue.redis, name)
            buckets = list(
                zip(map(floatToGoString, metrics.BUCKET_SECONDS), histogram.cumulative_counts, strict=True)
            )
            yield HistogramMetricFamily(
                f"nextbag_{name}_seconds", description, buckets, histogram.total_seconds
            )
        yield CounterMetricFamily(
            "nextbag_retrain_failures", "Retrains that failed", metrics.failures(queue.redis)
        )
        yield GaugeMetricFamily("nextbag_workers", "Workers alive", len(queue.workers()))
        depth = GaugeMetricFamily("nextbag_queue_depth", "Jobs waiting", labels=["queue"])
        for kind in KINDS:
            depth.add_metric([kind], queue.depth(kind))
        yield depth


@routes.call("GET", "/metrics", responses=file_reply("text/plain"))
def get_metrics() -> Response:
    """Get Prometheus metrics for the whole installation"""
    return Response(generate_latest(_Collector()), content_type=CONTENT_TYPE_LATEST)
