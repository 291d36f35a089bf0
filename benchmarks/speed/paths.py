"""Everything but rounds: uploads, reads, restarts, memory and start-up."""

import io
import json
import resource
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

import numpy as np
import psutil

from benchmarks.speed.harness import MB, PATIENCE_SECONDS, Campaign, fresh_server, own_memory, seconds, upload
from benchmarks.speed.pools import DigitPool, as_bags
from benchmarks.speed.rounds import MODELS, Run
from benchmarks.speed.scorecard import bounded, heading, note, within
from nextbag.transport import in_slices
from tests.servers import NEXTBAG, Server

MEMORY_CAP_BYTES = 1024**3
SMALL_CACHE_MB = 128


def _peak_memory(process: psutil.Process) -> int:
    status = dict(line.split(":", 1) for line in Path(f"/proc/{process.pid}/status").read_text().splitlines())
    return 1024 * int(status["VmHWM"].split()[0])


def _api_process(server: Server) -> psutil.Process:
    [gunicorn] = server.part("api")
    return next(child for child in gunicorn.children() if "python" in child.name())


def _npz(pool: DigitPool) -> bytes:
    body, instances = io.BytesIO(), np.concatenate(list(pool.blocks())).reshape(-1, pool.features)
    offsets = np.arange(pool.bags + 1) * pool.instances
    np.savez(body, instances=instances, offsets=offsets, bag_ids=np.arange(pool.bags).astype(str))
    return body.getvalue()


def _post_bags(server: Server, body: bytes, content_type: str) -> None:
    path = f"/v1/sessions/{server.client().create_session().id}/bags"
    headers = {"Content-Type": content_type, "Content-Length": str(len(body))}
    server.http().post(path, content=in_slices(body), headers=headers).raise_for_status()


def uploads(run: Run) -> None:
    heading("Uploads, with no worker running")
    with fresh_server("--workers=0") as server, tempfile.TemporaryDirectory() as folder:
        peaks = []
        for pool in (run.slides.tenth(), DigitPool(160, 2000, 768, run.seed)):
            body = _npz(pool)
            speed = (
                pool.nbytes / MB / seconds(lambda body=body: _post_bags(server, body, "application/x-npz"))
            )
            bounded(f"HTTP, one npz of {pool.name}", speed, "MB/s", least=100)
            peaks.append(_peak_memory(_api_process(server)) / MB)
        within("The API's peak memory for the larger npz", peaks[1], "a quarter of it", peaks[0], 1.2, "MB")

        for pool in (run.large, run.million):
            bags, session = list(as_bags(pool)), server.client().create_session()
            speed = (
                pool.nbytes / MB / seconds(lambda bags=bags, to=session: to.add_bags(bags, progress=False))
            )
            bounded(f"SDK, {pool.name}", speed, "MB/s", least=100)

        file = Path(folder) / "pool.npz"
        file.write_bytes(_npz(run.large))
        command = [*NEXTBAG, "import", "imported", str(file)]
        took = seconds(
            lambda: subprocess.run(command, env=server.environment(), check=True, capture_output=True)
        )
        bounded(f"`nextbag import`, {run.large.name}", run.large.nbytes / MB / took, "MB/s", least=100)

        for pool in (run.sival, DigitPool(10_000, 10, 32, run.seed)):
            body = json.dumps(
                {"bags": [{"bag_id": b.bag_id, "instances": b.instances.tolist()} for b in as_bags(pool)]}
            )
            took = seconds(lambda body=body: _post_bags(server, body.encode(), "application/json"), 3)
            parsing = seconds(lambda body=body: json.loads(body), 3)
            within(f"HTTP, JSON of {pool.name}", 1000 * took, "`json.loads`", 1000 * parsing, 2)


