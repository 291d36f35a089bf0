"""Each defect of magnetic tiles against sound tiles. All photographs of one tile are a group."""

from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.real.features import Featurized, featurize
from benchmarks.real.peers import EMBEDDING_PEERS
from benchmarks.real.pictures import boxes_holding, rows_of
from benchmarks.real.pointing import report_marks
from benchmarks.real.protocol import DEFAULT, Setup, Target, compare, on
from benchmarks.real.searching import Example, report_search
from nextbag_ingest import featurize_example

HELD_OUT = {"blowhole": False, "uneven": False, "crack": True}
CROP_MARGIN = 12
"""In pixels, round a defect that is shown as an example."""


def mask_of(tiles: Path, image: str) -> np.ndarray:
    with Image.open((tiles / "masks" / image).with_suffix(".png")) as mask:
        return np.asarray(mask.convert("L")) > 127


def targets(tiles: Path, photos: Featurized) -> list[Target]:
    truth = {row["image"]: row for row in rows_of(tiles / "truth.csv")}
    defects, groups = np.transpose([(truth[name]["defect"], truth[name]["group"]) for name in photos.bag_ids])
    sound = defects == "none"
    witnesses = [
        np.zeros(len(places), bool) if is_sound else boxes_holding(mask_of(tiles, name), places)
        for name, places, is_sound in zip(photos.bag_ids, photos.places, sound, strict=True)
    ]
    return [
        Target(name, held_out, defects == name, witnesses, groups.astype(int), sound | (defects == name))
        for name, held_out in HELD_OUT.items()
    ]


def crops(tiles: Path, photos: Featurized, folder: Path) -> Example:
    def crop(target: Target, number: int) -> np.ndarray:
        name = photos.bag_ids[number]
        corners = np.argwhere(mask_of(tiles, name).T)
        with Image.open(tiles / "photos" / name) as photo:
            box = np.clip(
                [corners.min(axis=0) - CROP_MARGIN, corners.max(axis=0) + CROP_MARGIN], 0, photo.size
            )
            photo.crop(box.ravel().tolist()).save(folder / "crop.png")
        return featurize_example(photos.record, folder / "crop.png")

    return crop


def report(setup: Setup) -> None:
    tiles = setup.data_dir / "tiles"
    photos = featurize(tiles / "photos", setup.cache)
    built_in = featurize(tiles / "photos", setup.cache, featurizer="textures")
    ours = on(photos.bags, DEFAULT) | {"auto without deep": (DEFAULT["auto"], built_in.bags)}
    defects = targets(tiles, photos)
    runs = compare("Defects", defects, ours, on(photos.bags, EMBEDDING_PEERS), setup.seeds)
    report_marks("Defects", defects, photos.bags, runs, setup.seeds)
    report_search("Defects", defects, photos.bags, crops(tiles, photos, setup.cache), setup.seeds)
