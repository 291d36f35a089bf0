"""Made-up features in each format, for timing the readers. A writer takes a number of values."""

from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np
import openpyxl
import orjson
import pyarrow as pa
from pyarrow import csv, parquet
from scipy import io

BAG_SIZE = 32
FEATURES = 64
SLIDE = 1000, 512
BLOCK_VALUES = 2**22


def _rows(values: int, features: int = FEATURES) -> np.ndarray:
    return np.random.default_rng(0).standard_normal((values // features, features)).round(5)


def _names(features: int = FEATURES) -> list[str]:
    return ["bag_id", "label", *(f"f{at}" for at in range(features))]


def _numbered(values: int) -> Iterator[tuple[int, list[float]]]:
    return ((at // BAG_SIZE, row.tolist()) for at, row in enumerate(_rows(values)))


def write_table(path: Path, values: int, features: int = FEATURES, shuffled: bool = False) -> None:
    rng, rows = np.random.default_rng(0), values // features
    bags = (rng.permutation(rows) if shuffled else np.arange(rows)) // BAG_SIZE
    schema = pa.schema(
        zip(_names(features), [pa.string(), pa.int64(), *[pa.float32()] * features], strict=True)
    )
    with (csv.CSVWriter if path.suffix == ".csv" else parquet.ParquetWriter)(path, schema) as writer:
        for block in np.array_split(bags, 1 + values // BLOCK_VALUES):
            numbers = rng.standard_normal((features, len(block)), np.float32)
            writer.write_table(
                pa.table([[f"bag-{bag}" for bag in block], block % 2, *numbers], schema=schema)
            )


def write_workbook(path: Path, values: int) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [_names(), *([bag, bag % 2, *row] for bag, row in _numbered(values))]:
        sheet.append(row)
    book.save(path)


def write_json_lines(path: Path, values: int) -> None:
    rows = ({"bag_id": bag, "label": bag % 2, "embedding": row} for bag, row in _numbered(values))
    path.write_bytes(b"\n".join(map(orjson.dumps, rows)))


def write_slides(folder: Path, values: int, suffix: str) -> None:
    folder.mkdir()
    features = _rows(SLIDE[0] * SLIDE[1], SLIDE[1]).astype(np.float32)
    for at in range(values // features.size):
        if suffix == ".npy":
            np.save(folder / f"{at}.npy", features)
            continue
        with h5py.File(folder / f"{at}.h5", "w") as file:
            file.update(features=features, coords=np.arange(2 * len(features)).reshape(-1, 2))


def write_birdnet(folder: Path, values: int) -> None:
    folder.mkdir()
    lines = [
        f"{3 * at}\t{3 * at + 3}\t{','.join(map(str, row))}\n" for at, row in enumerate(_rows(20_480, 1024))
    ]
    for at in range(values // 20_480):
        (folder / f"{at}.birdnet.embeddings.txt").write_text("".join(lines))


def write_arrays(path: Path, values: int) -> None:
    rows = _rows(values // (BAG_SIZE * FEATURES) * BAG_SIZE * FEATURES).astype(np.float32)
    bags = np.arange(len(rows)) // BAG_SIZE
    if path.suffix == ".mat":
        io.savemat(path, {"features": rows, "bag_ids": bags}, do_compression=True)
    else:
        np.savez(path, instances=rows, offsets=np.arange(0, len(rows) + 1, BAG_SIZE), bag_ids=np.unique(bags))


def write_arff(path: Path, values: int) -> None:
    header = "@relation r\n" + "".join(f"@attribute {name} numeric\n" for name in _names()) + "@data\n"
    path.write_text(header + "".join(f"{bag},{bag % 2},{str(row)[1:-1]}\n" for bag, row in _numbered(values)))


def write_c45(path: Path, values: int) -> None:
    rows = enumerate(_numbered(values))
    path.write_text(
        "".join(f"b{bag},i{at},{','.join(map(str, row))},{bag % 2}.\n" for at, (bag, row) in rows)
    )


def write_svmlight(path: Path, values: int) -> None:
    with path.open("w") as file:
        for at, (bag, row) in enumerate(_numbered(values)):
            file.write(f"{at}:{bag}:{bag % 2} {' '.join(f'{n}:{value}' for n, value in enumerate(row, 1))}\n")
