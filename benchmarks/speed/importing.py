"""Describing pictures and sound, and imports on the workers."""

import shutil
import tempfile
from pathlib import Path

import nextbag
from benchmarks.speed.harness import PATIENCE_SECONDS, Run, seconds, server_with, upload
from benchmarks.speed.pools import write_abstracts
from benchmarks.speed.scorecard import beside, heading
from tests.servers import NEXTBAG

WORKER = *NEXTBAG, "worker", "--threads=1", "--log-level=warning"
FILES = 32
BATCH_SIZES = 1, 4, 16


def _described(folder: Path, name: str) -> tuple[float, float]:
    """Seconds for reading the files into bags, and for the network alone on the same inputs at its best."""
    import torch  # slow to import, and its threads would disturb the other parts

    source, calls = nextbag.read(folder, featurizer=name), []

    def record(module, arguments, keywords, output):
        if type(module).__name__ in ("Dinov2Model", "WhisperEncoder"):
            calls.append((module, keywords[module.main_input_name]))

    with torch.nn.modules.module.register_module_forward_hook(record, with_kwargs=True):
        list(source)
    network, by_shape = calls[0][0], {}
    for _, inputs in calls:
        by_shape.setdefault(inputs.shape[1:], []).append(inputs)
    stacks = list(map(torch.cat, by_shape.values()))

    @torch.inference_mode()
    def bare(size: int) -> None:
        for stack in stacks:
            for batch in stack.split(size * len(calls[0][1])):
                network(batch)

    return seconds(lambda: list(source)), min(seconds(lambda size=size: bare(size)) for size in BATCH_SIZES)


def featurizers(run: Run) -> None:
    heading("Pretrained features, from files to bags")
    for kind, name in ("photos", "patches"), ("sounds", "encoder"):
        files = sorted((run.data_dir / kind).glob("*/*"))
        count = max(2, FILES // run.shrink)
        with tempfile.TemporaryDirectory() as folder:
            for path in files[:: len(files) // count][:count]:
                shutil.copy(path, folder)
            ours, bare = _described(Path(folder), name)
        beside(f"{count} {kind}, `{name}`", ours, "the bare network in batches", bare, "s")


def two_workers(run: Run) -> None:
    count, times = 20_000 // run.shrink, []
    heading("An import on workers of one thread each")
    with tempfile.TemporaryDirectory() as folder:
        write_abstracts(path := Path(folder, "abstracts.csv"), run.data_dir, count, run.seed)
        for workers in 2, 1:
            with server_with(*[WORKER] * workers) as server:
                upload(server, run.sival).next_query(wait=PATIENCE_SECONDS)  # by now the workers have started
                imports = server.client().create_session().imports
                times.append(seconds(lambda imports=imports: imports.wait(imports.start(path).id)))
                assert next(iter(imports)).status == "done"
    beside(f"{count:,} abstracts, two workers", times[0], "one worker", times[1], "s")
