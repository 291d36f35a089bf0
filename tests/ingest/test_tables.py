import io
import json
import unicodedata
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from nextbag import InputError, read
from nextbag_ingest.rows import arrow_csv, delimited, frames, grid, spill
from tests.ingest.samples import BAGS, TABLE, plain, write

SAVED_AS = {
    "clean": TABLE,
    "byte-order mark": "\ufeff" + TABLE,
    "Windows": TABLE.replace("\n", "\r\n"),
    "old Mac": TABLE.replace("\n", "\r"),
    "tabs": TABLE.replace(",", "\t"),
    "decimal commas": TABLE.replace(",", ";").replace(".", ","),
    "sep line": "sep=;\n" + TABLE.replace(",", ";"),
    "spaces": TABLE.replace(",", ", "),
    "spaces and quotes": TABLE.replace(",yes", ', "yes"'),
    "titles": "Results, March\n\nFile,export.csv\n" + TABLE,
    "group headings": "Sample,,Measures,\n" + TABLE,
    "blank rows": TABLE.replace("\nb3", "\n\n,,,\nb3") + "\n\n",
    "a line of spaces": TABLE.replace("\nb3", "\n   \nb3"),
    "trailing separator": TABLE.replace("\n", ",\n"),
    "capitals": TABLE.replace("bag,label,f1", "Bag ID ,LABEL,F1").replace("b1,yes,0.25", "b1,YES,0.25"),
    "macOS accents": unicodedata.normalize("NFD", TABLE),
    "other numerals": TABLE.replace("-3", "\N{MINUS SIGN}3").replace("0.25", "2.5E-1"),
    "not applicable": TABLE.replace("b3,", "b3,N/A"),
    "two files joined": TABLE.replace("\nb3", "\nbag,label,f1,f2\nb3"),
    "code fence": f"```csv\n{TABLE}```\n",
    "pandas index": pd.read_csv(io.StringIO(TABLE)).to_csv(),
}


def use_arrow(monkeypatch):
    monkeypatch.setattr(grid, "SAMPLE_ROWS", 3)
    monkeypatch.setattr(delimited, "SAMPLE_ROWS", 3)
    monkeypatch.setattr(arrow_csv, "BLOCK_BYTES", 48)


@pytest.fixture(params=["row by row", "by Arrow"])
def either_parser(request, monkeypatch):
    if request.param == "by Arrow":
        use_arrow(monkeypatch)


@pytest.mark.parametrize("saved", SAVED_AS)
def test_a_table_as_people_save_it_gives_the_same_bags(tmp_path, saved, either_parser):
    assert plain(write(tmp_path, "a.CSV", SAVED_AS[saved])) == BAGS


def test_every_container_gives_the_same_bags(tmp_path):
    frame = pd.read_csv(io.StringIO(TABLE))
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_json(tmp_path / "a.json", orient="records")
    write(tmp_path, "a.jsonl", "\n".join(map(json.dumps, frame.to_dict("records"))))
    whole_bags = [{"bag_id": bag, "label": label, "instances": rows} for bag, label, rows in BAGS]
    write(tmp_path, "bags.json", json.dumps({"bags": whole_bags}))
    book = openpyxl.Workbook()
    for row in [list(frame), *frame.fillna("").to_numpy().tolist()]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    polars = pl.read_csv(io.StringIO(TABLE))
    frames = [
        frame,
        frame.set_index("bag"),
        frame.astype({"bag": "category"}),
        frame.convert_dtypes(),
        polars,
    ]
    for data in [*tmp_path.iterdir(), *frames, polars.with_columns(pl.col("bag").cast(pl.Categorical))]:
        assert plain(data) == BAGS


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2.5,7", ",7", "row 5: f1 is missing"),
        ("2.5,7", "2.5", "row 5: f2 is missing"),
        ("2.5,7", "#DIV/0!,7", "row 5: f1 is '#DIV/0!'"),
        ("2.5,7", "1e39,7", r"row 5: f1 is '1e\+?39'|row 5: f1 is '9+"),
        ("1200.5", '"1,200.5"', "row 4: f2 is '1,200.5'.*thousands"),
        ("\nb3", "\n\n", "row 6: the bag id is missing"),
        ("b1,yes,0.25", "\nb1,no,0.25", "row 5: bag 'b1' has the label 'no', but 'yes' in row 2"),
        ("2.5,7", "2.5,7,8", "row 5: 5 cells"),
        ("b3", "Total", "row 5: 'Total' looks like a row of totals"),
        ("b3", "1.23457E+11", r"row 5: a spreadsheet has rounded the bag id to 1.23457E\+11"),
        ("bag,", "thing,", "bag_column"),
        ("f2", "f1", "more than one column named 'f1'"),
    ],
)
def test_a_fault_is_reported_by_row(tmp_path, either_parser, old, new, message):
    with pytest.raises(InputError, match=message):
        read(write(tmp_path, "a.csv", TABLE.replace(old, new)))