def _time_reads(server: Server, campaign: Campaign, pool) -> None:
    session, http, new = campaign.session, server.http(), list(islice(as_bags(pool), 100))
    command = [*NEXTBAG, "ranking", session.id]
    with tempfile.TemporaryDirectory() as folder:
        for name, read, repeats in (
            ("status, SDK", session.status, 20),
            (
                "100 bags listed, HTTP",
                lambda: http.get(f"/v1/sessions/{session.id}/bags").raise_for_status(),
                20,
            ),
            ("top 100 ranked, SDK", session.ranking, 10),
            ("top 20 ranked, CLI", lambda: subprocess.check_output(command, env=server.environment()), 3),
            ("100 new bags predicted, SDK", lambda: session.predict(new), 10),
            ("progress, the first time", session.progress, 1),
            ("progress, again", session.progress, 5),
            ("Parquet export", lambda: session.export(f"{folder}/out.parquet"), 1),
            ("backup", lambda: session.backup(f"{folder}/backup.tar"), 1),
        ):
            note(f"{pool.name}, {name}", 1000 * seconds(read, repeats))


def reads(run: Run) -> None:
    heading("Reads, with `auto` at 100 labels")
    with fresh_server() as server:
        for pool in (run.sival, run.large):
            _time_reads(server, Campaign(server, pool, upload(server, pool)).label_up_to(100), pool)


def restarts(run: Run) -> None:
    heading("From kill -9 of the only worker to a fresh query, 100,000 bags at 100 labels")
    with fresh_server("--workers=1") as server:
        uploaded = upload(server, run.large)
        for model in MODELS:
            campaign = Campaign(server, run.large, uploaded, model=model).label_up_to(100)
            campaign.session.next_query(wait=PATIENCE_SECONDS)
            server.part("worker")[0].kill()
            bounded(f"`{model}`", campaign.rounds(1)[0] / 1000, "s", most=10)
            memory = own_memory(server.part("worker")[0]) / MB
            within(
                f"`{model}`, the worker's own memory",
                memory,
                "the features",
                run.large.nbytes / MB,
                0.5,
                "MB",
            )
            campaign.session.delete()
        note(
            "Redis's memory for each bag",
            server.redis().info("memory")["used_memory"] / run.large.bags,
            "bytes",
        )


def _touched_bytes(worker: psutil.Process, work) -> int:
    """How much of its mapped feature files the worker reads during `work`."""
    Path(f"/proc/{worker.pid}/clear_refs").write_text("1")
    work()
    return sum(mapping.referenced for mapping in worker.memory_maps() if "/files/" in mapping.path)


def memory(run: Run) -> None:
    heading("Memory")
    with fresh_server("--workers=1", f"--cache-mb={SMALL_CACHE_MB}") as server:
        uploaded, [worker] = upload(server, run.sival), server.part("worker")
        idle, most = own_memory(worker), 0
        for _ in range(200):
            Campaign(server, run.sival, uploaded).label_up_to(12).rounds(1)
            most = max(most, own_memory(worker) - idle)
        bounded("A worker's growth over 200 `auto` sessions", most / 2**20, "MiB", most=SMALL_CACHE_MB)

    pool = DigitPool(200, 8000, 1024, run.seed, np.float16)
    with fresh_server("--workers=1", "--cache-mb=512") as server:
        [worker] = server.part("worker")
        worker.rlimit(resource.RLIMIT_DATA, (MEMORY_CAP_BYTES, MEMORY_CAP_BYTES))
        uploaded = upload(server, pool)
        for model in MODELS:
            campaign, case = (
                Campaign(server, pool, uploaded, model=model),
                f"{pool.name} in float16, `{model}`",
            )
            note(f"{case}, median round under a 1 GiB cap", np.median(campaign.rounds_around(100, 10)))
            touched = _touched_bytes(worker, lambda campaign=campaign: campaign.rounds(1))
            within(f"{case}, features read in a round", touched / MB, "the pool", pool.nbytes / MB, 0.5, "MB")
            campaign.session.delete()
        assert server.part("worker") == [worker], "The worker died under the cap."


def startup(run: Run) -> None:
    heading("Start-up")

    def milliseconds(*command: str) -> float:
        return 1000 * seconds(lambda: subprocess.check_output(command), 9)

    libraries = milliseconds(sys.executable, "-c", "import numpy, httpx")
    within(
        "`import nextbag`",
        milliseconds(sys.executable, "-c", "import nextbag"),
        "NumPy and httpx",
        libraries,
        2,
    )
    within("`nextbag --help`", milliseconds(*NEXTBAG, "--help"), "NumPy and httpx", libraries, 2)
    with tempfile.TemporaryDirectory() as folder:
        server = Server(folder)
        bounded("`nextbag serve` ready", seconds(server.start), "s", most=3)
        server.stop()
