"""Rounds, on pools from a thousand bags to a million."""

import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path
from threading import Event

import numpy as np

from benchmarks.speed import peers
from benchmarks.speed.guiding import SEARCH, guiding_times, search_time
from benchmarks.speed.harness import (
    MODELS,
    PATIENCE_SECONDS,
    Campaign,
    Run,
    floor_server,
    fresh_server,
    fresh_worker,
    milliseconds,
    own_memory,
    seconds,
    upload,
)
from benchmarks.speed.paths import read_times
from benchmarks.speed.pools import DigitPool, Sival, write_abstracts
from benchmarks.speed.scorecard import beside, grid, heading, note
from nextbag import Session
from nextbag.importing import import_data
from tests.servers import Server

SIVAL_CLASSES = 4
THINKING_SECONDS = 1
THINKING_ROUNDS = 10
ROUND, PAUSED, MEMORY = "Round", "Round after a pause", "A worker's memory, MB"


def _measure(server: Server, pool: DigitPool, uploaded: Session, model: str):
    """A campaign, with its mean round and what it adds to a fresh worker."""
    idle = own_memory(worker := fresh_worker(server))
    campaign = Campaign.on(server, pool, uploaded, model=model)
    return campaign, {ROUND: campaign.mean_round(), MEMORY: own_memory(worker) - idle}


def large(run: Run) -> None:
    pool = run.digits(100_000, 32, 64)
    tenth, figures, small = pool.tenth(), {}, {}
    with fresh_server("--workers=1") as server:
        uploaded, uploaded_tenth = upload(server, pool), upload(server, tenth)
        for model in MODELS:
            small_campaign, small[model] = _measure(server, tenth, uploaded_tenth, model)
            campaign, own = _measure(server, pool, uploaded, model)
            own[PAUSED] = campaign.rounds(THINKING_ROUNDS, THINKING_SECONDS).mean()
            server.part("worker")[0].kill()
            own["Round after `kill -9` of the only worker"] = campaign.rounds(1)[0]
            if model == "auto":
                own |= read_times(campaign, pool) | guiding_times(campaign, pool)
                small[model] |= guiding_times(small_campaign, tenth)
                search = Campaign.on(server, pool, uploaded, strategy="most_positive")
                own["Round with `most_positive`"] = search.mean_round(100, 10)
                campaign = Campaign.on(server, pool, uploaded)
            figures[model] = {ROUND: own[ROUND], "Round at 1,000 labels": campaign.mean_round(1000, 10)} | own
    grid(
        f"{pool.name}, and a tenth of its bags",
        {
            f"`{model}`{size}": of[model]
            for model in MODELS
            for size, of in (("", figures), (", a tenth", small))
        },
    )
    heading(pool.name)
    activeml, paused_floor = peers.activeml_margin(pool), run.floor(THINKING_ROUNDS, THINKING_SECONDS)
    beside("`auto`, round", figures["auto"][ROUND], "scikit-activeml", activeml)
    beside("`nsk`, round", figures["nsk"][ROUND], "scikit-activeml", activeml)
    beside("`milic`, round", figures["milic"][ROUND], "scored afresh", peers.milic_afresh(pool))
    beside("`auto`, round after a pause", figures["auto"][PAUSED], "the floor after a pause", paused_floor)
    beside("`auto`, search by example", figures["auto"][SEARCH], "a round", figures["auto"][ROUND])


def million(run: Run) -> None:
    pool = run.digits(1_000_000, 10, 32)
    heading(pool.name)
    activeml = peers.activeml_margin(pool)
    with fresh_server("--workers=1") as server:
        started, uploaded = time.perf_counter(), upload(server, pool)
        note("Upload through the SDK", pool.megabytes / (time.perf_counter() - started), "MB/s")
        note("Redis's memory for each bag", server.redis().info("memory")["used_memory"] / pool.bags, "bytes")
        for model in ("auto", "nsk"):
            _, figures = _measure(server, pool, uploaded, model)
            beside(f"`{model}`, round", figures[ROUND], "scikit-activeml", activeml)
            beside(f"`{model}`, memory", figures[MEMORY], "the features", pool.megabytes, "MB")


