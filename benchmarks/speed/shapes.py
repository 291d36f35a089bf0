"""Sessions of an awkward shape, each beside an easy one. All use `auto`."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.speed.guiding import heat_map_time, search_time
from benchmarks.speed.harness import (
    MB,
    Campaign,
    Run,
    fresh_server,
    fresh_worker,
    milliseconds,
    own_memory,
    seconds,
    upload,
)
from benchmarks.speed.pools import DigitPool, NumberPool, as_bags
from benchmarks.speed.scorecard import beside, heading
from nextbag import Bag


def many_classes(run: Run) -> None:
    pool = NumberPool(2000, 8, 384, run.seed)
    heading(f"{pool.name}, at 1,000 labels")
    with fresh_server() as server, tempfile.TemporaryDirectory() as folder:
        uploaded, rounds, path = upload(server, pool), [], Path(folder, "model.npz")
        for truth, settings in (
            (pool.truth >= "80", {}),
            (pool.truth, {"classes": sorted({*pool.truth.tolist()})}),
        ):
            session = server.client().create_session(pool_from=uploaded.id, seed=run.seed, **settings)
            rounds.append(Campaign(session, truth).mean_round(1000, 10))
        beside("100 classes, round", rounds[1], "two classes", rounds[0])
        session.download_model(path)
        beside("100 classes, the model file", path.stat().st_size / MB, "the pool", pool.megabytes, "MB")


def large_bags(run: Run) -> None:
    pool = DigitPool(20, 50_000 // run.shrink, 1024, run.seed, np.float16)
    heading(f"{pool.name} in float16, at 10 labels")
    times = []
    with fresh_server() as server:
        for each in pool, replace(pool, instances=pool.instances // 10):
            campaign = Campaign.on(server, each, upload(server, each))
            usual = campaign.mean_round(10, 8)
            times.append([usual, search_time(campaign.session), heat_map_time(campaign.session, 2)])
    for name, large, small in zip(["Round", "A search by example", "A bag's heat map"], *times, strict=True):
        beside(name, large, "bags of a tenth the size", small)


def small_uploads(run: Run) -> None:
    pool = DigitPool(max(200, 2500 // run.shrink), 32, 32, run.seed)
    heading(f"{pool.name}, uploaded one bag at a time")
    figures = []
    with fresh_server("--workers=1") as server, tempfile.TemporaryDirectory() as folder:
        one_by_one = server.client().create_session(model="nsk")
        for bag in as_bags(pool):
            one_by_one.add_bags([bag], progress=False)
        for uploaded in one_by_one, upload(server, pool):
            idle = own_memory(worker := fresh_worker(server))
            campaign = Campaign.on(server, pool, uploaded)
            first, usual = 1000 * seconds(campaign.query), campaign.mean_round(100, 60)
            memory = own_memory(worker) - idle
            export = milliseconds(lambda of=campaign.session: of.export(f"{folder}/out.csv"), 3)
            figures.append([usual, first, export, memory])
    names = "Round", "A fresh worker's first query", "CSV export", "Memory"
    for name, apart, together in zip(names, *figures, strict=True):
        beside(name, apart, "in bulk", together, "MB" if name == "Memory" else "ms")


def many_labels(run: Run) -> None:
    pool = run.digits(30_000, 10, 32)
    labels = 2 * pool.bags // 3
    heading(f"{pool.name}, at {labels:,} labels")
    with fresh_server() as server:
        campaign = Campaign.on(server, pool, upload(server, pool))
        session = campaign.session
        session.add_labels({str(bag): campaign.truth[bag] for bag in range(labels)})
        usual = campaign.rounds(6).mean()
        beside("Progress, the first time", 1000 * seconds(session.progress), "a round", usual)
        session.add_bags([Bag("new", pool.array[0])], progress=False)
        campaign.query()
        beside("Progress after one new bag", 1000 * seconds(session.progress), "a round", usual)
