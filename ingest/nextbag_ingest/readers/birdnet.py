"""BirdNET's embeddings: a text file for each recording, and in it a line for each window."""

from pathlib import Path

import numpy as np

from nextbag_ingest.contents import Contents, Entry, Loaded, checked_features
from nextbag_ingest.errors import ReadError, attempt, attempting, reading
from nextbag_ingest.files import BIRDNET_SUFFIX, read_text, relative_name
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.readers.feature_files import usual_width

KIND = "BirdNET's embeddings"


def read_birdnet(folder: Path, files: list[Path], options: ReadOptions) -> Contents:
    def first_width(path: Path) -> int:
        with reading(path, KIND), path.open(encoding=options.codec) as file:
            if not (commas := file.readline().count(",")):
                raise ValueError("a line must hold a start, an end and values with commas between")
        return commas + 1

    found = {path: attempt(first_width, path) for path in files}
    width = usual_width(folder, {path: each for path, each in found.items() if isinstance(each, int)})

    def load(number: int) -> Loaded:
        if isinstance(error := found[path := files[number]], ReadError):
            raise error
        with reading(path, KIND):
            lines = read_text(path, options.codec).replace("\t", ",").splitlines()
            rows = np.loadtxt(filter(str.strip, lines), delimiter=",", ndmin=2)
        places = [{"window": window} for window in rows[:, :2].tolist()]
        return Loaded(checked_features(rows[:, 2:], str(path), width), places)

    entries = [Entry(relative_name(path, folder)[: -len(BIRDNET_SUFFIX)]) for path in files]
    return Contents(KIND, entries, width or 1, attempting(load))
