"""Each defect of magnetic tiles against sound tiles. All photographs of one tile are a group."""

from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.real.features import Featurized, featurize
from benchmarks.real.peers import EMBEDDING_PEERS
from benchmarks.real.pictures import boxes_holding, rows_of
from benchmarks.real.protocol import DEFAULT, Setup, Target, compare, on

HELD_OUT = {"blowhole": False, "uneven": False, "crack": True}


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


def report(setup: Setup) -> None:
    tiles = setup.data_dir / "tiles"
    photos = featurize(tiles / "photos", setup.cache)
    built_in = featurize(tiles / "photos", setup.cache, featurizer="textures")
    ours = on(photos.bags, DEFAULT) | {"auto without deep": (DEFAULT["auto"], built_in.bags)}
    compare("Defects", targets(tiles, photos), ours, on(photos.bags, EMBEDDING_PEERS), setup.seeds)
