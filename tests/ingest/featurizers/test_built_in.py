import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from nextbag_ingest.featurizers.regions import OWN_FEATURES, Regions
from nextbag_ingest.featurizers.splitting import MAX_SPAN_CHARACTERS, spans
from nextbag_ingest.featurizers.words import Words
from tests.ingest.samples import scene

REDNESS = 1


def test_a_regions_place_is_where_its_colour_is():
    instances, places = Regions().describe(scene())
    red = instances[:, REDNESS] > 0.5
    boxes = np.array([place["box"] for place in places])
    np.testing.assert_allclose(
        [*boxes[red, :2].min(axis=0), *boxes[red, 2:].max(axis=0)], [0, 0, 1 / 3, 0.5], atol=0.03
    )
    for box, place in zip(boxes, places, strict=True):
        outline = np.array(place["outline"])
        np.testing.assert_allclose([*outline.min(axis=0), *outline.max(axis=0)], box, atol=0.03)


def test_neighbours_are_north_east_south_and_west():
    instances, _ = Regions().describe(scene())
    red = instances[instances[:, REDNESS] > 0.5]
    north, east, south, west = red[:, OWN_FEATURES + REDNESS :: OWN_FEATURES].max(axis=0)
    assert min(east, south) > 0.5 > 0.1 > max(north, west)


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.sampled_from([1, 2, 31, 900]), st.sampled_from([1, 3, 64, 700]), st.sampled_from([1, 256]))
def test_any_picture_has_finite_features_and_a_place_for_each(width, height, levels):
    pixels = np.random.default_rng(0).integers(0, levels, (height, width, 3), np.uint8)
    instances, places = Regions().describe(Image.fromarray(pixels))
    assert instances.shape == (len(places), Regions.features)
    assert np.isfinite(instances).all()
    assert all(len(place["outline"]) >= 3 for place in places)


@pytest.mark.parametrize(
    "sentences",
    [
        ["It cost 3.5 euros, e.g. in Rome.", "J. Smith et al. disagree!", "Why?"],
        ['"Stop!" she said.', '"Never."', "He left."],
        ["今日は晴れ。", "明日は雨？"],  # noqa: RUF001
        ["Obst, z. B. Äpfel.", "Ю. Гагарин полетел.", "ሰላም ነው።", "End."],
        ["all in lower case.", "like this."],
    ],
)
def test_sentences(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in spans(text, "sentences")] == sentences


def test_list_items_and_text_without_stops_are_cut_too():
    assert spans("Buy:\n- tea\n1. milk", "sentences") == [(0, 4), (5, 10), (11, 18)]
    assert max(end - start for start, end in spans("word " * 1000, "sentences")) <= MAX_SPAN_CHARACTERS


@settings(derandomize=True, max_examples=200)
@given(st.text('aB1é💙 .!?。"-\n', max_size=60), st.sampled_from(["sentences", "paragraphs"]))
def test_spans_hold_every_word_once_and_in_order(text, split):
    passages = [text[start:end] for start, end in spans(text, split)]
    assert all(passage and passage == passage.strip() for passage in passages)
    assert [c for c in "".join(passages) if c.isalnum()] == [c for c in text if c.isalnum()]


@pytest.mark.parametrize(
    ("passage", "related", "unrelated"),
    [
        ("The pump leaks.", "Leaking pumps", "The train is late."),
        ("Wasserpumpe undicht", "zwei Pumpen", "Zug verspätet"),
        ("насосы протекают", "ремонт насоса", "поезд опоздал"),
        ("펌프가 고장났다", "펌프를 수리", "기차 지연"),
        ("我喜欢绿茶", "红茶", "火车晚点"),
    ],
)
def test_passages_are_alike_by_the_words_they_share_in_any_form(passage, related, unrelated):
    one, near, far = Words({}).describe([passage, related, unrelated]).astype(float)
    assert one @ near > one @ far + 0.15


def test_case_order_and_the_commonest_words_do_not_count():
    one, other, empty = Words({}).describe(["The CAFÉ serves tea.", "cafe\u0301 tea serves", "of the"])
    assert (one.tolist(), empty.any()) == (other.tolist(), False)


def test_features_change_only_with_the_version_on_record():
    """Sessions mix old bags with new ones. If this fails, raise the featurizer's version."""
    assert Words({}).describe(["tea"]).argmax() == 61
    np.testing.assert_allclose(
        Regions().describe(scene())[0][0, :OWN_FEATURES],
        [0.43, 0.74, 0.53, 1.1, 0.0, 0.0, 0.0, 0.0, 0.0],
        atol=0.02,
    )
