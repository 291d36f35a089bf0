"""The API and the workers on their own, for a deployment over several hosts."""

import os
import resource

import click

from nextbag_cli.options import option
from nextbag_cli.running.deployment import (
    MIB,
    PATIENT_RETRIES,
    Deployment,
    api_options,
    cache_option,
    host_option,
    pass_deployment,
    port_option,
    token_option,
)

OPEN_FILES = 65_536
MOST_THREADS = 8  # every thread needs Python's lock between its array operations


def _allow_many_open_files() -> None:
    """Each client's connection and each mapped segment takes one, and the usual limit is 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    most = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))


@click.command()
@host_option
@port_option
@token_option
@api_options
@click.option("--listener", type=int, hidden=True, help="A listening socket's descriptor, from `serve`.")
@pass_deployment("info")
def api(
    deployment: Deployment,
    host: str,
    port: int,
    token: str | None,
    api_processes: int,
    allow_origin: tuple[str, ...],
    listener: int | None,
) -> None:
    """Run the API alone, on any host."""
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    from nextbag_service.app import create_app
    from nextbag_service.server import Server

    _allow_many_open_files()
    # gunicorn forks, and the S3 client hangs in the children of a process that has used it.
    with ProcessPoolExecutor(1, get_context("fork")) as apart:
        apart.submit(deployment.check).result()
    address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    store = deployment.open_store()
    app = create_app(store, deployment.admin_token(token), allow_origin)
    bind = address if listener is None else f"fd://{listener}"
    Server(app, bind, api_processes, lambda: deployment.keep_house(store)).run()


@click.command()
@option(
    "--threads",
    default=lambda: min(MOST_THREADS, os.cpu_count() or 1),
    type=click.IntRange(1),
    show_default=f"the cores, up to {MOST_THREADS}",
    help="For passes over a pool.",
)
@cache_option
@pass_deployment("info")
def worker(deployment: Deployment, threads: int, cache_mb: int) -> None:
    """Run one more worker, on any host."""
    from nextbag_workers.worker import run_worker

    _allow_many_open_files()
    deployment.check()
    store = deployment.open_store(PATIENT_RETRIES)
    deployment.keep_house(store)
    run_worker(store, cache_mb * MIB, threads)
