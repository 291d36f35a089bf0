import h5py
import numpy as np
import pytest
from scipy import io, sparse

from nextbag import InputError, read
from tests.ingest.samples import plain, write

BAGS = [("1", "positive", [[0.5, 0], [2, 3]]), ("2", "negative", [[0, 4]]), ("3", None, [[5, 6]])]
INSTANCES = np.array([[0.5, 0], [2, 3], [0, 4], [5, 6]])
ARRAYS = {"instances": INSTANCES, "offsets": [0, 2, 3, 4], "bag_ids": [1, 2, 3], "labels": [1, 0, np.nan]}
TEXTS = {
    "a.arff": "% A comment\n@relation r\n@attribute id {1,2,3}\n@attribute bag relational\n"
    "  @attribute a numeric\n  @attribute b real\n@end bag\n@attribute class {0,1}\n\n@data\n"
    '1,"0.5,0\\n2,3",1\n2,"0,4",0\n3,"5,6",?\n',
    "flat.arff": "@relation r\n@attribute bag numeric\n@attribute f1 real\n@attribute f2 real\n"
    "@attribute class {0,1}\n@data\n1,0.5,0,1\n2,0,4,0\n1,2,3,1\n3,5,6,?\n",
    "a.data": "1,1a,0.5,0,1.\n2,2a,0,4,0.\n| A comment\n1,1b,2,3,1.\n3,3a,5,6,?.\n",
    "a.svm": "# A comment\n0:1:1 1:0.5\n1:1:+1 1:2 2:3\n2:2:-1 2:4 # Another\n3:3:? 1:5 2:6\n",
}
TEXTS["weka.arff"] = TEXTS["a.arff"].replace('"', "'")


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_classic_text_formats(tmp_path, name, line_end):
    assert plain(write(tmp_path, name, TEXTS[name].replace("\n", line_end))) == BAGS


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("a.arff", "0,4", "?,4", "row 12: feature 1 is missing"),
        ("a.arff", "@data", "", "cannot be read as ARFF"),
        ("a.data", "2,3,1.", "2,3,0.", "row 4: bag '1' has the label '0', but '1' in row 1"),
        ("a.data", "0,4", "4", "row 2: .*5 fields as in row 1, not 4"),
        ("a.data", "1,1a", "5.1,3.5", "does not start with a bag"),
        ("a.svm", "2:2:-1", "-1", "row 4: expected instance:bag:label"),
        ("a.svm", "2:4", "2:x", "row 4"),
        ("a.svm", "2:4", "99999999999:4", "a session takes 1 to 65,536"),
    ],
)
def test_their_faults_are_reported_by_row(tmp_path, name, old, new, message):
    with pytest.raises(InputError, match=message):
        read(write(tmp_path, name, TEXTS[name].replace(old, new)))


def test_svmlight_may_leave_out_a_sessions_last_features(tmp_path):
    source = read(write(tmp_path, "a.svm", "0:1:1 1:0.5"))
    source.ingested.use_features(3)
    assert next(iter(source)).instances.tolist() == [[0.5, 0, 0]]


def test_the_matlab_layouts(tmp_path):
    cells = np.empty((3, 1), object)
    cells[:, 0] = [INSTANCES[:2], INSTANCES[2:3], INSTANCES[3:]]
    owners, per_bag = np.array([1, 1, 2, 3]), [1, -1, np.nan]
    prtools = {"data": INSTANCES, "nlab": [[2], [2], [1], [0]], "ident": {"milbag": owners}}
    for variables in (
        {"features": sparse.csc_matrix(INSTANCES), "bag_ids": owners, "labels": [1, 1, -1, np.nan]},
        {"features": INSTANCES, "bag_ids": owners, "labels": per_bag},
        {"bags": cells, "labels": per_bag},
        {"x": prtools | {"lablist": ["negative", "positive"]}},
    ):
        io.savemat(tmp_path / "a.mat", variables)
        assert plain(tmp_path / "a.mat") == BAGS
    io.savemat(tmp_path / "a.mat", {"weights": INSTANCES})
    with pytest.raises(InputError, match="holds weights, which is no known layout"):
        read(tmp_path / "a.mat")


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("stored", [INSTANCES.astype(">f8"), np.asfortranarray(INSTANCES, np.float16)])
def test_the_npz_form(tmp_path, save, stored):
    save(tmp_path / "a.npz", **ARRAYS | {"instances": stored, "groups": ["p", "p", ""]})
    assert plain(tmp_path / "a.npz") == BAGS
    second, third = read(tmp_path / "a.npz").bags([1, 2])
    assert (second.group, third.group, third.instances.tolist()) == ("p", None, [[5, 6]])
    assert second.instances.dtype == (np.float16 if stored.itemsize == 2 else np.float32)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"offsets": [0, 2, 2, 4]}, "offsets must"),
        ({"bag_ids": [1, 2]}, "2 bag_ids for 3 bags"),
        ({"bag_ids": [1, 2, 1]}, "two bags with the id '1'"),
        ({"bag_ids": np.array([1, 2, 3], object)}, "Object arrays cannot be loaded"),
    ],
)
def test_a_faulty_npz(tmp_path, change, message):
    np.savez(tmp_path / "a.npz", **ARRAYS | change)
    with pytest.raises(InputError, match=message):
        plain(tmp_path / "a.npz")


def slide(path, **datasets):
    path.parent.mkdir(parents=True, exist_ok=True)
    with h5py.File(path, "w") as file:
        file.update(datasets)


