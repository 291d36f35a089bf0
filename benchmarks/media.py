"""Reading and showing media beside the bare libraries, and uploading a slide of several GB. Needs Linux."""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import openslide
import psutil
import soundfile
import soxr
import tifffile
from openslide.deepzoom import DeepZoomGenerator
from PIL import Image
from scipy import signal
from skimage import data

from benchmarks.reporting import print_table
from nextbag import Media
from nextbag_ingest.readers import pictures, sound
from nextbag_ingest.readers.slide import open_slide, slide_media
from nextbag_service.media import spectrogram, tiles
from nextbag_store.files import Files
from nextbag_store.media import Parts
from tests.ingest.slides import features, large_slide
from tests.servers import NEXTBAG, Server

RATE, DESCRIBED_RATE = 48_000, 16_000
REPEATS = 3

Case = tuple[str, Callable[[], object], str, Callable[[], object]]


def cpu_ms(work: Callable[[], object]) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return 1000 * min(times)


def stored(path: Path) -> tuple[Files, Parts]:
    return Files(path.parent), Parts((path.name,), 0, path.stat().st_size)


def recording_cases(path: Path, seconds: int) -> Iterator[Case]:
    second = np.random.default_rng(0).normal(0, 0.05, RATE)
    with soundfile.SoundFile(path, "w", RATE, 1) as file:
        for _ in range(seconds):
            file.write(second)

    def ours() -> object:
        return sum(1 for _ in sound.windows(path, DESCRIBED_RATE)), sound.playable(path)

    def bare() -> None:
        resampler = soxr.ResampleStream(RATE, DESCRIBED_RATE, 1)
        for block in soundfile.blocks(path, 2**18, dtype="float32"):
            resampler.resample_chunk(block)

    name, shown = path.suffix[1:].upper(), min(seconds, 600)
    yield f"{name} of {seconds:,} s, in windows", ours, "soundfile and soxr", bare
    yield (
        f"A spectrogram of {shown} s of {name}",
        lambda: tiles.jpeg(spectrogram.draw(*stored(path), 0, shown, None)),
        "soundfile and SciPy",
        lambda: signal.spectrogram(soundfile.read(path, shown * RATE, dtype="float32")[0], nperseg=512),
    )


def photo_cases(path: Path, size: tuple[int, int]) -> Iterator[Case]:
    Image.fromarray(np.tile(data.astronaut(), (12, 12, 1))[: size[1], : size[0]]).save(path, quality=92)
    name = f"{path.suffix[1:].upper()} of {size[0]:,} x {size[1]:,}, with its copy"
    yield name, lambda: pictures.picture_media(path), "Pillow's decoding", lambda: Image.open(path).load()


def slide_cases(path: Path, side: int) -> Iterator[Case]:
    large_slide(path, side)
    corners = [(x, y) for y in range(0, side, 256) for x in range(0, side, 256)]

    def patches() -> None:
        with open_slide(path) as slide:
            for corner in slide.tissue():
                slide.patch(corner)

    def regions() -> None:
        with openslide.OpenSlide(path) as slide:
            for corner in corners:
                slide.read_region(corner, 0, (256, 256))

    def rewrite() -> None:
        with tifffile.TiffFile(path) as tiff, tempfile.TemporaryFile() as copy:
            for page in tiff.pages:
                copy.writelines(
                    tile
                    for tile, _ in tiff.filehandle.read_segments(
                        page.dataoffsets, page.databytecounts, buffersize=2**20
                    )
                )

    yield f"Slide of {side:,}², its {len(corners):,} patches", patches, "OpenSlide's `read_region`", regions
    yield (
        f"Slide of {side:,}², its copy",
        lambda: slide_media(path),
        "tifffile's raw tiles, written out",
        rewrite,
    )

    (copy := path.with_suffix(".copy")).write_bytes(Media(*slide_media(path)).read())
    where, chosen = stored(copy), [(x // 256, y // 256) for x, y in corners[:64]]

    def deep_zoom() -> None:
        zoom = DeepZoomGenerator(openslide.OpenSlide(path), 256, 0)
        for address in chosen:
            tiles.jpeg(zoom.get_tile(zoom.level_count - 1, address))

    def served() -> object:
        tiles.open_pyramid.cache_clear()
        return [tiles.open_pyramid(*where).tile(0, *address) for address in chosen]

    yield f"64 tiles of {side:,}²", served, "OpenSlide's Deep Zoom", deep_zoom


def readers(folder: Path) -> None:
    groups = [
        *(
            recording_cases(folder / f"a.{kind}", seconds)
            for kind in ("wav", "flac")
            for seconds in (10, 3600)
        ),
        *(
            photo_cases(folder / f"a.{kind}", size)
            for kind in ("jpeg", "png")
            for size in ((1000, 750), (6000, 4000))
        ),
        *(slide_cases(folder / f"{side}.svs", side) for side in (2048, 16_384)),
    ]
    rows = []
    for name, ours, library, bare in (case for group in groups for case in group):
        own, theirs = cpu_ms(ours), cpu_ms(bare)
        rows.append([name, f"{own:,.0f}", library, f"{theirs:,.0f}", f"{own / theirs:.2f}"])
    print_table("CPU milliseconds", ["Work", "Nextbag", "Beside", "Its time", "Ratio"], rows)


def peak_mib(process: psutil.Process) -> int:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) // 1024 if "VmHWM" in status else 0


def upload(folder: Path, side: int = 65_536) -> None:
    (folder / "slides").mkdir()
    size = large_slide(folder / "slides" / "a.svs", side).stat().st_size
    features(
        folder / "features" / "a.h5", np.argwhere(np.ones((side // 256,) * 2)) * 256, patch_size_level0=256
    )
    with Server(folder / "data", "--workers=0") as server:

        def received() -> int:
            return sum(path.stat().st_size for path in (folder / "data" / "files").glob("?" * 64))

        def written() -> int:
            return api.io_counters().write_chars

        api, rows = max(server.part("api")[0].children(), key=psutil.Process.num_threads), []
        command = [*NEXTBAG, "import", "slide", str(folder / "features"), f"--media={folder / 'slides'}"]
        for name, kill_at in ("Killed halfway", size / 2), ("Run again", np.inf):
            before, start, peak = written(), time.perf_counter(), 0
            run = psutil.Popen(command, env=server.environment(), stdout=subprocess.DEVNULL)
            while run.poll() is None:
                peak = max(peak, peak_mib(run))
                run.kill() if received() > kill_at else time.sleep(0.05)
            seconds = time.perf_counter() - start
            rows.append([name, f"{(written() - before) / 1e9:.2f}", f"{seconds:.0f}", peak, peak_mib(api)])
        with server.http() as http:
            corner = {"bag_id": "a", "level": 0, "column": side // 256 - 1, "row": side // 256 - 1}
            http.get("/v1/sessions/slide/media/tile", params=corner).raise_for_status()
    header = ["Import", "GB sent", "Seconds", "Peak MiB, import", "Peak MiB, API"]
    print_table(f"A slide of {size / 1e9:.2f} GB", header, rows)


if __name__ == "__main__":
    parts = {"readers": readers, "upload": upload}
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument(
        "--parts", nargs="+", choices=list(parts), default=list(parts), help="default: all"
    )
    for part in arguments.parse_args().parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](Path(scratch))
