"""Each reader on a small and a large input, beside its library parsing the same files and no more.

Features are read into bags, and documents into their text and citation. Needs the `peers` group.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks import sample_features as features
from benchmarks.reporting import print_table
from benchmarks.sample_documents import write_documents

# The first run loads the libraries. A process's own peak: ru_maxrss would include its parent's.
MEASURED = """
import re, sys, time
from pathlib import Path
def run(path):
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    {}
def seconds(path):
    start = time.process_time()
    run(Path(path))
    return time.process_time() - start
print(min(seconds(sys.argv[1]) for _ in range(4)), min(seconds(sys.argv[2]) for _ in range(2)))
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""
BAGS = "import nextbag; all(nextbag.read(path))"
TEXTS = "import nextbag; source = nextbag.read(path).ingested; all(source.media(range(len(source))))"
MAIL = "email.message_from_bytes({}, policy=email.policy.default)"
MAIL_READ = "all((m['subject'], m['from'], m['date'], m.get_body().get_content()) for m in messages)"


class Case(NamedTuple):
    suffix: str
    write: Callable[[Path, int], None]
    sizes: tuple[int, int]
    library: str
    bare: str
    ours: str = BAGS


def documents(kind: str, large: int, library: str, bare: str) -> Case:
    suffix = "" if kind in ("eml", "txt") else f".{kind}"
    return Case(suffix, partial(write_documents, kind=kind), (large // 20, large), library, bare, TEXTS)


ARROW_CSV = "pyarrow", "from pyarrow import csv; all(csv.open_csv(path))"
LARGE, MEDIUM, SMALL = (10**6, 32 * 10**6), (10**5, 2 * 10**6), (10**4, 2 * 10**5)
CASES = {
    "CSV": Case(".csv", features.write_table, LARGE, *ARROW_CSV),
    "CSV, rows shuffled": Case(".csv", partial(features.write_table, shuffled=True), LARGE, *ARROW_CSV),
    "CSV, 1,024 features": Case(".csv", partial(features.write_table, features=1024), LARGE, *ARROW_CSV),
    "Parquet": Case(
        ".parquet",
        features.write_table,
        LARGE,
        "pyarrow",
        "from pyarrow import parquet; all(parquet.ParquetFile(path).iter_batches())",
    ),
    "XLSX": Case(
        ".xlsx",
        features.write_workbook,
        SMALL,
        "openpyxl",
        "import openpyxl; all(openpyxl.load_workbook(path, read_only=True).active.values)",
    ),
    "JSON Lines": Case(
        ".jsonl", features.write_json_lines, MEDIUM, "json", "import json; all(map(json.loads, path.open()))"
    ),
    "HDF5 files": Case(
        "",
        partial(features.write_slides, suffix=".h5"),
        (2 * 10**6, 10**8),
        "h5py",
        "import h5py; all([d[:] for d in h5py.File(file).values()] for file in files)",
    ),
    "NumPy files": Case(
        "",
        partial(features.write_slides, suffix=".npy"),
        (2 * 10**6, 10**8),
        "NumPy",
        "import numpy; all(numpy.load(file).size for file in files)",
    ),
    "NumPy archive": Case(
        ".npz", features.write_arrays, LARGE, "NumPy", "import numpy; dict(numpy.load(path))"
    ),
    "BirdNET": Case(
        "",
        features.write_birdnet,
        MEDIUM,
        "NumPy",
        "import numpy; all(numpy.loadtxt(f, delimiter=',', usecols=range(1, 1024)).size for f in files)",
    ),
    "MATLAB": Case(".mat", features.write_arrays, MEDIUM, "SciPy", "import scipy.io; scipy.io.loadmat(path)"),
    "ARFF": Case(
        ".arff", features.write_arff, SMALL, "SciPy", "from scipy.io import arff; arff.loadarff(path)"
    ),
    "C4.5": Case(
        ".data",
        features.write_c45,
        MEDIUM,
        "csv",
        "import csv; all([*map(float, row[2:])] for row in csv.reader(path.open()))",
    ),
    "SVMlight": Case(
        ".svm",
        features.write_svmlight,
        MEDIUM,
        "scikit-learn",
        "import io, sklearn.datasets as d; "
        "d.load_svmlight_file(io.BytesIO(b''.join(line.split(b':', 2)[2] for line in path.open('rb'))))",
    ),
    "PDF": documents(
        "pdf",
        2000,
        "PDFium",
        "import pypdfium2 as p; all(page.get_textpage().get_text_range() for page in p.PdfDocument(path))",
    ),
    "DOCX": documents(
        "docx", 2000, "python-docx", "import docx; [p.text for p in docx.Document(path).paragraphs]"
    ),
    "HTML": documents(
        "html", 2000, "lxml", "import lxml.html; lxml.html.parse(path).getroot().text_content()"
    ),
    "E-mail files": documents(
        "eml",
        500,
        "email",
        f"import email.policy; messages = ({MAIL.format('f.read_bytes()')} for f in files); {MAIL_READ}",
    ),
    "Mailbox": documents(
        "mbox",
        500,
        "mailbox",
        "import email.policy, mailbox; box = mailbox.mbox(path); "
        f"messages = ({MAIL.format('box.get_bytes(key)')} for key in box.keys()); {MAIL_READ}",
    ),
    "Text files": documents("txt", 5000, "Python", "all(file.read_text() for file in files)"),
    "RIS": documents("ris", 20_000, "rispy", "import rispy; rispy.load(path)"),
    "CSV of citations": documents("csv", 20_000, "csv", "import csv; all(csv.DictReader(path.open()))"),
}


def measure(code: str, paths: list[Path]) -> list[float]:
    """CPU seconds for each input, and peak KiB."""
    return list(
        map(float, subprocess.check_output([sys.executable, "-c", MEASURED.format(code), *paths]).split())
    )


def row(name: str, case: Case) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{size}{case.suffix}") for size in case.sizes]
        for path, size in zip(paths, case.sizes, strict=True):
            case.write(path, size)
        (*ours, peak), (*bare, _) = measure(case.ours, paths), measure(case.bare, paths)
        megabytes = [sum(file.stat().st_size for file in [*p.glob("*")] or [p]) / 1e6 for p in paths]
    sizes = zip(megabytes, ours, bare, strict=True)
    cells = [f"{mb:.3g} MB: {1000 * own:,.0f} ms, {own / other:.1f} times" for mb, own, other in sizes]
    return [name, case.library, *cells, f"{peak / 1024:.0f}"]


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("cases", nargs="*", help=f"default: all of {'; '.join(CASES)}")
    rows = (row(name, CASES[name]) for name in arguments.parse_args().cases or CASES)
    print_table("Reading", ["Input", "Library", "Small", "Large", "Peak MiB"], rows)
