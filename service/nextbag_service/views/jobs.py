from nextbag_schemas.jobs import Jobs
from nextbag_service.replies import Reply
from nextbag_service.routing import Blueprint
from nextbag_store import jobs
from nextbag_store.session import StoredSession

routes = Blueprint("Jobs", "Exports, reports and other work that a caller is waiting for.")


@routes.call("GET", "/jobs", reply=Jobs)
def list_jobs(session: StoredSession) -> Reply:
    """List the jobs under way with their progress, oldest first"""
    under_way = jobs.under_way(session.queue, session.uid)
    return {"jobs": [vars(job) | {"status": "running" if job.worker else "queued"} for job in under_way]}


@routes.call("DELETE", "/jobs/<job_id>", status=204)
def cancel_job(session: StoredSession, job_id: str) -> None:
    """Cancel a job

    The call that is waiting for it gets a 409.
    """
    jobs.cancel(session.queue, session.uid, job_id)
