"""Time and memory to read synthetic tables into bags, against pyarrow parsing the same files and no more."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv, parquet

from benchmarks.reporting import print_table

BAG_SIZE = 32
BLOCK_VALUES = 2**22
# A process's own peak: ru_maxrss would include its parent's.
MEASURED = """
import re, sys, time, pyarrow.csv, pyarrow.parquet, nextbag, nextbag_ingest.readers.tables.instances
path, start = sys.argv[1], time.process_time()
{}
print(time.process_time() - start, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""
OURS = "for bag in nextbag.read(path): pass"
PARSERS = {
    ".csv": "for batch in pyarrow.csv.open_csv(path): pass",
    ".parquet": "for batch in pyarrow.parquet.ParquetFile(path).iter_batches(): pass",
}
CASES = {
    "CSV, 64 features": (".csv", 64, False),
    "CSV, 64 features, rows shuffled": (".csv", 64, True),
    "CSV, 1,024 features": (".csv", 1024, False),
    "Parquet, 64 features, rows shuffled": (".parquet", 64, True),
}


def write(path: Path, rows: int, features: int, shuffled: bool) -> None:
    rng = np.random.default_rng(0)
    bags = (rng.permutation(rows) if shuffled else np.arange(rows)) // BAG_SIZE
    names = ["bag_id", "label", *(f"f{at}" for at in range(features))]
    schema = pa.schema(zip(names, [pa.string(), pa.int64(), *[pa.float32()] * features], strict=True))
    with (csv.CSVWriter if path.suffix == ".csv" else parquet.ParquetWriter)(path, schema) as writer:
        for block in np.array_split(bags, 1 + rows * features // BLOCK_VALUES):
            values = rng.standard_normal((features, len(block)), np.float32)
            writer.write_table(pa.table([[f"bag-{bag}" for bag in block], block % 2, *values], schema=schema))


def measure(code: str, path: Path) -> tuple[float, float]:
    """CPU seconds after start-up, and peak MiB."""
    seconds, kib = subprocess.check_output([sys.executable, "-c", MEASURED.format(code), path]).split()
    return float(seconds), int(kib) / 1024


def main(millions: list[float]) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, (suffix, features, shuffled) in CASES.items():
            for size in millions:
                path = Path(folder, f"table{suffix}")
                write(path, int(size * 1e6 / features), features, shuffled)
                (ours, peak), (parser, _) = measure(OURS, path), measure(PARSERS[suffix], path)
                megabytes = path.stat().st_size / 1e6
                rows.append([name, f"{megabytes:,.0f}", f"{ours:.2f}", f"{parser:.2f}", f"{peak:.0f}"])
    print_table("Reading a table", ["Table", "MB", "CPU seconds", "pyarrow alone", "Peak MiB"], rows)


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument(
        "--millions", nargs="+", type=float, default=[1, 64], help="of values in each table"
    )
    main(arguments.parse_args().millions)