def test_an_unclosed_quote_swallows_no_rows(tmp_path):
    rows = ["a,0.5,fine"] * 300 + ['a,0.5,"oops'] + ["b,0.5,fine"] * 5
    with pytest.raises(InputError, match="row 302: a quote"):
        read(write(tmp_path, "a.csv", "\n".join(["bag,f1,note", *rows])))


def test_a_feature_that_starts_with_missing_values_is_not_dropped(tmp_path):
    rows = ["a,0.5,NA"] * 300 + ["a,0.5,1.5"]
    with pytest.raises(InputError, match="hue starts out missing"):
        read(write(tmp_path, "a.csv", "\n".join(["bag,mass,hue", *rows])))


def test_a_txt_file_of_numbers_is_a_table(tmp_path):
    assert plain(write(tmp_path, "a.txt", TABLE.replace(",", "\t"))) == BAGS


def test_long_numeric_ids_stay_apart(tmp_path):
    lines = (json.dumps({"bag": 10**25 + at, "f1": 1}) for at in range(2))
    assert read(write(tmp_path, "a.jsonl", "\n".join(lines))).bag_ids == [str(10**25), str(10**25 + 1)]


def test_metadata_of_any_type_becomes_json():
    frame = pl.DataFrame({"bag": "a", "f1": 0.5, "day": date(2020, 1, 2), "tags": [["x"]], "raw": b"\xff"})
    [bag] = read(frame)
    assert json.loads(json.dumps(bag.meta)).items() >= {"day": "2020-01-02", "tags": ["x"]}.items()


def test_a_comma_that_may_group_thousands_is_not_guessed_at(tmp_path):
    with pytest.raises(InputError, match="row 2: f1 is '1,234'"):
        read(write(tmp_path, "a.tsv", "bag\tf1\na\t1,234\nb\t5,678\n"))


def test_birdnet_embeddings_keep_their_windows(tmp_path, either_parser):
    rows = ['/r/a.wav,0.0,3.0,"0.5,-1"', '/r/b.wav,0.0,3.0,"2,3"', '/r/a.wav,3.0,6.0,"1e-1,0"']
    first, second = read(write(tmp_path, "a.csv", "\n".join(["file_path,start,end,embedding", *rows])))
    assert (first.bag_id, second.instances.tolist()) == ("/r/a.wav", [[2, 3]])
    assert [place["window"] for place in first.instance_meta] == [[0, 3], [3, 6]]


def test_windows_may_have_decimal_commas(tmp_path):
    [bag] = read(write(tmp_path, "a.csv", "file_path;start;end;embedding\na.wav;1,5;4,5;0.5,-1\n"))
    assert (bag.instances.tolist(), bag.instance_meta[0]["window"]) == ([[0.5, -1]], [1.5, 4.5])


