import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nextbag
from nextbag_ingest.featurizers.splitting import title_end
from nextbag_ingest.featurizers.terms import Terms

describe = Terms({}).describe


@pytest.mark.parametrize(
    ("passage", "related", "unrelated"),
    [
        ("The pump leaks.", "Leaking pumps", "A train is late."),
        ("насосы протекают", "ремонт насоса", "поезд опоздал"),
        ("펌프가 고장났다", "펌프를 수리", "기차 지연"),
        ("我喜欢绿茶", "红茶", "火车晚点"),
        ("ポンプが壊れた", "新しいポンプ", "電車の遅延"),
        ("ปั๊มน้ำรั่ว", "ซ่อมปั๊มน้ำ", "เบาะขาด"),
        ("पंप खराब है।", "नया पंप", "गाड़ी लेट"),
    ],
)
def test_passages_share_features_by_the_words_they_share_in_any_form(passage, related, unrelated):
    instances = describe([passage, related, unrelated])
    _, near, far = (instances @ instances.T).toarray()[0]
    assert near > 3 * far


def test_case_accents_and_punctuation_do_not_count_but_order_does():
    one, same, turned = describe(
        ["The CAFÉ serves ﬁne tea.", "the cafe\u0301, serves fine tea", "fine tea the cafe serves"]
    ).toarray()
    assert (one == same).all()
    assert (one != turned).sum() == 2


def test_features_change_only_with_the_version_on_record():
    """Sessions mix old bags with new ones. If this fails, raise the featurizer's version."""
    instances = describe(["Tea, watermelon"])
    assert dict(zip(instances.indices.tolist(), instances.data.tolist(), strict=True)) == {
        33697: 1.0,
        212487: 0.5,
        501444: 1.0,
        527670: 0.5,
        593961: 0.75,
    }


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.text(max_size=20) | st.text("ab ,é茶", max_size=20), min_size=1, max_size=5))
def test_a_passage_has_the_same_features_in_any_company(passages):
    instances = describe(passages)
    assert instances.has_canonical_format
    assert (instances.dtype, instances.indices.dtype) == (np.float32, np.int32)
    assert (instances.data > 0).all()
    for row, passage in enumerate(passages):
        assert (instances[[row]] != describe([passage])).nnz == 0


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Tea. A trial\n\nIt works.", "Tea. A trial"),
        ("Tea. It works.\n\n", ""),
        ("Tea " * 200 + "\n\nYes.", ""),
    ],
)
def test_a_title_is_a_short_paragraph_before_others(text, title):
    assert text[: title_end(text)] == title


def test_a_title_counts_three_times_from_a_table_or_a_file(tmp_path):
    (tmp_path / "papers.csv").write_text("id,title,abstract\na,Tea,Tea works. Always.\n")
    (tmp_path / "a.txt").write_text("Tea\n\nTea works. Always.")
    for name in "papers.csv", "a.txt":
        [bag] = nextbag.read(tmp_path / name)
        assert bag.instances.max(axis=1).toarray().tolist() == [3, 1, 1]


def test_numbers_differ_as_words_and_agree_in_pairs():
    one, other, unlike = describe(["n = 48", "n = 73", "48 = n"])
    assert (one != other).sum() == 2
    assert (one != unlike).sum() == 4
