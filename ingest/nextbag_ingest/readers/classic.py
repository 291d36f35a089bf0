"""The text formats of the multiple-instance literature: Weka's ARFF, C4.5 and MIL SVMlight."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.lib.recfunctions import structured_to_unstructured

from nextbag_ingest.contents import Contents, check_width
from nextbag_ingest.errors import Option, ReadError, reading
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.readers.tables.instances import table_contents
from nextbag_ingest.rows import cells
from nextbag_ingest.rows.frames import from_frame
from nextbag_ingest.rows.grouping import Block, group_blocks
from nextbag_ingest.rows.table import PYTHON_BATCH_VALUES, batched
from nextbag_ingest.text import listing


def read_arff(path: Path, options: ReadOptions) -> Contents:
    from scipy.io import arff

    with reading(path, "ARFF"):
        lines = list(_lines(path, options, comment="%"))
        data, header = arff.loadarff(io.StringIO("\n".join(line for _, line in lines) + "\n"))
    names, kinds = header.names(), header.types()
    if "relational" not in kinds:
        columns = [_arff_column(data[name]) for name in names]
        return table_contents(from_frame(pa.table(columns, names=names), str(path), "ARFF"), options)
    classes = names[2:] if len(names) > 3 else []
    if kinds.index("relational") != 1 or any(set(header[name][1] or "?") - {"0", "1"} for name in classes):
        raise ReadError(
            f"{path}: expected a bag id, a relational attribute and a class, or a 0 or 1 for each class, "
            f"not {listing(names)}"
        )
    if not len(data):
        raise ReadError(f"{path} has no rows below @data")
    bags = data[names[1]]
    if nominal := [name for name in bags[0].dtype.names if bags[0].dtype[name].kind != "f"]:
        raise ReadError(
            f"{path}: features must be numeric, unlike {listing(nominal)}. Apply Weka's NominalToBinary."
        )
    owners = np.repeat(np.arange(len(bags)), [len(bag) for bag in bags])
    labels = _arff_classes(data, classes) if classes else _arff_column(data[names[2]]) if names[2:] else None
    block = Block(
        rows=np.array([number for number, _ in lines[-len(bags) :]])[owners],
        bag=_arff_column(data[names[0]]).take(owners),
        instances=structured_to_unstructured(np.concatenate(bags)),
        label=None if labels is None else labels.take(owners),
    )
    contents = group_blocks(path, "Weka relational ARFF", [block])
    contents.notes = {"bag attribute": names[0], "instances attribute": names[1]}
    contents.notes |= {"label attribute": listing(names[2:])} if names[2:] else {}
    contents.classes = classes
    return contents


def read_c45(path: Path, options: ReadOptions) -> Contents:
    path = path.with_suffix(".data") if path.suffix.lower() == ".names" else path
    with reading(path, "C4.5 data"):
        if (names := path.with_suffix(".names")).is_file():
            # UCI's .names files are often prose in any encoding; only a C4.5 declaration counts.
            kinds = re.findall(rb"(?m)^[^|:\n]+:[ \t]*(\S+)", names.read_bytes())
            if any(kind.startswith(b"continuous") for kind in kinds[:2]):
                raise _other_fields(path)
        contents = group_blocks(path, "C4.5", _c45_blocks(path, options))
    contents.notes["fields"] = "bag, instance name, features, label"
    return contents


def read_svmlight(path: Path, options: ReadOptions) -> Contents:
    with reading(path, "SVMlight"):
        contents = group_blocks(path, "MIL SVMlight", _svmlight_blocks(path, options))
    contents.omits_zeros = True
    return contents


def _other_fields(path: Path) -> ReadError:
    return ReadError(
        f"{path} does not start with a bag and an instance name. Give its columns by number, such as ",
        Option("bag_column", "1"),
        " and ",
        Option("label_column", "2"),
        ".",
    )


def _arff_column(values: Any) -> pa.Array:
    return pa.array(np.char.decode(values).tolist() if values.dtype.kind == "S" else values)


def _arff_classes(data: Any, classes: list[str]) -> pa.Array:
    """MIML's form. A bag for which any class is unknown stays unlabeled."""
    rows = zip(*(data[name] for name in classes), strict=True)
    chosen = (None if b"?" in row else compress(classes, (value == b"1" for value in row)) for row in rows)
    return pa.array(["" if names is None else f"[{';'.join(names)}]" for names in chosen])


def _c45_blocks(path: Path, options: ReadOptions) -> Iterator[Block]:
    def rows() -> Iterator[tuple[int, list[str]]]:
        for number, line in _lines(path, options, comment="|"):
            yield number, next(csv.reader([line.removesuffix(".")], skipinitialspace=True))

    first, fields = next(rows(), (0, []))
    width = len(fields)
    for batch in batched(rows(), PYTHON_BATCH_VALUES // max(1, width)):
        for number, fields in batch:
            if len(fields) != width or width < 4:
                raise ReadError(
                    f"{path}, row {number}: expected a bag, an instance, features and a label"
                    + (f": {width} fields as in row {first}, not {len(fields)}" if number > first else "")
                )
        bag, name, *features, label = map(pa.array, zip(*(fields for _, fields in batch), strict=True))
        if not all(cells.is_whole(column) for column in (bag, name)):
            raise _other_fields(path)
        instances = np.column_stack([cells.numbers(column) for column in features])
        yield Block(np.array([number for number, _ in batch]), bag, instances, label, meta={"name": name})


def _svmlight_blocks(path: Path, options: ReadOptions) -> Iterator[Block]:
    from sklearn.datasets import load_svmlight_file

    def parse(lines: list[str]) -> Any:
        text = "".join(f"0 {line}\n" for line in lines)
        return load_svmlight_file(io.BytesIO(text.encode()), n_features=last + 1, zero_based=True)[0]

    # Zeros are left out, so only a whole pass shows how many features there are.
    first, last = 1, 0
    for number, _, pairs in _svmlight_rows(path, options):
        if pairs:
            with reading(f"{path}, row {number},", "index:value pairs"):
                first = min(first, int(pairs.partition(":")[0]))
                last = max(last, int(pairs.rsplit(maxsplit=1)[-1].partition(":")[0]))
    check_width(str(path), last + 1 - first)
    for batch in batched(_svmlight_rows(path, options), PYTHON_BATCH_VALUES // (last + 1)):
        numbers, heads, lines = zip(*batch, strict=True)
        try:
            matrix = parse(list(lines))
        except ValueError:
            for number, _, pairs in batch:
                with reading(f"{path}, row {number},", "index:value pairs"):
                    parse([pairs])
            raise
        _, bag, label = map(pa.array, zip(*heads, strict=True))
        yield Block(np.array(numbers), bag, matrix.toarray()[:, first:], label)


def _svmlight_rows(path: Path, options: ReadOptions) -> Iterator[tuple[int, list[str], str]]:
    for at, (number, line) in enumerate(_lines(path, options, comment="#")):
        if at == 0 and all(map(str.isdigit, line.split())):  # Some programs first count rows and features.
            continue
        head, *pairs = line.partition("#")[0].split(maxsplit=1)
        if head.count(":") != 2:
            raise ReadError(f"{path}, row {number}: expected instance:bag:label, not {head[:40]!r}")
        yield number, head.split(":"), "".join(pairs)


def _lines(path: Path, options: ReadOptions, comment: str) -> Iterator[tuple[int, str]]:
    with path.open(encoding=options.codec) as file:
        for number, line in enumerate(map(str.strip, file), 1):
            if line and not line.startswith(comment):
                yield number, line