def test_a_vector_column_makes_the_others_metadata_and_float16_stays(tmp_path):
    vectors = pa.FixedSizeListArray.from_arrays(np.arange(6, dtype=np.float16), 2)
    columns = {
        "slide_id": [1, 2, 1],
        "case_id": ["p", "q", "p"],
        "age": [61, 45, 61],
        "blur": [0.1, 0.2, 0.3],
    }
    parquet.write_table(
        pa.table({**columns, "x": [0, 0, 5], "y": [1, 2, 3], "v": vectors}), tmp_path / "a.parquet"
    )
    bag = next(iter(read(tmp_path / "a.parquet")))
    assert (bag.bag_id, bag.group, bag.meta) == ("1", "p", {"age": 61})
    assert (bag.instances.dtype, bag.instances.tolist()) == (np.float16, [[0, 1], [4, 5]])
    assert bag.instance_meta[1] == {"blur": 0.3, "x": 5, "y": 3, "coords": [5, 3]}


@pytest.mark.parametrize(
    ("odd", "message"),
    [
        ("[1 2 3]", "has 3 values, where other rows have 2"),
        ("", "is missing"),
        ("[1 x]", "value 2 of"),
        ("[1 ... 2]", "saved shortened"),
    ],
)
def test_an_odd_vector_is_reported_by_row(tmp_path, odd, message):
    with pytest.raises(InputError, match=f"row 4: .*{message}"):
        read(write(tmp_path, "a.csv", f"bag,embedding\na,[0.5 1.]\na,[ 2 3]\nb,{odd}\n"))


def measurements(**columns):
    return pd.DataFrame({"bag": list("aaabbb"), "mass": np.linspace(0.1, 0.6, 6), "hue": 0.5, **columns})


@pytest.mark.parametrize(
    "name", ["instance_id", "Unnamed: 0", "instanceLabel", "fold", "target", "patch", "y_true"]
)
def test_a_column_named_like_an_id_or_label_is_no_feature(name):
    source = read(measurements(label=1, **{name: [4, 9, 2, 7, 4, 1]}))
    assert (source.features, source.summary()["metadata columns"]) == (2, name)


@pytest.mark.parametrize(
    "columns",
    [
        {"odd": [1, 1, 1, 0, 0, 0]},
        {"odd": [True, True, True, False, False, False]},
        {"odd": [11, 12, 13, 14, 15, 16]},
        {"odd": [0, 1, 2, 2, 1, 0]},
        {"odd": [0, 1, 0, 0, 0, 0]},
        {"odd": [0, 7, 3, 0, 0, 0], "f1": 0.5, "f2": 0.5, "f3": 0.5, "f4": 0.5},
    ],
)
def test_a_column_that_behaves_like_an_id_or_label_must_be_settled(columns):
    frame = measurements(**columns)
    with pytest.raises(InputError, match=r"'odd'.*label_column.*meta_columns='odd'` or `feature_columns"):
        read(frame)
    assert read(frame, meta_columns=["odd"]).features == frame.shape[1] - 2
    assert read(frame, feature_columns=["*"]).features == frame.shape[1] - 1


@pytest.mark.parametrize("name", ["soft_label", "tile_id"])
def test_an_id_or_label_need_not_be_whole(name):
    source = read(measurements(refractive_index=1.3, **{name: 0.1}))
    assert source.summary()["feature columns"] == "mass, hue, refractive_index"


def test_an_outcome_beside_numbered_features_must_be_settled_and_a_star_takes_no_id():
    frame = pd.DataFrame({"bag": list("aabb"), "f1": 0.5, "f2": 0.5, "months": [7.5, 7.5, 1.2, 1.2]})
    frame = frame.assign(tile_id=[4, 9, 1, 2], x=0, y=0, note="ok")
    with pytest.raises(InputError, match="'months' has one number for each bag"):
        read(frame)
    assert read(frame, feature_columns="*").summary()["feature columns"] == "f1, f2, months"


@pytest.mark.parametrize("stem", ["", "V"])
def test_a_label_is_noticed_among_columns_that_are_all_numbered(stem):
    frame = pd.DataFrame([[1, 7, 0.5], [1, 7, 1.5], [0, 9, 2.5], [0, 9, 0.5]]).add_prefix(stem)
    with pytest.raises(InputError, match=f"'{stem}0' has one number for each bag"):
        read(frame, bag_column=f"{stem}1")


