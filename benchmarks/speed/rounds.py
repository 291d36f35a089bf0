"""Rounds, on pools from a thousand bags to a million."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from threading import Event

import numpy as np

from benchmarks.speed import peers
from benchmarks.speed.harness import (
    FLOOR_CAP_MS,
    MB,
    Campaign,
    floor_server,
    fresh_server,
    measure_floor,
    own_memory,
    upload,
)
from benchmarks.speed.pools import DigitPool, Sival
from benchmarks.speed.scorecard import faster, heading, note, within

MODELS = ("nsk", "milic", "auto")
SIVAL_CLASSES = 8
THINKING_SECONDS = 3
THINKING_ROUNDS = 20


@dataclass
class Run:
    data_dir: Path
    seed: int

    @cached_property
    def sival(self) -> Sival:
        return Sival(self.data_dir, self.seed)

    @cached_property
    def floor(self) -> float:
        return min(FLOOR_CAP_MS, float(np.median(measure_floor(self.sival))))

    @property
    def large(self) -> DigitPool:
        return DigitPool(100_000, 32, 64, self.seed)

    @property
    def million(self) -> DigitPool:
        return DigitPool(1_000_000, 10, 32, self.seed)

    @property
    def slides(self) -> DigitPool:
        return DigitPool(400, 2000, 768, self.seed)


def sival(run: Run) -> None:
    heading(f"SIVAL, median round, back to back, over {SIVAL_CLASSES} classes")
    times = defaultdict(list)
    with fresh_server() as server, floor_server() as idle:
        uploaded, idle_uploaded = upload(server, run.sival), upload(idle, run.sival)
        for seed in range(run.seed, run.seed + SIVAL_CLASSES):  # in turns, since the machine's speed drifts
            pool = Sival(run.data_dir, seed)
            times["floor"] += [*Campaign(idle, pool, idle_uploaded).rounds_around(100, 60)]
            for model in MODELS:
                campaign = Campaign(server, pool, uploaded, model=model)
                times[model] += [*campaign.rounds_around(100, 60)]
                if model != "milic":
                    times[model, 1000] += [*campaign.rounds_around(1000, 10)]
            times["sawmil"].append(peers.sawmil_nsk(pool))
    median = {case: np.median(each) for case, each in times.items()}
    for model in MODELS:
        floor = min(FLOOR_CAP_MS, median["floor"])
        within(f"SIVAL, `{model}`", median[model], "floor", floor, 1.5 if model == "nsk" else 4)
    faster("SIVAL, `nsk`", median["nsk"], "sawmil", median["sawmil"], 30)
    for model in ("nsk", "auto"):
        within(f"SIVAL, `{model}`, 1,000 labels", median[model, 1000], "100 labels", median[model], 10)


def _back_to_back(pool: DigitPool, models: tuple[str, ...], many_labels: bool = False) -> dict[str, tuple]:
    """Each model's median round and the memory that it adds to a fresh worker."""
    results = {}
    with fresh_server("--workers=1") as server:
        uploaded = upload(server, pool)
        for model in models:
            server.stop()
            [worker] = server.start().part("worker")
            idle, campaign = own_memory(worker), Campaign(server, pool, uploaded, model=model)
            median = np.median(campaign.rounds_around(min(100, pool.bags // 2), min(30, pool.bags // 4)))
            results[model] = median, (own_memory(worker) - idle) / MB
            if many_labels and model != "milic":
                at_1000 = np.median(campaign.rounds_around(1000, 10))
                within(f"{pool.name}, `{model}`, 1,000 labels", at_1000, "100 labels", median, 10)
    return results


def _against_a_tenth(pool: DigitPool, results: dict[str, tuple]) -> None:
    for model, (time, memory) in _back_to_back(pool.tenth(), tuple(results)).items():
        within(f"{pool.name}, `{model}`, round", results[model][0], "a tenth", time, 12)
        within(f"{pool.name}, `{model}`, memory", results[model][1], "a tenth", memory, 12, "MB")


def large(run: Run) -> None:
    heading("100,000 bags, median round, back to back")
    pool = run.large
    results = _back_to_back(pool, MODELS, many_labels=True)
    faster(f"{pool.name}, `nsk`", results["nsk"][0], "scikit-activeml", peers.activeml_margin(pool), 2)
    faster(f"{pool.name}, `milic`", results["milic"][0], "scored afresh", peers.milic_afresh(pool), 10)
    _against_a_tenth(pool, results)


def million(run: Run) -> None:
    heading("A million bags, median round, back to back")
    pool = run.million
    results = _back_to_back(pool, ("nsk",))
    faster(f"{pool.name}, `nsk`", results["nsk"][0], "scikit-activeml", peers.activeml_margin(pool), 10)
    _against_a_tenth(pool, results)


def slides(run: Run) -> None:
    heading("Slides, median round, back to back (the tenth has only 40 bags, so it is taken at 20 labels)")
    _against_a_tenth(run.slides, _back_to_back(run.slides, MODELS))


def thinking(run: Run) -> None:
    heading(f"95th percentile round, the annotator taking {THINKING_SECONDS} s a bag")
    floor = run.floor
    # A machine that has sat idle for seconds wakes slowly, whatever the model.
    idle = measure_floor(run.sival, THINKING_SECONDS, THINKING_ROUNDS)
    note("A model that does nothing", np.percentile(idle, 95))
    for pool in (run.large, run.slides):
        with fresh_server() as server:
            uploaded = upload(server, pool)
            for model in MODELS:
                campaign = Campaign(server, pool, uploaded, model=model)
                times = campaign.rounds_around(100, THINKING_ROUNDS, THINKING_SECONDS)
                within(f"{pool.name}, `{model}`", np.percentile(times, 95), "floor", floor, 2)
                campaign.session.delete()


def _team_rounds(campaigns: list[Campaign], annotators: int, count: int) -> np.ndarray:
    def work(number: int) -> np.ndarray:
        Event().wait(number / annotators)  # people do not start in step
        return campaigns[number % len(campaigns)].rounds(count, thinking=1, annotator=f"annotator-{number}")

    with ThreadPoolExecutor(annotators) as team:
        return np.concatenate(list(team.map(work, range(annotators))))


def team(run: Run) -> None:
    heading("95th percentile round, each annotator taking 1 s a bag on SIVAL with `nsk`")
    floor = run.floor
    with fresh_server() as server:
        uploaded = upload(server, run.sival)
        campaigns = [Campaign(server, run.sival, uploaded, model="nsk").label_up_to(50) for _ in range(10)]
        times = _team_rounds(campaigns, 50, 20)
        within("50 annotators in 10 sessions", np.percentile(times, 95), "floor", floor, 10)

        huge, done = (
            Campaign(server, run.large, upload(server, run.large), model="auto").label_up_to(50),
            Event(),
        )

        def keep_busy() -> None:
            while not done.is_set():
                huge.rounds(1)

        with ThreadPoolExecutor(1) as beside:
            busy = beside.submit(keep_busy)
            try:
                times = _team_rounds(campaigns, 10, 15)
            finally:
                done.set()
            busy.result()
        note(
            "10 annotators beside a 100,000-bag `auto` session answered back to back",
            np.percentile(times, 95),
        )
