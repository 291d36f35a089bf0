import pandas as pd
import pytest

from nextbag import InputError, read
from nextbag_ingest import ReadError


def labeled(labels, **options):
    return read(pd.DataFrame({"bag": range(len(labels)), "label": labels, "f1": 0.5}), **options)


@pytest.mark.parametrize(
    ("labels", "options", "classes", "positive", "meanings"),
    [
        ([1.0, 0.0, None], {}, ["negative", "positive"], "positive", ["positive", "negative", None]),
        (["+1", -1, pd.NA], {}, ["negative", "positive"], "positive", ["positive", "negative", None]),
        (["1.000e+00"], {}, ["negative", "positive"], "positive", ["positive"]),
        ([True], {}, ["negative", "positive"], "positive", ["positive"]),
        (["Yes", "yes"], {}, ["no", "Yes"], "Yes", ["Yes", "Yes"]),
        (["tumor", "normal"], {}, ["normal", "tumor"], None, ["tumor", "normal"]),
        ([1, 2], {}, ["1", "2"], None, ["1", "2"]),
        (["ant", "bee"], {"positive": "Ant"}, ["bee", "ant"], "ant", ["ant", "bee"]),
        ([0, 1], {"positive": 0}, ["1", "0"], "0", ["0", "1"]),
        (["a", "b", "c"], {"positive": "b"}, ["not b", "b"], "b", ["not b", "b", "not b"]),
        (["+", "-", None], {"positive": "+"}, ["-", "+"], "+", ["+", "-", None]),
        (["a, b", "c"], {}, ["a, b", "c"], None, ["a, b", "c"]),
        (["a", "-", "b"], {}, ["a", "b"], None, ["a", None, "b"]),
        ([2], {"classes": [1, 2]}, ["1", "2"], None, ["2"]),
        (["a"], {"classes": "a,b"}, ["a", "b"], None, ["a"]),
        (["a"], {"classes": ["c", "a", "b"]}, ["c", "a", "b"], None, ["a"]),
        (["b; a", "a", ""], {"multi_label": True}, ["a", "b"], None, [("a", "b"), ("a",), None]),
        ([["b", "a"], []], {"multi_label": True}, ["a", "b"], None, [("a", "b"), ()]),
    ],
)
def test_labels_give_the_classes(labels, options, classes, positive, meanings):
    source = labeled(labels, **options)
    assert (source.classes, source.positive_class) == (classes, positive)
    assert [bag.label for bag in source] == meanings


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ([-1, 0, 1], {}, "-1 may be a class or may mean unlabeled"),
        (["tumor", "Tumor."], {}, "look alike"),
        (["a", "#REF!"], {"positive": "a"}, "'#REF!' is a spreadsheet's error"),
        (range(300), {}, "too many different labels"),
        (["wren", "wren, thrush"], {}, "`multi_label`"),
        (["tumor", "normal", "Unknown"], {"positive": "tumor"}, "'Unknown' would count as 'not tumor'"),
        (["a;b"], {}, "`multi_label`"),
        (["a", "b"], {"positive": "c"}, "'c'` is not one of the classes: a, b"),
        (["a", "d"], {"classes": ["a", "b"]}, "bag '1' is labeled 'd'"),
    ],
)
def test_unclear_labels_are_refused(labels, options, message):
    with pytest.raises(InputError, match=message):
        labeled(labels, **options)


def test_the_summary_shows_which_labels_were_taken_as_negative():
    summary = labeled(["tumor", "tumour", "normal", "normal"], positive="tumor").summary()
    assert summary["read as not tumor"] == "normal (2), tumour (1)"


def test_labels_are_put_in_an_existing_sessions_words():
    source = labeled([1, 0]).ingested
    source.use_classes(["tumor", "normal"], "tumor", False)
    assert [bag.label for bag in source] == ["tumor", "normal"]
    with pytest.raises(ReadError, match="<positive>"):
        labeled(["sick", "well"]).ingested.use_classes(["tumor", "normal"], "tumor", False)
    with pytest.raises(ReadError, match="positive class is tumor, not normal"):
        labeled(["tumor", "normal"], positive="normal").ingested.use_classes(
            ["tumor", "normal"], "tumor", False
        )