def test_an_unusually_named_vector_is_the_features_only_if_it_outnumbers_the_other_measures():
    assert read(measurements(ecc=0.5, centroid=[[1.5, 2]] * 6)).ingested.feature_names == [
        "mass",
        "hue",
        "ecc",
    ]
    assert read(measurements(top1=0.5, top5=0.5, clip=[[0.5] * 8] * 6)).features == 8


@pytest.mark.parametrize("value", [b"\x00\x01", {"a": 0.5}, [[0.5, 1], [2, 3]], np.ones((2, 2))])
def test_features_in_a_form_that_is_not_read_do_not_become_metadata(value):
    with pytest.raises(InputError, match="features"):
        read(measurements(features=[value] * 6))


def test_what_is_no_frame_is_refused():
    for data in (np.ones((2, 2)), pd.Series([0.5]), pl.from_pandas(measurements()).lazy()):
        with pytest.raises(InputError, match="pandas or polars DataFrame, not"):
            read(data)


def test_a_column_of_tile_files_is_not_taken_for_the_bags():
    with pytest.raises(InputError, match="filename differs in every row"):
        read(measurements(filename=list("uvwxyz"), x=0, y=1).drop(columns="bag"))


def test_a_patient_is_the_group_before_a_studys_arm():
    assert next(iter(read(measurements(group="treated", case_id="p")))).group == "p"


def test_columns_by_number_leave_no_row_out(tmp_path):
    path = write(tmp_path, "a.tsv", "Good one.\t\nBad one.\tno\n")
    assert [bag.label for bag in read(path, text_column=1, label_column=2)] == [None, "no"]


def test_documents_are_joined_only_by_a_column_that_names_documents(tmp_path):
    path = write(tmp_path, "a.csv", "name,text\nAnn,Good.\nBob,Bad.\nAnn,Other.\n")
    with pytest.raises(InputError, match="share the name 'Ann'"):
        read(path)
    assert (len(read(path, bag_column="name")), len(read(path, meta_columns="name"))) == (2, 3)


def test_a_label_or_id_under_a_second_usual_name_must_be_settled():
    with pytest.raises(InputError, match=r"slide_id, filename.*bag_column"):
        read(
            measurements(filename=list("uvwxyz")).rename(columns={"bag": "slide_id"})[
                ["slide_id", "filename", "mass"]
            ]
        )
    with pytest.raises(InputError, match=r"id differs in every row.*bag_column"):
        read(measurements(id=range(6)).drop(columns="bag"))


def test_x_and_y_are_a_place_unless_they_are_all_there_is():
    frame = measurements(x=0.5, y=1.5)
    assert read(frame).summary()["feature columns"] == "mass, hue"
    assert read(frame[["bag", "x", "y"]]).summary()["feature columns"] == "x, y"


def test_a_table_without_a_header_is_known_by_its_shape_or_by_numbers(tmp_path):
    expected = [("7", "positive", [[0.5], [1.5]]), ("9", "negative", [[2.5]])]
    assert plain(write(tmp_path, "a.csv", "1,7,0.5\n1,7,1.5\n0,9,2.5\n")) == expected
    path = write(tmp_path, "b.csv", "0.5,7,1\n1.5,7,1\n2.5,9,0\n")
    with pytest.raises(InputError, match=r"no header.*bag_column"):
        read(path)
    assert plain(path, bag_column="2", label_column="3") == expected


def test_ids_and_codes_keep_their_spelling(tmp_path):
    bags = list(read(write(tmp_path, "a.csv", "bag,site_id,f1\n007,01,1\n7,12,2\nNA,12,3\n")))
    assert [(bag.bag_id, bag.meta["site_id"]) for bag in bags] == [("007", "01"), ("7", 12), ("NA", 12)]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.integers(0, 8), min_size=1, max_size=60), st.integers(1, 7), st.integers(1, 20), st.data())
