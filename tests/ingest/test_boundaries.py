"""What the package shares with the rest of Nextbag, which it does not import."""

import dataclasses
from types import SimpleNamespace

import pytest

import nextbag
import nextbag_ingest
from nextbag import display
from nextbag_cli.reading import as_flag
from nextbag_ingest import citations, limits, source
from nextbag_schemas import limits as api_limits
from tests.ingest.samples import TABLE, write


def test_its_limits_are_the_apis():
    names = list(filter(str.isupper, vars(limits)))
    assert [getattr(limits, name) for name in names] == [getattr(api_limits, name) for name in names]


def test_its_bags_are_the_sdks():
    assert list(nextbag_ingest.Bag._fields) == [field.name for field in dataclasses.fields(nextbag.Bag)]
    assert source.CHECKSUM == display.CHECKSUM


def test_every_option_has_a_flag():
    for field in dataclasses.fields(nextbag_ingest.ReadOptions):
        assert field.name == "session_meta" or as_flag(field.name, None).startswith("--")


def test_each_front_end_words_an_option_in_its_own_way(tmp_path, cli):
    table = write(tmp_path, "a.csv", TABLE.replace("yes", "-1").replace("no", "0").replace("b3,", "b3,1"))
    with pytest.raises(nextbag.InputError, match="or `classes='-1,0,1'`") as caught:
        nextbag.read(table)
    assert caught.value.options == ["relabel", "classes"]
    assert "Give --relabel=-1= or --classes=-1,0,1." in cli("import", "none", table, "--dry-run").stderr


@pytest.mark.parametrize("columns", [{}, {"Author": "Ng, A.", "Journal": "Pumps"}])
def test_a_sheet_shows_a_citations_authors_and_source_once(columns):
    meta = columns | {citations.DOCUMENT: citations.citation("T", "T", ["Ng, A."], "Pumps")}
    assert list(display.shown_meta(SimpleNamespace(meta=meta)).values()) == ["Ng, A.", "Pumps"]
