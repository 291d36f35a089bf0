"""Results as RIS, and in the file that was imported."""

import csv
import uuid

import openpyxl
import pytest

from nextbag import Conflict, InvalidRequest, read
from nextbag.importing import import_data
from tests.ingest.samples import TABLE, write

RIS = (
    "TY  - JOUR\nTI  - Seals\nAU  - Ng, A.\nAB  - They leak.\nDO  - 10.1/s\nXY  - kept\nER  - \n\n"
    "TY  - JOUR\nTI  - Valves\nAB  - They stick.\nER  - \n"
)


@pytest.fixture(scope="module")
def screened(client, tmp_path_factory):
    path = write(tmp_path_factory.mktemp("in"), "refs.ris", RIS)
    session = import_data(client, uuid.uuid4().hex, path, classes="no,=yes", positive="=yes").session
    session.answer("10.1/s", "=yes")
    return session


def test_a_table_keeps_its_bytes_and_a_duplicate_gets_its_originals_label(tmp_path, screened, cli):
    lines = [
        "\ufeffMy search",
        "Title;Abstract;DOI",
        '"Seals";"In\nshort";10.1/S',
        "VALVES;They stick",
        "Other;No.;",
    ]
    source, target = write(tmp_path, "a.csv", "\r\n".join(lines)), tmp_path / "out.csv"
    assert cli("export", screened.id, target, "--source", source).exit_code == 0
    written = target.read_bytes().decode().split("\r\n")
    assert [after[: len(before)] for before, after in zip(lines, written, strict=True)] == lines
    seals, valves, other = csv.DictReader(written[1:], delimiter=";")
    assert [row["nextbag_label"] for row in (seals, valves, other)] == ["'=yes", "", None]
    assert valves["nextbag_bag_id"].startswith("valves-")


def test_a_workbook_keeps_its_sheets_and_formulas(tmp_path, screened):
    book = openpyxl.Workbook()
    for row in (["title", "doi", "n"], ["Seals", "10.1/s", "=1+1"]):
        book.active.append(row)
    book.create_sheet("Notes").append(["A note"])
    book.save(tmp_path / "a.xlsx")
    screened.export(tmp_path / "out.xlsx", source=tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    cells = [(cell.value, cell.data_type) for cell in book.active[2][2:4]]
    assert (cells, book.active["D1"].value, len(book.sheetnames)) == (
        [("=1+1", "f"), ("=yes", "s")],
        "nextbag_label",
        2,
    )


@pytest.mark.parametrize(
    "source", [None, RIS, "PMID- 1\nTI  - Seals\nAB  - They leak.\nFAU - Ng, A.\nAID - 10.1/s [doi]\n"]
)
def test_ris_reads_back_with_the_label_as_a_keyword(tmp_path, screened, source):
    screened.export(tmp_path / "out.ris", source=source and write(tmp_path, "a.txt", source))
    seals, *_ = read(tmp_path / "out.ris")
    assert (seals.media.data, seals.meta["keywords"]) == (b"Seals\n\nThey leak.", "nextbag:=yes")
    assert (seals.meta["authors"], seals.meta["doi"]) == ("Ng, A.", "10.1/s")
    assert ("XY  - kept" in (tmp_path / "out.ris").read_text()) == (source == RIS)


def test_each_row_of_a_table_of_instances_gets_its_bags_label(tmp_path, client, screened):
    table, target = write(tmp_path, "a.csv", TABLE), tmp_path / "out.csv"
    session = import_data(client, uuid.uuid4().hex, table).session
    session.export(target, source=table)
    rows = csv.DictReader(target.read_text().splitlines())
    assert [row["nextbag_label"] for row in rows] == ["yes", "no", "yes", ""]
    with pytest.raises(Conflict, match="holds none"):
        session.export(tmp_path / "out.ris")
    with pytest.raises(InvalidRequest, match=r"No row of a\.csv"):
        screened.export(target, source=table)
