"""One bag for each subfolder, as where slides have been cut into tiles."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from nextbag_ingest.contents import Contents, Entry, Featurizing, Loaded, Matrix, Media
from nextbag_ingest.errors import Option, ReadError, attempting
from nextbag_ingest.featurizers import PictureFeaturizer, make_featurizer
from nextbag_ingest.files import checksum, file_checksum, relative_name
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.readers import FEATURE_FILES, PICTURES, Reader
from nextbag_ingest.readers.file_bags import on_all_cores
from nextbag_ingest.readers.pictures import describe_whole, display_copy, open_picture

MOSAIC_PIXELS = 4096
_POSITION = re.compile(r"(\d+)\D{1,3}(\d+)\D*$")


def read_subfolders(reader: Reader, folder: Path, files: list[Path], options: ReadOptions) -> Contents:
    if reader not in (FEATURE_FILES, PICTURES):
        raise ReadError(Option("bag_per_folder"), f" joins pictures or feature files, not {reader.name}")
    by_folder = defaultdict(list)
    for number, path in enumerate(files):
        by_folder[path.parent].append(number)
    entries = [Entry(relative_name(p, folder) if p != folder else p.resolve().name) for p in by_folder]
    if reader is FEATURE_FILES:
        return _joined(reader.read(folder, files, options), entries, list(by_folder.values()))
    return _tiled(entries, [[files[number] for number in each] for each in by_folder.values()], options)


def _joined(parts: Contents, entries: list[Entry], members: list[list[int]]) -> Contents:
    def load(number: int) -> Loaded:
        instances, places = [], []
        for member, part in zip(members[number], parts.load(members[number]), strict=True):
            if isinstance(part, ReadError):
                raise part
            instances.append(part.instances)
            name = {"file": parts.entries[member].bag_id.rpartition("/")[2]}
            places += [{**place, **name} for place in part.instance_meta or [{}] * len(part.instances)]
        return Loaded(np.concatenate(instances), places)

    return Contents("one folder of feature files for each bag", entries, parts.features, attempting(load))


def _tiled(entries: list[Entry], tiles: list[list[Path]], options: ReadOptions) -> Contents:
    """A tile is one instance: the mean of what the featurizer makes of it."""
    featurizer: PictureFeaturizer = make_featurizer("photographs", options)

    def describe(path: Path) -> tuple[Image.Image, Matrix]:
        picture = open_picture(path)
        return picture, describe_whole(featurizer, picture)

    def fingerprint(number: int) -> str:
        return checksum("".join(map(file_checksum, tiles[number])).encode())

    def load(number: int) -> Loaded:
        mosaic, instances = Mosaic(tiles[number]), []
        for picture, instance in on_all_cores(describe, tiles[number]):
            mosaic.add(picture)
            instances.append(instance)
        return Loaded(np.array(instances), mosaic.places, display_copy(mosaic.picture), fingerprint(number))

    def media(number: int) -> Media:
        mosaic = Mosaic(tiles[number])
        for picture in on_all_cores(open_picture, tiles[number]):
            mosaic.add(picture)
        return display_copy(mosaic.picture)

    return Contents(
        "one folder of tiles for each bag",
        entries,
        featurizer.features,
        attempting(load),
        featurizing=Featurizing(featurizer.record, attempting(fingerprint), attempting(media)),
        check=attempting(media),
    )


class Mosaic:
    """Tiles where their names put them, such as `512_256.png`, or else in rows."""

    def __init__(self, tiles: Sequence[Path]) -> None:
        self._tiles, self._cells = tiles, _cells(tiles)
        self._grid = self._cells.max(axis=0) + 1
        self._side = max(1, min(open_picture(tiles[0]).width, MOSAIC_PIXELS // int(self._grid.max())))
        self.picture = Image.new("RGB", tuple((self._grid * self._side).tolist()), "white")
        self.places: list[dict[str, Any]] = []

    def add(self, tile: Image.Image) -> None:
        cell, name = self._cells[len(self.places)], self._tiles[len(self.places)].name
        self.picture.paste(tile.resize((self._side, self._side)), tuple((cell * self._side).tolist()))
        box = np.array([cell, cell + 1]) / self._grid
        self.places.append({"box": box.ravel().round(4).tolist(), "file": name})


def _cells(tiles: Sequence[Path]) -> Any:
    """Each tile's column and row."""
    named = [(int(xy[1]), int(xy[2])) for path in tiles if (xy := _POSITION.search(path.stem))]
    if len(set(named)) == len(tiles):
        return np.column_stack([np.unique(axis, return_inverse=True)[1] for axis in zip(*named, strict=True)])
    return np.column_stack(np.divmod(np.arange(len(tiles)), math.ceil(math.sqrt(len(tiles))))[::-1])
