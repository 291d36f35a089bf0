import pytest

from nextbag_ingest import ReadError, ReadOptions, featurize_words, read


@pytest.mark.parametrize("featurizer", ["terms", "words"])
def test_words_get_the_features_of_a_document(tmp_path, featurizer):
    (tmp_path / "a.txt").write_text(text := "Vessels grow. Tumours follow them.")
    source = read(tmp_path, ReadOptions(featurizer=featurizer))
    instances = featurize_words(source.featurizer, text)
    assert instances.shape[0] == 2
    assert abs(instances - next(iter(source)).instances).sum() == 0


@pytest.mark.parametrize("record", [None, {"name": "regions", "version": 1}])
def test_features_that_take_no_words_point_to_search_by_example(record):
    with pytest.raises(ReadError, match="Search by an example"):
        featurize_words(record, "horse")


def test_punctuation_is_no_word():
    with pytest.raises(ReadError, match="holds no word"):
        featurize_words({"name": "terms", "version": 1, "split": "sentences"}, "?!")
