import csv
import io

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nextbag_ingest import ReadError, ReadOptions
from nextbag_ingest.rows import open_table
from nextbag_ingest.rows.merged_cells import merged_cells
from tests.ingest.samples import write


def rows_of(path, expect=(), **options):
    """The names, and each row's number and cells."""
    table = open_table(path, expect, ReadOptions(**options))
    batches = (
        zip(batch.rows, *(c.to_pylist() for c in batch.columns), strict=True) for batch in table.batches(())
    )
    return table.names, [(number, cells) for batch in batches for number, *cells in batch]


def test_rows_are_numbered_as_a_spreadsheet_shows_them(tmp_path):
    text = 'Export of today\n\nBag ID,Label,Note\n007, yes,"two\nlines"\n,,\nb\n'
    names, rows = rows_of(write(tmp_path, "a.csv", text))
    assert (names, rows) == (
        ["Bag ID", "Label", "Note"],
        [(4, ["007", "yes", "two\nlines"]), (6, ["b", "", ""])],
    )


def test_an_overlong_row_is_not_taken_for_the_header(tmp_path):
    names, rows = rows_of(write(tmp_path, "a.csv", "bag_id,label\na,yes,sure of it\nb,no\n"), {"bag_id"})
    assert (names, rows[0]) == (["bag_id", "label"], (2, ["a", "yes", "sure of it"]))


def test_a_workbook_is_read_past_its_cover_sheet_but_not_guessed_among_tables(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    for row in (["bag", "label"], [7.0, True]):
        (book["one"] if "one" in book else book.create_sheet("one")).append(row)
    book.save(tmp_path / "a.xlsx")
    assert rows_of(tmp_path / "a.xlsx")[1] == [(2, ["7", "true"])]

    book.copy_worksheet(book["one"]).title = "two"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(ReadError, match=r"one, two.*<sheet>"):
        rows_of(tmp_path / "a.xlsx")
    assert rows_of(tmp_path / "a.xlsx", sheet="two")[0] == ["bag", "label"]


def test_a_merged_cell_holds_for_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Cohort"], ["patient", "slide", "label"], [], ["p", "a", "yes"], [None, "b"], [None, "c"]):
        book.active.append(row)
    for cells in ("A1:C1", "A2:A3", "A4:A6", "C4:C5"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    rows = [cells for _, cells in rows_of(tmp_path / "a.xlsx")[1]]
    assert rows == [["p", "a", "yes"], ["p", "b", "yes"], ["p", "c", ""]]


def test_openpyxls_private_api_still_gives_a_sheets_xml(tmp_path):
    book = openpyxl.Workbook()
    book.active.merge_cells("B2:C4")
    book.save(tmp_path / "a.xlsx")
    assert merged_cells(openpyxl.load_workbook(tmp_path / "a.xlsx", read_only=True).active) == {2: [(1, 4)]}


def test_a_value_that_is_also_a_usual_name_makes_no_header(tmp_path):
    path = write(tmp_path, "a.csv", '"",slide,label\nr1,a,case\n')
    assert rows_of(path, expect={"slide", "label", "case"})[0] == ["", "slide", "label"]


def test_a_json_key_may_first_appear_on_the_last_line(tmp_path):
    table = rows_of(write(tmp_path, "a.jsonl", '{"bag": 1}\n\n{"label": "yes", "bag": 2}'))
    assert table[1] == [(1, [1, None]), (3, [2, "yes"])]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"", "is empty"),
        ("a.csv", "bag,label\né,1\n".encode("cp1252"), "not UTF-8"),
        ("a.csv", 'bag,label\na,"yes\nb,no\n', "row 2: a quote"),
        ("a.jsonl", '{"bag": 1}\n{"bag": 2,}\n', "row 2: not one JSON object"),
        ("a.jsonl", '{"bag": 1}\n5\n', "row 2: expected a JSON object"),
        ("a.xlsx", "bag,label\n", "cannot be read as an Excel workbook"),
        ("a.xls", "", r"\.xlsx or CSV"),
        ("a.csv.gz", b"\x1f\x8b", r"\.gz files are not read"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, name, content, message):
    with pytest.raises(ReadError, match=message):
        rows_of(write(tmp_path, name, content))


_CELLS = st.text('ab1 ,;|\t"\né', min_size=1, max_size=6).map(str.strip).filter(bool)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.lists(_CELLS, min_size=3, max_size=3), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_whatever_a_csv_writer_writes_comes_back(tmp_path_factory, rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([["bag", "label", "note"], *rows])
    table = rows_of(write(tmp_path_factory.getbasetemp(), "round.csv", text.getvalue()), expect={"bag"})
    assert [cells for _, cells in table[1]] == rows
