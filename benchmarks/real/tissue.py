"""Which quarters of pictures of stained colon tissue hold an epithelial nucleus."""

from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.real.features import Featurized, featurize
from benchmarks.real.peers import EMBEDDING_PEERS
from benchmarks.real.pictures import boxes_holding, rows_of
from benchmarks.real.pointing import report_marks
from benchmarks.real.protocol import DEFAULT, Setup, Target, compare, on


def cut(colon: Path, folder: Path) -> dict[str, np.ndarray]:
    """Write the quarters, and give for each file the mask of its nuclei's centres."""
    centres, masks = defaultdict(list), {}
    for row in rows_of(colon / "epithelial.csv"):
        centres[row["image"]].append((int(row["y"]), int(row["x"])))
    folder.mkdir(exist_ok=True)
    for path in (colon / "photos").glob("*.jpg"):
        with Image.open(path) as picture:
            pixels = np.asarray(picture)
        side, nuclei = len(pixels) // 2, np.zeros(pixels.shape[:2], bool)
        for centre in centres[path.name]:
            nuclei[tuple(np.minimum(centre, len(pixels) - 1))] = True
        for top, left in product((0, side), repeat=2):
            name, quarter = f"{path.stem}-{top}-{left}.bmp", np.s_[top : top + side, left : left + side]
            Image.fromarray(pixels[quarter]).save(folder / name)
            masks[name] = nuclei[quarter]
    return masks


def target(masks: dict[str, np.ndarray], quarters: Featurized) -> Target:
    witnesses = list(map(boxes_holding, map(masks.get, quarters.bag_ids), quarters.places))
    pictures = np.unique([name.partition("-")[0] for name in quarters.bag_ids], return_inverse=True)[1]
    return Target("epithelium", False, np.array([each.any() for each in witnesses]), witnesses, pictures)


def report(setup: Setup) -> None:
    folder = setup.cache / "quarters"
    masks = cut(setup.data_dir / "colon", folder)
    quarters, built_in = featurize(folder, setup.cache), featurize(folder, setup.cache, featurizer="textures")
    ours = on(quarters.bags, DEFAULT) | {"auto without deep": (DEFAULT["auto"], built_in.bags)}
    targets = [target(masks, quarters)]
    runs = compare("Tissue", targets, ours, on(quarters.bags, EMBEDDING_PEERS), setup.seeds)
    report_marks("Tissue", targets, quarters.bags, runs, setup.seeds)