def test_rows_in_any_order_and_any_batches_reach_their_bags(owners, batch_rows, chunk_rows, data):
    frame = pl.DataFrame({"bag": owners, "f1": np.arange(len(owners)), "row_id": np.arange(len(owners))})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(frames, "_batch_rows", lambda head: batch_rows)
        patch.setattr(spill, "CHUNK_ROWS", chunk_rows)
        source = read(frame)
        chosen = sorted(data.draw(st.sets(st.integers(0, len(source) - 1))))
        bags = list(source.bags(chosen))
    assert [int(bag.bag_id) for bag in bags] == [list(dict.fromkeys(owners))[at] for at in chosen]
    for bag in bags:
        rows = [row for row, owner in enumerate(owners) if owner == int(bag.bag_id)]
        assert bag.instances[:, 0].tolist() == rows
        assert [meta["row_id"] for meta in bag.instance_meta or [bag.meta]] == rows


SCREENING = "record_id,title,abstract,year,included\n7,Seals,They leak.,1,1\n8,Valves,,2,\n9,,No title.,3,0\n"


def texts(data, **options):
    return [bag.media.data.decode() for bag in read(data, **options)]


def test_a_screening_table_needs_no_option_and_loses_no_record(tmp_path):
    source = read(write(tmp_path, "a.csv", SCREENING))
    assert [(bag.bag_id, bag.label) for bag in source] == [("7", "positive"), ("8", None), ("9", "negative")]
    assert texts(tmp_path / "a.csv") == ["Seals\n\nThey leak.", "Valves", "No title."]
    assert (source.summary()["text columns"], source.left_out) == ("title, abstract", {})


def test_named_text_columns_all_count_with_the_title_first(tmp_path):
    path = write(tmp_path, "a.csv", "id,title,abstract,keywords\n1,Seals,They leak.,pumps\n")
    assert texts(path, text_column=["keywords", "abstract", "title"]) == ["Seals\n\npumps\n\nThey leak."]
    assert texts(path, text_column="abstract") == ["They leak."]


def test_titles_alone_are_documents_unless_there_are_measures(tmp_path):
    assert texts(write(tmp_path, "a.csv", "id,Title,Publication Year\n1,Seals,2001\n")) == ["Seals"]
    assert read(measurements(title="Seals")).summary()["feature columns"] == "mass, hue"


def test_the_summary_says_that_rows_were_joined(tmp_path):
    source = read(write(tmp_path, "a.txt", "id\ttext\n1\tOne.\n2\tTwo.\n1\tThree.\n"))
    assert source.summary()["rows joined"].startswith("3 rows became 2 documents")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_read_once_it_is_named(tmp_path, either_parser, encoding):
    path = write(tmp_path, "a.csv", TABLE.encode(encoding))
    with pytest.raises(InputError, match=f"not UTF-8.*encoding='{encoding}'"):
        read(path)
    assert plain(path, encoding=encoding) == BAGS


_UNTIDY = ["", "  ", ",,", "bag,f1,note", "c,2", "c,2,x,,", 'c, 2, "x, y"', 'c,2, "x ""y"""', 'c,2,"x\ny"']


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.sampled_from([*_UNTIDY, "a,1,z", "b,3,"]), max_size=30), st.sampled_from(["", "Title\n\n"])
)
def test_both_parsers_give_the_same_bags_and_row_numbers(tmp_path_factory, rows, title):
    lines = [title + "bag,f1,note", *["a,1,z"] * 3, *rows]
    good, bad = (
        write(tmp_path_factory.getbasetemp(), f"{n}.csv", "\n".join([*lines, f"d,{n},"])) for n in "4x"
    )

    def outcome():
        with pytest.raises(InputError) as refusal:
            read(bad)
        return str(refusal.value), [
            (b.bag_id, b.instances.tolist(), b.meta, b.instance_meta) for b in read(good)
        ]

    by_python = outcome()
    with pytest.MonkeyPatch.context() as patch:
        use_arrow(patch)
        assert outcome() == by_python
