"""Everything but rounds: reads, uploads, tiles, memory and start-up."""

import io
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psutil

from benchmarks.speed.harness import (
    MB,
    MODELS,
    Campaign,
    Run,
    fresh_server,
    milliseconds,
    own_memory,
    seconds,
    upload,
)
from benchmarks.speed.pools import DigitPool, as_bags
from benchmarks.speed.scorecard import beside, grid, heading, note
from nextbag import Bag, Media, Session
from nextbag.limits import ANSWERS_PER_CALL
from nextbag.transport import in_slices
from nextbag_ingest.readers.slide import slide_media
from tests.ingest.slides import TILE, large_slide
from tests.servers import NEXTBAG, Server

NPZ = "application/x-npz"
MEMORY_CAP_BYTES = 1024**3
SMALL_CACHE_MB = 64


def read_times(campaign: Campaign, pool: DigitPool) -> dict[str, float]:
    session, new = campaign.session, list(islice(as_bags(pool), 100))
    with tempfile.TemporaryDirectory() as folder:
        return {
            name: 1000 * seconds(read, repeats)
            for name, read, repeats in (
                ("Status", session.status, 20),
                ("Top 100 ranked", session.ranking, 10),
                ("100 new bags predicted", lambda: session.predict(new), 10),
                ("Progress", session.progress, 1),
                ("Parquet export", lambda: session.export(f"{folder}/out.parquet"), 1),
                ("CSV export", lambda: session.export(f"{folder}/out.csv"), 1),
                ("Backup", lambda: session.backup(f"{folder}/backup.tar"), 1),
            )
        }


def _peak_memory(process: psutil.Process) -> float:
    status = dict(line.split(":", 1) for line in Path(f"/proc/{process.pid}/status").read_text().splitlines())
    return 1024 * int(status["VmHWM"].split()[0]) / MB


def _api_process(server: Server) -> psutil.Process:
    [gunicorn] = server.part("api")
    return next(child for child in gunicorn.children() if "python" in child.name())


def _npz(pool: DigitPool) -> bytes:
    body, instances = io.BytesIO(), pool.array.reshape(-1, pool.features)
    offsets = np.arange(pool.bags + 1) * pool.instances
    np.savez(body, instances=instances, offsets=offsets, bag_ids=np.arange(pool.bags).astype(str))
    return body.getvalue()


def _post_bags(server: Server, body: bytes, content_type: str, session: Session | None = None) -> None:
    path = f"/v1/sessions/{(session or server.client().create_session()).id}/bags"
    headers = {"Content-Type": content_type, "Content-Length": str(len(body))}
    server.http().post(path, content=in_slices(body), headers=headers).raise_for_status()


def hold_ups(run: Run) -> None:
    heading("Another session's slowest answer during one large call, with no worker running")
    pool = run.digits(1_000_000, 1, 4)
    body, bags = _npz(pool), list(map(str, range(2 * ANSWERS_PER_CALL)))
    with fresh_server("--workers=0") as server, ThreadPoolExecutor(1) as caller:
        other, busy, labels = (
            upload(server, run.sival),
            server.client().create_session(),
            cycle([True, False]),
        )

        def slowest_answer(call: Callable[[], object]) -> float:
            calling, times = caller.submit(call), [0.0]
            while not calling.done():
                times.append(seconds(lambda: other.answer(str(len(times) % 1000), next(labels))))
                time.sleep(0.005)
            calling.result()
            return 1000 * max(times)

        idle = slowest_answer(lambda: time.sleep(2))
        answers = [{"bag_id": bag, "label": True} for bag in bags[ANSWERS_PER_CALL:]]
        for name, call in (
            (f"{pool.bags:,} bags", lambda: _post_bags(server, body, NPZ, busy)),
            ("10,000 labels, SDK", lambda: busy.add_labels(dict.fromkeys(bags[:ANSWERS_PER_CALL], True))),
            ("10,000 answers, all or none", lambda: busy.answer_many(answers)),
        ):
            beside(name, slowest_answer(call), "no call", idle)


