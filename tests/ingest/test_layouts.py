"""Features as other programs lay them out, and the labels that go with them."""

import io

import h5py
import numpy as np
import pytest
from PIL import Image

from nextbag import InputError, read
from nextbag_ingest.matching import match
from tests.ingest.samples import plain, write
from tests.ingest.test_formats import slide


def test_coordinates_with_a_batch_axis_or_of_a_whole_slides_patches(tmp_path):
    slide(tmp_path / "patches.h5", features=np.ones((1, 2, 3)), coords=[[[0, 0], [256, 0]]])
    slide(tmp_path / "whole.h5", features=np.ones(3), coords=[[0, 0], [256, 0]])
    patches, whole = read(tmp_path)
    assert [place["coords"] for place in patches.instance_meta] == [[0, 0], [256, 0]]
    assert (whole.instances.shape, whole.instance_meta) == ((1, 3), None)


def test_a_bad_feature_file_is_named_and_the_rest_go_on(tmp_path):
    for name, values in {"a": [[1, 2]], "b": [[3, 4]], "nan": [[np.nan, 1]], "wide": [[1, 2, 3]]}.items():
        np.save(tmp_path / f"{name}.npy", values)
    write(tmp_path, "torn.h5", "torn")
    source = read(tmp_path)
    assert [bag.bag_id for bag in source] == ["a", "b"]
    for bag_id, reason in {"nan": "is missing", "torn": "as HDF5", "wide": "other files have 2"}.items():
        assert reason in source.left_out[bag_id]


def test_a_bad_bag_of_an_npz_is_named_and_the_rest_go_on(tmp_path):
    np.savez(tmp_path / "a.npz", instances=[[1], [np.nan], [2]], offsets=[0, 2, 3], bag_ids=["a", "b"])
    source = read(tmp_path / "a.npz")
    assert [bag.bag_id for bag in source] == ["b"]
    assert "bag 'a', row 2: feature 1 is missing" in source.left_out["a"]


def test_torchmils_data_sets(tmp_path):
    for kind, values in {"features/features_UNI": [[1, 2]], "labels": [1], "coords": [[0, 512]]}.items():
        (tmp_path / "patches_512" / kind).mkdir(parents=True)
        np.save(tmp_path / "patches_512" / kind / "tumor_001.npy", values)
    write(tmp_path, "splits.csv", "bag_name,split\ntumor_001,train\n")
    [bag] = read(tmp_path)
    assert (bag.bag_id, bag.label, bag.instance_meta[0]["coords"]) == ("tumor_001", "positive", [0, 512])


def test_birdnets_text_files(tmp_path):
    path = write(tmp_path, "a.birdnet.embeddings.txt", "0.0\t3.0\t0.5,1\n3.0\t6.0\t2,-2e1\n")
    write(tmp_path, "b.birdnet.embeddings.txt", "")
    write(tmp_path, "a.wav", "what they were made from")
    source = read(tmp_path)
    [bag] = source
    assert (bag.instance_meta, list(source.left_out)) == ([{"window": [0, 3]}, {"window": [3, 6]}], ["b"])
    assert plain(tmp_path) == plain(path) == [("a", None, [[0.5, 1], [2, -20]])]


def test_arff_with_an_attribute_for_each_class(tmp_path):
    text = "@relation r\n@attribute id {a,b,c}\n@attribute bag relational\n@attribute f numeric\n@end bag\n"
    text += "@attribute owl {0,1}\n@attribute wren {0,1}\n@attribute jay {0,1}\n@data\n"
    source = read(write(tmp_path, "a.arff", text + "a,'1',1,1,0\nb,'2',0,0,0\nc,'3',?,1,0\n"))
    assert (source.classes, source.multi_label) == (["owl", "wren", "jay"], True)
    assert [bag.label for bag in source] == [("owl", "wren"), (), None]


def test_svmlight_may_start_with_its_counts(tmp_path):
    assert plain(write(tmp_path, "a.svm", "1 2\n0:7:1 1:0.5 2:1\n")) == [("7", "positive", [[0.5, 1]])]


def test_a_short_row_in_another_encoding_far_down_a_table(tmp_path, recwarn):
    text = b"bag,f1,f2\n" + b"".join(b"b%d,0.5,0.25\n" % (n // 2) for n in range(5000)) + b"caf\xe9,1\n"
    with pytest.raises(InputError, match="not UTF-8"):
        read(write(tmp_path, "a.csv", text))
    assert not recwarn


def test_lost_zeros_are_found_only_where_one_bag_can_be_meant():
    assert match(["007", "012.png", "120", "05", "005"], ["7", "12", "120", "5"], "t") == {0: 0, 1: 1, 2: 2}


def test_a_patients_label_and_group_go_to_their_slides(tmp_path):
    for name in ("P1-a", "P1-b", "P10-a", "P2"):
        slide(tmp_path / f"slides/{name}.h5", features=np.ones((1, 2)))
    table = write(tmp_path, "patients.csv", "PATIENT,label\nP1,yes\nP3,no\n")
    with pytest.raises(InputError, match="labels_by_prefix"):
        read(tmp_path / "slides", labels=table, bag_column="PATIENT")
    bags = read(tmp_path / "slides", labels=table, labels_by_prefix=True)
    expected = {"P1-a": ("yes", "P1"), "P1-b": ("yes", "P1"), "P2": (None, None), "P10-a": (None, None)}
    assert {bag.bag_id: (bag.label, bag.group) for bag in bags} == expected


def test_a_folder_of_tiles_is_one_bag_drawn_as_they_lay(tmp_path):
    for name, colour in {"a/0_256": "red", "a/256_0": "blue", "b/only": "red", "c/fine": "red"}.items():
        write(tmp_path, f"{name}.png", "")
        Image.new("RGB", (64, 64), colour).save(tmp_path / f"{name}.png")
    write(tmp_path, "c/torn.png", "torn")
    source = read(tmp_path, bag_per_folder=True)
    a, b = source
    assert (len(a.instances), len(b.instances), "torn.png" in source.left_out["c"]) == (2, 1, True)
    assert a.instance_meta[0] == {"box": [0, 0.5, 0.5, 1], "file": "0_256.png"}
    assert Image.open(io.BytesIO(a.media.data)).getpixel((32, 96))[0] > 240


def test_a_folder_of_feature_files_is_one_bag(tmp_path):
    for at, name in enumerate(("yes/a/1", "yes/a/2", "no/b/1")):
        slide(tmp_path / f"{name}.h5", features=[at, 1.0])
    bags = plain(tmp_path, bag_per_folder=True, labels_from_folders=True)
    assert bags == [("no/b", "no", [[2, 1]]), ("yes/a", "yes", [[0, 1], [1, 1]])]


def test_features_are_never_fetched_from_another_file(tmp_path):
    other = write(tmp_path, "other.bin", bytes(8))
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("features", (1, 2), "f4", external=[(other, 0, 8)])
    with pytest.raises(InputError, match="never opened"):
        read(tmp_path / "a.h5")
