"""Small inputs, and a plain form of bags in which to compare them."""

import numpy as np
import pytest
import soundfile
from PIL import Image

from nextbag import read
from nextbag_ingest.featurizers import has_deep

with_torch = [pytest.mark.integration, pytest.mark.skipif(not has_deep(), reason="needs the deep extra")]

TABLE = "bag,label,f1,f2\nb1,yes,0.5,-3\nbé2,no,1.5,4\nb1,yes,0.25,1200.5\nb3,,2.5,7\n"
BAGS = [("b1", "yes", [[0.5, -3], [0.25, 1200.5]]), ("bé2", "no", [[1.5, 4]]), ("b3", None, [[2.5, 7]])]


def write(folder, name, text):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def plain(data, **options):
    return [(bag.bag_id, bag.label, bag.instances.tolist()) for bag in read(data, **options)]


def scene(colour=(200, 30, 30), seed=0, size=(96, 64)):
    """A noisy grey picture with a square of colour in its top left corner."""
    pixels = np.random.default_rng(seed).integers(110, 140, (size[1], size[0], 1)).repeat(3, axis=2)
    pixels[: size[1] // 2, : size[0] // 3] = colour
    return Image.fromarray(pixels.astype(np.uint8))


def photo_folder(folder, each=2):
    for name, colour in (("red", (200, 30, 30)), ("blue", (30, 30, 200))):
        (folder / name).mkdir(parents=True)
        for seed in range(each):
            scene(colour, seed).save(folder / name / f"{seed}.png")
    return folder


def recording(path, seconds=3, whistle_at=None, rate=16_000, channels=1, seed=0):
    """Hiss, with half a second of a rising whistle in the last channel."""
    samples = np.random.default_rng(seed).normal(0, 0.02, (seconds * rate, channels))
    if whistle_at:
        times = np.arange(rate // 2) / rate
        samples[round(whistle_at * rate) :, -1][: len(times)] += 0.5 * np.sin(6000 * times * (1 + times))
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate)
    return path