def test_slides_keep_their_coordinates_and_take_labels_from_a_table(tmp_path):
    slide(tmp_path / "h5_files/T-1.A9.h5", features=np.ones((2, 3), np.float16), coords=[[0, 0], [256, 0]])
    slide(tmp_path / "h5_files/T-2.h5", features=np.ones((1, 1, 3)))
    slide(tmp_path / "h5_files/glass.h5", features=np.ones((0, 3)))
    labels = write(tmp_path, "l.csv", "case_id,slide_id,label,site\np,T-1.A9.svs,tumor,A\nq,gone,normal,B\n")
    source = read(tmp_path, labels=labels, positive="tumor")
    first, second = source
    assert (first.bag_id, first.label, first.group, first.meta) == ("T-1.A9", "tumor", "p", {"site": "A"})
    assert (first.instances.dtype, first.instance_meta[1]) == (np.float16, {"coords": [256, 0]})
    assert (second.label, second.instances.shape) == (None, (1, 3))
    assert (list(source.left_out), source.summary()["rows with no bag"]) == (["glass"], "gone")


def test_a_trident_job_folder(tmp_path):
    slide(tmp_path / "20x_256px_0px_overlap/features_uni_v1/a.h5", features=np.ones((2, 3)))
    slide(tmp_path / "20x_256px_0px_overlap/patches/a_patches.h5", coords=[[0, 0]])
    write(tmp_path, "thumbnails/a.jpg", "")
    assert read(tmp_path).bag_ids == ["a"]


def test_a_label_table_may_name_any_scanners_files(tmp_path):
    for name in "abc":
        slide(tmp_path / f"{name}.h5", features=np.ones((2, 3)))
    labels = write(tmp_path, "l.csv", "a.ome.tif,1,\nb.vsi,0,unsure\nc.isyntax,1,\n")
    source = read(tmp_path, labels=labels, bag_column="1", label_column="2")
    assert [bag.label for bag in source] == ["positive", "negative", "positive"]
    with pytest.raises(InputError, match="`label_column`"):
        read(tmp_path, labels=write(tmp_path, "l.csv", "slide_id,fold\na,0\nb,1\n"))
    with pytest.raises(InputError, match=r"group_column.*labels"):
        read(tmp_path, group_column="patient")


@pytest.mark.parametrize("features", ["features", "features/features_UNI"])
def test_a_torchmil_folder(tmp_path, features):
    for kind, values in {features: INSTANCES, "labels": [1], "coords": np.arange(8).reshape(4, 2)}.items():
        (tmp_path / kind).mkdir(parents=True)
        np.save(tmp_path / kind / "a.npy", values)
    [bag] = read(tmp_path)
    assert (bag.bag_id, bag.label, bag.instance_meta[3]) == ("a", "positive", {"coords": [6, 7]})


@pytest.mark.parametrize(
    ("datasets", "message"),
    [
        ({"coords": [[0, 0]]}, "coordinates but no features"),
        ({"features": np.ones((2, 3)), "coords": [[0, 0]]}, "2 instances, but coords"),
    ],
)
def test_a_faulty_slide_is_named(tmp_path, datasets, message):
    slide(tmp_path / "b.h5", **datasets)
    with pytest.raises(InputError, match=message):
        read(tmp_path)
    slide(tmp_path / "a.h5", features=np.ones((2, 3)))
    source = read(tmp_path)
    assert ([bag.bag_id for bag in source], message in source.left_out["b"]) == (["a"], True)


def test_two_widths_with_no_majority_are_refused(tmp_path):
    slide(tmp_path / "a.h5", features=np.ones((2, 3)))
    slide(tmp_path / "b.h5", features=np.ones((2, 4)))
    with pytest.raises(InputError, match=r"4 in b\.h5, 3 in a\.h5"):
        read(tmp_path)


@pytest.mark.parametrize(
    "name", ["musk1.arff", "musk1.csv", "musk1.data", "musk1_andrews.mat", "bags_musk_original.mat"]
)
def test_every_musk1_sample_gives_the_same_bags(public_data, name):
    expected, bags = list(read(public_data / "bags/musk1.npz")), list(read(public_data / "formats" / name))
    assert [len(bag.instances) for bag in bags] == [len(bag.instances) for bag in expected]
    theirs, ours = (np.vstack([bag.instances for bag in each]) for each in (expected, bags))
    if "andrews" in name:  # This file holds the features standardized.
        theirs = (theirs - theirs.mean(axis=0)) / theirs.std(axis=0, ddof=1)
    np.testing.assert_allclose(ours, theirs, atol=1e-4)
    assert [bag.label for bag in bags] == [None if "original" in name else bag.label for bag in expected]


@pytest.mark.parametrize(
    ("name", "bags", "instances", "features", "positives"),
    [
        ("mutagenesis3_atoms.arff", 188, 1618, 10, 125),
        ("tiger_excerpt.svm", 20, 123, 230, 10),
        ("fox_prtools.mat", 200, 1320, 230, 100),
    ],
)
def test_the_other_samples(public_data, name, bags, instances, features, positives):
    found = list(read(public_data / "formats" / name))
    assert (len(found), sum(bag.label == "positive" for bag in found)) == (bags, positives)
    assert np.vstack([bag.instances for bag in found]).shape == (instances, features)


@pytest.mark.parametrize(
    ("name", "message"),
    [("musk1_matlab_object.mat", "only MATLAB can read"), ("clam_coords_only.h5", "no features")],
)
def test_the_unreadable_samples_say_what_to_do(public_data, name, message):
    with pytest.raises(InputError, match=message):
        read(public_data / "formats" / name)
