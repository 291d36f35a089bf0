"""What the API can ask of a session's model. Each report returns JSON."""

from collections.abc import Callable
from typing import Any

from nextbag_workers.reports.audit import draw_sample
from nextbag_workers.reports.export import export_pool, save_model
from nextbag_workers.reports.instances import export_instances, instance_scores
from nextbag_workers.reports.own_files import export_ris, label_own_file
from nextbag_workers.reports.progress import progress
from nextbag_workers.reports.recall_report import search_report
from nextbag_workers.reports.request import ReportRequest
from nextbag_workers.reports.scoring import doubts, predict, ranking
from nextbag_workers.reports.search import search_pool

__all__ = ["REPORTS_BY_NAME", "ReportRequest"]

REPORTS_BY_NAME: dict[str, Callable[..., dict[str, Any]]] = {
    "audit_sample": draw_sample,
    "doubts": doubts,
    "export": export_pool,
    "export_ris": export_ris,
    "instances": instance_scores,
    "instance_export": export_instances,
    "label_own_file": label_own_file,
    "model": save_model,
    "predict": predict,
    "progress": progress,
    "ranking": ranking,
    "report": search_report,
    "search": search_pool,
}