def tiles(run: Run) -> None:
    heading("A slide's tile")
    times, sides = [], (3072, 10_240)
    with fresh_server("--workers=0") as server, tempfile.TemporaryDirectory() as folder:
        session, http = server.client().create_session(), server.http()
        for side in sides:
            slide = Media(*slide_media(large_slide(Path(folder, f"{side}.svs"), side)))
            session.add_bags([Bag(str(side), [[0.0]], media=slide)], progress=False)
            places = iter(np.random.default_rng(run.seed).integers(side // TILE, size=(101, 2)).tolist())

            def fetch(side=side, places=places) -> None:
                column, row = next(places)
                where = {"bag_id": side, "level": 0, "column": column, "row": row}
                http.get(f"/v1/sessions/{session.id}/media/tile", params=where).raise_for_status()

            times.append(milliseconds(fetch, 100))
    beside(f"{sides[1]:,} pixels a side", times[1], f"{sides[0]:,} a side", times[0])


def uploads(run: Run) -> None:
    heading("Uploads, with no worker running")
    with fresh_server("--workers=0") as server, tempfile.TemporaryDirectory() as folder:
        peaks = []
        for pool in run.digits(20, 2000, 768), run.digits(80, 2000, 768):
            body = _npz(pool)
            took = seconds(lambda body=body: _post_bags(server, body, NPZ))
            peaks.append(_peak_memory(_api_process(server)))
        note(f"HTTP, one npz of {pool.name}", pool.megabytes / took, "MB/s")
        beside("The API's peak memory for it", peaks[1], "a quarter of the bags", peaks[0], "MB")

        (file := Path(folder, "pool.npz")).write_bytes(body)
        command = [*NEXTBAG, "import", "imported", str(file)]
        took = seconds(lambda: subprocess.check_output(command, env=server.environment()))
        note("`nextbag import` of that file", pool.megabytes / took, "MB/s")

        bags = [{"bag_id": bag.bag_id, "instances": bag.instances.tolist()} for bag in as_bags(run.sival)]
        text = json.dumps({"bags": bags}).encode()
        took = milliseconds(lambda: _post_bags(server, text, "application/json"), 3)
        beside("HTTP, JSON of SIVAL", took, "`json.loads`", milliseconds(lambda: json.loads(text), 3))


def _touched_megabytes(worker: psutil.Process, work: Callable[[], object]) -> float:
    """How much of its mapped feature files the worker reads during `work`."""
    Path(f"/proc/{worker.pid}/clear_refs").write_text("1")
    work()
    return sum(mapping.referenced for mapping in worker.memory_maps() if "/files/" in mapping.path) / MB


def memory(run: Run) -> None:
    heading("Memory")
    with fresh_server("--workers=1", f"--cache-mb={SMALL_CACHE_MB}") as server:
        uploaded, [worker] = upload(server, run.sival), server.part("worker")
        idle, most, sessions = own_memory(worker), 0.0, 60 // run.shrink
        for _ in range(sessions):
            Campaign.on(server, run.sival, uploaded).label_up_to(12).rounds(1)
            most = max(most, own_memory(worker) - idle)
        allowed = SMALL_CACHE_MB * 2**20 / MB
        beside(f"A worker's growth over {sessions} `auto` sessions", most, "`--cache-mb`", allowed, "MB")

    pool = DigitPool(200, 5000 // run.shrink, 1024, run.seed, np.float16)
    with fresh_server("--workers=1", "--cache-mb=512") as server:
        [worker] = server.part("worker")
        worker.rlimit(resource.RLIMIT_DATA, (MEMORY_CAP_BYTES, MEMORY_CAP_BYTES))
        uploaded, columns = upload(server, pool), {}
        for model in MODELS:
            campaign = Campaign.on(server, pool, uploaded, model=model)
            usual = campaign.mean_round(100, 10)
            touched = _touched_megabytes(worker, lambda campaign=campaign: campaign.rounds(1))
            columns[f"`{model}`"] = {"Round": usual, "Features read in a round, MB": touched}
            campaign.session.delete()
        assert server.part("worker") == [worker], "The worker died under the cap."
    grid(f"{pool.name} in float16, {pool.megabytes:,.0f} MB, on a worker capped at 1 GiB", columns)


def startup(run: Run) -> None:
    heading("Start-up")

    def time_of(*command: str) -> float:
        return milliseconds(lambda: subprocess.check_output(command), 5)

    libraries = "NumPy and httpx", time_of(sys.executable, "-c", "import numpy, httpx")
    beside("`import nextbag`", time_of(sys.executable, "-c", "import nextbag"), *libraries)
    beside("`nextbag --help`", time_of(*NEXTBAG, "--help"), *libraries)
    with tempfile.TemporaryDirectory() as folder:
        server = Server(folder)
        note("`nextbag serve` ready", seconds(server.start), "s")
        server.stop()
