import csv
import json
import unicodedata
from datetime import UTC, datetime, timedelta

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nextbag import Bag, InputError, Media
from nextbag.campaign import FaultySheet, ImportedSheet, NoBagsLeft, read_sheet, write_sheet
from nextbag.campaign.cells import could_be, guarded, unguarded

FORMATS = ["csv", "xlsx", "jsonl"]
AWKWARD_IDS = [
    *["007", "7", "1E5", "=A1", "+1", "-x", "@home", "'quoted", "1.10", "2024-01-02", "MARCH1", "TRUE"],
    *["12345678901234567890", " padded ", 'a,"b";c', "two\nlines", "bell\x07", "画像/é.jpg", "NA"],
]


def load(path):
    if path.suffix == ".jsonl":
        return [json.loads(line) for line in path.read_text().splitlines()]
    if path.suffix == ".xlsx":
        header, *rows = openpyxl.load_workbook(path).worksheets[0].values
        return [dict(zip(header, row, strict=True)) for row in rows]
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(path, rows, **dialect):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0], **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


def fill(path, labels):
    """Types the labels into the first rows, and leaves the rest of the file as it is."""
    if path.suffix == ".xlsx":
        book = openpyxl.load_workbook(path)
        for number, label in enumerate(labels, 2):
            book.worksheets[0].cell(number, 2, label)
        book.save(path)
        return
    rows = load(path)
    for row, label in zip(rows, labels, strict=False):
        row["label"] = label
    if path.suffix == ".csv":
        save(path, rows)
    else:
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def labels_of(session):
    return {bag.bag_id: bag.label for bag in session.bags() if bag.label is not None}


@pytest.fixture
def make_session(client):
    def make(bag_ids=("a", "b", "c", "d", "e", "f"), details=lambda bag_id: {}, **chosen):
        made = client.create_session(model="nsk", **chosen)
        random = np.random.default_rng(0)
        made.add_bags([Bag(bag_id, random.normal(size=(2, 3)), **details(bag_id)) for bag_id in bag_ids])
        return made

    return make


@pytest.fixture
def sheet(tmp_path):
    return tmp_path / "round.csv"


@pytest.mark.parametrize("suffix", FORMATS)
def test_empty_rows_stay_open_and_a_second_import_changes_nothing(session, truth, tmp_path, suffix):
    path = tmp_path / f"round.{suffix}"
    bag_ids = write_sheet(session, path, 10, annotator="annotator-1").bag_ids
    fill(path, [truth[bag_id] for bag_id in bag_ids[:6]] + ["skip"])

    assert read_sheet(session, path) == ImportedSheet(6, 1, unchanged=0, empty=3, overruled=[])
    history = list(session.history())
    assert read_sheet(session, path) == ImportedSheet(0, 0, unchanged=7, empty=3, overruled=[])
    assert list(session.history()) == history
    assert {answer.annotator for answer in history} == {"annotator-1"}
    assert labels_of(session) == {bag_id: truth[bag_id] for bag_id in bag_ids[:6]}

    second = write_sheet(session, tmp_path / f"next.{suffix}", 10, annotator="annotator-1")
    assert second.still_open == 3
    assert set(second.bag_ids) & set(bag_ids) == set(bag_ids[7:])


def test_a_sheets_bags_go_to_nobody_else_for_two_weeks(session, sheet, tmp_path):
    first = write_sheet(session, sheet, 25)
    second = write_sheet(session, tmp_path / "other.csv", 25, annotator="annotator-2")
    nameless = [query.bag_id for query in session.next_query(25)]
    assert len({*first.bag_ids, *second.bag_ids, *nameless}) == 60 and len(nameless) == 10
    assert first.lease_expires_at > datetime.now(UTC) + timedelta(days=13)
    with pytest.raises(NoBagsLeft, match="other annotators hold"):
        write_sheet(session, tmp_path / "third.csv", annotator="annotator-3")


@pytest.mark.parametrize("suffix", FORMATS)
def test_awkward_ids_come_back_to_their_own_bags(make_session, tmp_path, suffix):
    classes = [f"class {number}" for number in range(len(AWKWARD_IDS))]
    session, path = make_session(AWKWARD_IDS, classes=classes), tmp_path / f"round.{suffix}"
    bag_ids = write_sheet(session, path).bag_ids
    fill(path, classes)
    read_sheet(session, path)
    assert labels_of(session) == dict(zip(bag_ids, classes, strict=True))
    session.delete()


