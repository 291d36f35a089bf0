import pandas as pd
import pytest

from nextbag import InputError, read
from nextbag_ingest import ReadError
from nextbag_ingest.classes import Classes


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
        (['{"choices": ["b", "a"]}'], {"multi_label": True}, ["a", "b"], None, [("a", "b")]),
        ([["b"], ["a"], []], {}, ["a", "b"], None, ["b", "a", None]),
        (
            [1, 0, -1],
            {"relabel": {-1: None}},
            ["negative", "positive"],
            "positive",
            ["positive", "negative", None],
        ),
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
        (["tumor", "normal", "Unknown"], {"positive": "tumor"}, "'Unknown' may mean that there is no label"),
        (["a", "b", "[Not Available]"], {}, "may mean that there is no label"),
        (["a;b"], {}, "`multi_label`"),
        (["a", "b"], {"positive": "c"}, "'c'` is not one of the classes: a, b"),
        (["a", "d"], {"classes": ["a", "b"]}, "bag '1' is labeled 'd'"),
    ],
)
def test_unclear_labels_are_refused(labels, options, message):
    with pytest.raises(InputError, match=message):
        labeled(labels, **options)


def test_the_summary_shows_which_labels_were_taken_as_negative():
    summary = labeled(["owl", "wren", "crow", "crow"], positive="owl").summary()
    assert summary["read as not owl"] == "crow (2), wren (1)"


@pytest.mark.parametrize(
    "odd", ["tumour", "Tumors", "tumro", "possible tumor", "not reported", "'--", "[Not Available]", "n.d."]
)
@pytest.mark.parametrize("others", [["normal"], ["fat", "stroma"]])
def test_a_label_in_doubt_never_becomes_a_negative(odd, others):
    labels = ["tumor", odd, *others]
    with pytest.raises(InputError, match="Say what it means") as caught:
        labeled(labels, positive="tumor")
    assert repr(odd) in str(caught.value)
    for meaning in ("tumor", None):
        assert list(labeled(labels, positive="tumor", relabel={odd: meaning}))[1].label == meaning
    assert list(labeled(labels, positive="tumor", classes=labels))[1].label == "not tumor"


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        (["tumor", "carcinoma", "normal"], {}),
        (["tumor", "keine Angabe", "no tumor"], {}),
        (["tumor", "not reported"], {}),
        (["tumor", "tumour"], {}),
        (["1", "99", "0"], {}),
        (["tumor", "bone", "fat"], {"classes": ["tumor", "fat"]}),
        (["tumor", "bone", "fat"], {"classes": ["tumor", "fat", "stroma"]}),
    ],
)
def test_nor_does_one_that_is_foreign_to_the_others(labels, options):
    with pytest.raises(InputError, match=f"{labels[1]!r}.*Say what it means"):
        labeled(labels, positive=labels[0], **options)


@pytest.mark.parametrize(
    "labels",
    [
        ["male", "female"],
        ["relevant", "irrelevant"],
        ["typical", "atypical", "mixed"],
        ["HER2+", "HER2-"],
        ["+", "-"],
        ["class1", "class2", "class3"],
        ["tumor", "normal", "benign", "non-tumor"],
        ["1", "0", "2", "3"],
    ],
)
def test_other_classes_are_negative_without_a_question(labels):
    source = labeled(labels, positive=labels[0])
    assert [bag.label == source.positive_class for bag in source] == [True] + [False] * (len(labels) - 1)


def test_labels_are_put_in_an_existing_sessions_words():
    def in_session(labels, **options):
        source = labeled(labels, **options).ingested
        source.labels.use_classes(Classes(("tumor", "normal"), "tumor"))
        return [bag.label for bag in source]

    assert in_session([1, 0]) == in_session([1, -1], positive=1) == ["tumor", "normal"]
    with pytest.raises(ReadError, match="<positive>"):
        in_session(["sick", "well"])
    with pytest.raises(ReadError, match="positive class is tumor, not normal"):
        in_session(["tumor", "normal"], positive="normal")