def _screen(server: Server, path: Path, truth: np.ndarray) -> tuple[Campaign, float]:
    """With the seconds from the file to the first query of a model that has two labels."""
    started = time.perf_counter()
    imported = import_data(server.client(), path.stem, path, strategy="most_positive", progress=False)
    campaign = Campaign(imported.session, truth)
    assert not campaign.query().stale
    return campaign, time.perf_counter() - started


def abstracts(run: Run) -> None:
    heading("Abstracts, with `auto` at 200 labels")
    note("The floor", run.floor())
    words = cycle(["randomized trial", "software", "depression in rats", "blood pressure"])
    with fresh_server() as server, tempfile.TemporaryDirectory() as folder:
        for count in (200, 2000, 100_000 // run.shrink):
            path, case = Path(folder, f"abstracts-{count}.csv"), f"{count:,} abstracts"
            truth = write_abstracts(path, run.data_dir, count, run.seed)
            started, asreview = time.perf_counter(), peers.AsReview(path, truth)
            peer_start = time.perf_counter() - started
            campaign, start = _screen(server, path, truth)
            if count == 200:  # only to load both sides' libraries
                continue
            beside(f"{case}, from file to first query", start, "ASReview", peer_start, "s")
            usual = campaign.mean_round(200, 40)
            beside(f"{case}, round", usual, "ASReview's fit and rank", asreview.mean_round(200))
            beside(f"{case}, search by example", search_time(campaign.session), "a round", usual)

            def by_words(session=campaign.session):
                session.search(next(words), wait=PATIENCE_SECONDS)

            note(f"{case}, the first search by words", 1000 * seconds(by_words))
            beside(f"{case}, a later search by words", milliseconds(by_words, 8), "a round", usual)


def sival(run: Run) -> None:
    times = defaultdict(list)
    with fresh_server() as server, floor_server() as idle:
        uploaded, idle_uploaded = upload(server, run.sival), upload(idle, run.sival)
        for seed in range(run.seed, run.seed + SIVAL_CLASSES):  # in turns, since the machine's speed drifts
            pool = Sival(run.data_dir, seed)
            times["floor"].append(Campaign.on(idle, pool, idle_uploaded).mean_round(100, 60))
            for model in MODELS:
                campaign = Campaign.on(server, pool, uploaded, model=model)
                times[model].append(campaign.mean_round(100, 60))
                times[model, 1000].append(campaign.mean_round(1000, 6))
            times["sawmil"].append(peers.sawmil_nsk(pool))
    mean = {case: np.mean(each) for case, each in times.items()}
    columns = {
        f"`{model}`": {ROUND: mean[model], "Round at 1,000 labels": mean[model, 1000]} for model in MODELS
    }
    others = {name: {ROUND: mean[name]} for name in ("floor", "sawmil")}
    grid(f"SIVAL, over {SIVAL_CLASSES} classes", columns | others)


def _team_round(campaigns: list[Campaign], annotators: int) -> float:
    def work(number: int) -> np.ndarray:
        time.sleep(number / annotators)  # people do not start in step
        return campaigns[number % len(campaigns)].rounds(
            THINKING_ROUNDS, THINKING_SECONDS, f"number-{number}"
        )

    with ThreadPoolExecutor(annotators) as team:
        return np.percentile(list(team.map(work, range(annotators))), 95)


def team(run: Run) -> None:
    heading("A team on SIVAL with `nsk`: the 95th percentile of its rounds, each after a pause")
    pool, done = run.digits(30_000, 32, 64), Event()
    with fresh_server() as server, ThreadPoolExecutor(1) as neighbour:
        uploaded = upload(server, run.sival)
        campaigns = [Campaign.on(server, run.sival, uploaded, model="nsk").label_up_to(50) for _ in range(10)]
        note("50 annotators in 10 sessions", _team_round(campaigns, 50))
        huge = Campaign.on(server, pool, upload(server, pool)).label_up_to(50)

        def keep_busy() -> None:
            while not done.is_set():
                huge.rounds(1)

        busy = neighbour.submit(keep_busy)
        try:
            note(f"10 annotators beside `auto` on {pool.name}, back to back", _team_round(campaigns, 10))
        finally:
            done.set()
        busy.result()
