"""The exports of reference managers and databases."""

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nextbag import read
from nextbag_ingest.citations import Copies, citation
from tests.ingest.samples import write

TITLE, ABSTRACT = '"Smart" seals in the cold', "They leak. We say why."
QUOTED = '"""Smart"" seals in the cold"'
EXPORTS = {
    "mendeley.ris": f"TY  - JOUR\nT1  - {TITLE}\nA1  - Ng, A.\nA1  - Li, B.\nY1  - 2020///\nJF  - Pumps\n"
    "N2  - They leak.\nWe say why.\nDO  - https://doi.org/10.1/AB\nER  -",
    "ovid.ris": f"Provider: A database\n\n1. \nTY  - JOUR\nTI  - {TITLE}\nAU  - Ng, A.\nAU  - Li, B.\n"
    "PY  - 2020\nT2  - Pumps\nAB  - They leak.\nDO  - 10.1/AB\nAB  - We say why.\n",
    "pubmed.txt": f"\nPMID- 7\nDP  - 2020 Feb\nTI  - {TITLE}\nLID - S17 [pii]\nLID - 10.1/AB [doi]\n"
    "AB  - They leak. We \n      say why.\nFAU - Ng, A.\nAU  - Ng A\nFAU - Li, B.\nJT  - Pumps\n",
    "pasted.ris": f"TY\xa0\xa0- JOUR\nTI \xa0\u2013 {TITLE}\nAU  - Ng, A.\nAU  - Li, B.\nPY  - 2020\n"
    f"JO  - Pumps\nAB  - {ABSTRACT}\nDO  - 10.1/AB\nER  - \n",
    "savedrecs.ciw": f"FN Clarivate\nVR 1.0\nPT J\nAU Ng, A.\n   Li, B.\nTI {TITLE}\nSO Pumps\nID SEALS\n"
    f"AB {ABSTRACT}\nPY 2020\nDI 10.1/AB\nER\n\nEF\n",
    "savedrecs.txt": "PT\tAU\tTI\tSO\tID\tAB\tU1\tU2\tZ9\tPY\tDI\n"
    f"J\tNg, A.; Li, B.\t{TITLE}\tPumps\tSEALS\t{ABSTRACT}\t1\t4\t2\t2020\t10.1/AB\t\n",
    "endnote.enw": f"%0 Journal Article\n%T {TITLE}\n%A Ng, A.\n%A Li, B.\n%J Pumps\n%D 2020\n%R 10.1/AB\n"
    f"%X {ABSTRACT}\n",
    "rayyan.csv": "key,title,year,month,journal,authors,abstract,doi,file\n"
    f'rayyan-1,{QUOTED},2020,2,Pumps,"Ng, A. and Li, B.",{ABSTRACT},10.1/AB,\n',
    "embase.csv": "Title,Original Title,Author Names,Source title,Publication Year,Abstract,DOI,PUI\n"
    f'{QUOTED},,"Ng, A.; Li, B.",Pumps,2020,{ABSTRACT},10.1/AB,L20\n',
    "abstrackr.csv": "(internal) id,title,abstract,journal,authors,year,doi,labeled_at,labeled_at\n"
    f'citations that are not yet labeled\n4,{QUOTED},{ABSTRACT},Pumps,"Ng, A.\n and Li, B.",2020,10.1/AB\n',
}


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_every_tools_export_gives_the_same_record(tmp_path, name, line_end):
    source = read(write(tmp_path, name, "\ufeff" + EXPORTS[name].replace("\n", line_end)))
    [bag] = source
    cited = {
        "title": TITLE,
        "authors": ["Ng, A.", "Li, B."],
        "source": "Pumps",
        "year": "2020",
        "doi": "10.1/AB",
    }
    assert cited.items() <= bag.meta["document"].items()
    assert (bag.media.data.decode(), source.left_out) == (f"{TITLE}\n\n{ABSTRACT}", {})
    assert bag.bag_id == ("7" if name == "pubmed.txt" else "10.1/AB")


def test_the_fields_of_a_tagged_file_are_columns(tmp_path):
    record = "TY  - JOUR\nTI  - Seals\nKW  - pump\ncold\nN1  - ASReview_relevant\nER  - \n"
    [bag] = source = read(write(tmp_path, "a.ris", record), text_column=["keywords", "title"])
    assert source.summary()["metadata columns"] == "type, notes"
    assert (bag.media.data, bag.label) == (b"Seals\n\npump; cold", "positive")


def test_a_record_keeps_its_name_when_others_come_before_it(tmp_path):
    first = read(write(tmp_path, "a.csv", "title,abstract\nSeals,They leak.\n")).bag_ids
    assert read(write(tmp_path, "b.csv", "title,abstract\nNew,One.\nSeals,They leak.\n")).bag_ids[1:] == first


def test_a_long_list_of_references_is_cut_to_fit(tmp_path):
    text = f"Title,Authors,Abstract,References\nSeals,Ng,[No abstract available],{'é' * 70_000}\n"
    [bag] = read(write(tmp_path, "a.csv", text))
    assert (len(orjson.dumps(bag.meta)) < 2**16, bag.meta["Authors"], bag.media.data) == (
        True,
        "Ng",
        b"Seals",
    )


def is_copy(one, other):
    copies = Copies()
    copies.add("one", {"document": one})
    return copies.find({"document": other}) == "one"


@given(st.lists(st.text("abcé1", min_size=1), min_size=1), st.sampled_from(["  ", " - ", "\n", "\u2010"]))
def test_case_and_punctuation_make_no_other_record(words, between):
    one, other = (f"T\n\n{body}" for body in (" ".join(words), between.join(words).upper() + "."))
    assert is_copy(citation(one, "T"), citation(other, "T"))
    assert not is_copy(citation(one, "T"), citation(other + "x", "T"))


def test_a_bare_title_is_not_enough_and_a_missing_doi_is_none():
    def editorial(**details):
        return citation("Editorial", "Editorial", **details)

    assert is_copy(editorial(year="2020", authors=["Ng, A."]), editorial(year="2020", authors=["Ng A"]))
    assert not is_copy(editorial(year="2020", doi="NA", pmid="0"), editorial(year="2021", doi="NA", pmid="0"))


def test_a_long_title_is_enough():
    title = "A survey of the leaks of pump seals in the cold winters of the far north"
    assert is_copy(citation(title, title, doi="10.1/a"), citation(title, title, year="2020"))


def test_the_sample_exports_are_read_whole(public_data):
    for path in (public_data / "citations").iterdir():
        source = read(path)
        titles = [bag.meta["document"]["title"] for bag in source]
        assert (len(titles), source.left_out) == (50 if path.name == "pubmed.ris" else 10, {}), path.name