def test_no_cell_is_a_formula_or_turns_into_a_number(make_session, tmp_path):
    session = make_session(["007", "1E5", "=A1", "42"], lambda bag_id: {"meta": {"note": "=1+1", "age": -3}})
    write_sheet(session, tmp_path / "round.csv")
    rows = load(tmp_path / "round.csv")
    assert {row["bag_id"] for row in rows} == {"'007", "'1E5", "'=A1", "42"}
    assert (rows[0]["meta.note"], rows[0]["meta.age"]) == ("'=1+1", "-3")

    write_sheet(session, tmp_path / "round.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "round.xlsx").worksheets[0]
    assert {cell.value for cell in cells["A"][1:]} == {"007", "1E5", "=A1", "42"}
    assert {(cell.data_type, cell.number_format) for cell in cells["A"]} == {("s", "@")}
    assert not any(cell.data_type == "f" for row in cells for cell in row)


def test_ids_that_a_spreadsheet_rewrote_are_found_by_their_row_key(make_session, sheet):
    rewritten = {"007": "7", "7": "7", "1E5": "1,00E+05", "12345678901234567890": "1.23457E+19"}
    rewritten["é"] = unicodedata.normalize("NFD", "é")
    classes = list("vwxyz")
    session = make_session(rewritten, classes=classes)
    bag_ids = write_sheet(session, sheet).bag_ids
    rows = [
        row | {"bag_id": rewritten[bag_id], "label": label}
        for row, bag_id, label in zip(load(sheet), bag_ids, classes, strict=True)
    ]
    read_sheet(session, save(sheet, rows[::-1], delimiter=";"))
    assert labels_of(session) == dict(zip(bag_ids, classes, strict=True))


@settings(derandomize=True, max_examples=300)
@given(st.text(min_size=1) | st.text("0123456789eE.-+'=@ ", min_size=1))
def test_a_guarded_cell_is_no_formula_and_reads_back(text):
    cell = guarded(text)
    assert not cell.lstrip().startswith(("=", "+", "-", "@"))
    assert unguarded(cell) == text
    assert could_be(cell.strip(), text)


def test_a_neighbouring_number_is_another_id():
    assert could_be("12345678901234500000", "12345678901234567890")
    assert not could_be("12345678901234567891", "12345678901234567890")
    assert not could_be("8", "007")


def test_every_faulty_row_is_listed_and_nothing_is_imported(session, sheet):
    write_sheet(session, sheet, 8)
    rows = [row | {"label": "positive"} for row in load(sheet)]
    rows[1]["label"] = "postive"
    rows[2]["bag_id"] = ""
    rows[3]["bag_id"] = rows[0]["bag_id"]  # as when one column alone is sorted
    rows[4] |= {"bag_id": "nowhere", "row_key": ""}
    rows[5]["row_key"] = "oops"
    rows[6] = rows[0] | {"label": "negative"}
    save(sheet, rows)
    with sheet.open("a") as file:
        file.write("bag-001,positive,negative,offline,key\n")

    with pytest.raises(FaultySheet) as refusal:
        read_sheet(session, sheet)
    causes = ["'postive'", "no bag_id", "written for", "no bag 'nowhere'", "row_key", "Row 2", "more cells"]
    assert list(refusal.value.faults) == [3, 4, 5, 6, 7, 8, 10]
    assert all(cause in fault for cause, fault in zip(causes, refusal.value.faults.values(), strict=True))
    assert not list(session.history())


def test_an_old_sheet_overrules_no_correction_or_undo(session, sheet, tmp_path):
    corrected, undone, edited, _ = write_sheet(session, sheet, 4).bag_ids
    fill(sheet, ["positive"] * 4)
    read_sheet(session, sheet)
    session.answer(corrected, "negative", final=True)
    session.undo(next(session.history(bag_id=undone)))

    fill(sheet, ["positive", "positive", "negative"])
    assert read_sheet(session, sheet) == ImportedSheet(1, 0, unchanged=3, empty=0, overruled=[2, 3])
    assert [session.bag(bag_id).label for bag_id in (corrected, undone, edited)] == [
        "negative",
        None,
        "negative",
    ]

    again = tmp_path / "again.csv"
    bag_ids = write_sheet(session, again, 60).bag_ids
    fill(again, ["positive" if bag_id == undone else "" for bag_id in bag_ids])
    assert read_sheet(session, again).labeled == 1


def test_a_row_that_contradicts_someone_elses_label_is_listed(session, sheet):
    contested, _ = write_sheet(session, sheet, 2).bag_ids
    session.answer(contested, "negative", annotator="annotator-2")
    fill(sheet, ["positive"] * 2)
    assert read_sheet(session, sheet) == ImportedSheet(2, 0, 0, 0, overruled=[], disputed=[2])
    assert [bag.bag_id for bag in session.review()] == [contested]


def test_a_sheet_is_refused_by_another_session_on_the_same_bags(make_session, sheet):
    write_sheet(make_session(), sheet, 1)
    fill(sheet, ["positive"])
    with pytest.raises(FaultySheet, match="not written for the session"):
        read_sheet(make_session(), sheet)


def test_a_sheet_made_by_hand_needs_only_ids_and_labels(make_session, sheet):
    session = make_session()
    sheet.write_text(
        "My labels\n\nLabel;Bag ID;Notes\n YES ;a;sure\n0;b;\nn/a;c;\n;;\nPositive;d;\n1;d;twice\n"
    )
    assert read_sheet(session, sheet, annotator="annotator-1") == ImportedSheet(
        3, 0, 0, empty=1, overruled=[]
    )
    assert labels_of(session) == {"a": "positive", "b": "negative", "d": "positive"}

    sheet.write_text("bag_id,verdict\na,positive\n")
    with pytest.raises(InputError, match="no column label"):
        read_sheet(session, sheet)


def test_a_typo_is_not_taken_for_the_rest_class(make_session, sheet):
    session = make_session(classes=["not cat", "cat"], positive_class="cat")
    sheet.write_text("bag_id,label\na,cta\nb,no\nc,Not Cat\n")
    with pytest.raises(FaultySheet) as refusal:
        read_sheet(session, sheet)
    assert list(refusal.value.faults) == [2]


def test_a_class_may_have_the_name_of_a_blank_or_a_skip(make_session, sheet):
    session = make_session(classes=["NA", "skip", "007", "-"])
    sheet.write_text("bag_id,label\na,NA\nb,skip\nc,007\nd,'-\ne,(skip)\n")
    assert read_sheet(session, sheet).skipped == 1
    assert labels_of(session) == {"a": "NA", "b": "skip", "c": "007", "d": "-"}


def test_several_classes_or_none(make_session, tmp_path):
    session = make_session(classes=["owl", "wren", "tit, blue"], multi_label=True)
    path = tmp_path / "round.jsonl"
    bag_ids = write_sheet(session, path).bag_ids
    fill(path, ["Wren; owl", "owl, wren", ["tit, blue", "owl"], "none", []])
    assert read_sheet(session, path).empty == 1
    expected = [["owl", "wren"], ["owl", "wren"], ["owl", "tit, blue"], [], []]
    assert labels_of(session) == dict(zip(bag_ids, expected, strict=False))


def test_two_annotators_sheets_are_two_votes(make_session, tmp_path):
    session = make_session(["a", "b"], answers_per_bag=2)
    for name, answers in {"001": {"a": 1, "b": 1}, "002": {"a": 1, "b": 0}}.items():
        path = tmp_path / f"{name}.csv"
        fill(path, [answers[bag_id] for bag_id in write_sheet(session, path, annotator=name).bag_ids])
        read_sheet(session, path)
    assert labels_of(session) == {"a": "positive"}
    assert [{vote.annotator for vote in bag.votes} for bag in session.review()] == [{"001", "002"}]
    assert read_sheet(session, tmp_path / "001.csv").overruled == []
    with pytest.raises(FaultySheet, match="annotator is '001'"):
        read_sheet(session, tmp_path / "001.csv", annotator="002")


def test_the_models_guess_is_shown_only_on_request(session, sheet, tmp_path):
    session.answer_many([{"bag_id": "bag-000", "label": 1}, {"bag_id": "bag-001", "label": 0}])
    write_sheet(session, sheet, 3)
    assert list(load(sheet)[0]) == ["bag_id", "label", "annotator", "row_key"]
    write_sheet(session, tmp_path / "guesses.csv", 3, predictions=True)
    assert {row["prediction"] for row in load(tmp_path / "guesses.csv")} <= {"positive", "negative"}


def test_media_and_viewer_links_come_with_the_sheet(make_session, tmp_path):
    media = {"../up": Media("image/png", b"\x89PNG\r\n\x1a\n"), "note": Media("text/plain", b"=Hello")}
    session = make_session(
        media, lambda bag_id: {"media": media[bag_id]}, viewer_url="https://viewer.example/{bag_id}"
    )
    write_sheet(session, tmp_path / "round.xlsx")
    rows = {row["bag_id"]: row for row in load(tmp_path / "round.xlsx")}
    assert rows["note"]["text"] == "=Hello"
    assert rows["../up"]["link"] == "https://viewer.example/..%2Fup"
    assert (tmp_path / rows["../up"]["media"]).read_bytes() == media["../up"].data
    assert (tmp_path / rows["../up"]["media"]).parent == tmp_path / "round-media"


@pytest.mark.parametrize(
    ("name", "cause"), [("round.csv", "exists"), ("round.pdf", "format"), ("missing/round.csv", "no folder")]
)
def test_a_bad_path_costs_no_answers_and_takes_no_leases(session, sheet, name, cause):
    sheet.write_text("answers")
    with pytest.raises(InputError, match=cause):
        write_sheet(session, sheet.parent / name)
    assert sheet.read_text() == "answers"
    assert not list(session.leases())


def test_a_round_on_the_command_line(cli, session, sheet):
    assert "Bags in" in cli("campaign", "write", session.id, sheet, "-n", 3).output
    fill(sheet, ["maybe", "positive", "perhaps"])
    refused = cli("campaign", "read", session.id, sheet)
    assert refused.exit_code == 1 and "row 2: 'maybe'" in refused.output and "row 4" in refused.output
    fill(sheet, ["negative", "positive", ""])
    assert (
        "2 labeled, 0 skipped, 0 already imported, 1 left"
        in cli("campaign", "read", session.id, sheet).output
    )


@pytest.mark.parametrize(("written_for", "cell", "option"), [("offline", "offline", "b"), ("a", "b", None)])
def test_a_sheet_that_someone_else_filled_in_frees_its_bags(make_session, sheet, written_for, cell, option):
    session = make_session(["x", "y", "z"], answers_per_bag=2)
    labeled, skipped, empty = write_sheet(session, sheet, annotator=written_for).bag_ids
    session.next_query(3, annotator="c")
    fill(sheet, ["positive", "skip"])
    read_sheet(session, save(sheet, [row | {"annotator": cell} for row in load(sheet)]), annotator=option)
    held = {(lease.annotator, lease.bag_id) for lease in session.leases()}
    assert held == {(written_for, empty), ("c", labeled), ("c", skipped), ("c", empty)}


@pytest.mark.parametrize("names", [(None, "a"), ("a", None)])
def test_one_sheet_read_with_and_without_a_name_is_not_two_votes(make_session, sheet, names):
    session = make_session(answers_per_bag=2)
    write_sheet(session, sheet, 2)
    fill(sheet, ["positive", "negative"])
    read_sheet(session, sheet, annotator=names[0])
    with pytest.raises(InputError, match="count twice"):
        read_sheet(session, sheet, annotator=names[1])
    assert len(list(session.history())) == 2

    read_sheet(session, save(sheet, [row | {"annotator": "b"} for row in load(sheet)]))
    assert len(labels_of(session)) == 2


def test_a_label_that_is_changed_to_a_skip_is_withdrawn(session, sheet):
    unsure, settled = write_sheet(session, sheet, 2).bag_ids
    for labels in (["negative", "negative"], ["positive", "negative"]):
        fill(sheet, labels)
        read_sheet(session, sheet)
    session.answer(settled, "positive", annotator="annotator-2")
    fill(sheet, ["skip", "skip"])
    assert read_sheet(session, sheet).skipped == 2
    assert labels_of(session) == {settled: "positive"}

    session.answer(unsure, "negative", annotator="offline")
    assert read_sheet(session, sheet).unchanged == 2
    assert session.bag(unsure).label == "negative"


def test_a_sheet_may_have_another_encoding_and_say_y_or_n(make_session, cli, sheet):
    session = make_session(bag_ids=["é", "b"])
    sheet.write_text("bag_id,label\né,Y\nb,n\n", encoding="cp1252")
    assert "--encoding cp1252" in cli("campaign", "read", session.id, sheet).stderr
    cli("campaign", "read", session.id, sheet, "--encoding", "cp1252")
    assert labels_of(session) == {"é": "positive", "b": "negative"}


def test_json_lines_may_mix_lists_and_words(make_session, tmp_path):
    session = make_session(classes=["owl", "wren"], multi_label=True)
    labels = {"a": ["owl", "wren"], "b": "owl", "c": []}
    for rows in (labels.items(), reversed(labels.items())):
        lines = (json.dumps({"bag_id": bag_id, "label": label}) for bag_id, label in rows)
        (tmp_path / "a.jsonl").write_text("\n".join(lines))
        read_sheet(session, tmp_path / "a.jsonl")
        assert labels_of(session) == labels | {"b": ["owl"]}
