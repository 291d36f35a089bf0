import json
import uuid

import numpy as np
import pytest
from click.testing import CliRunner

from benchmarks.sample_documents import write_pdf
from nextbag import NotFound, Session, Unavailable, chunks
from nextbag.importing import import_data
from nextbag_cli.main import main
from nextbag_ingest.featurizers.textures import Textures
from tests.ingest.samples import TABLE, photo_folder, scene, write


@pytest.fixture
def name():
    return uuid.uuid4().hex


@pytest.fixture
def featurized(monkeypatch):
    """Grows by one for each picture that is featurized."""
    pictures, describe = [], Textures.describe
    monkeypatch.setattr(Textures, "describe", lambda self, p: pictures.append(p) or describe(self, p))
    return pictures


def test_a_table_makes_a_session_and_a_second_run_changes_nothing(tmp_path, cli, client, name):
    table = write(tmp_path, "a.csv", TABLE)
    output = cli("import", name, table).output
    for line in ("3 (2 labeled)", "feature columns  f1, f2", "Added 3 bags and 2 labels", f"session={name}"):
        assert line in output
    session = client.session(name)
    assert (session.status().classes, session.status().positive_class) == (["no", "yes"], "yes")

    session.answer("b1", "no")
    output = cli("import", name, table).output
    assert "Added 0 bags and 0 labels; 3 bags were there already" in output
    assert "keep the session's label, not the input's: 'b1'" in output
    assert [bag.label for bag in session.bags()] == ["no", "no", None]


def test_a_dry_run_gives_the_disk_space_and_needs_no_service(tmp_path, cli, client, name):
    np.save(tmp_path / "a.npy", np.ones((1000, 1000), np.float16))
    assert "about 2.00MB" in cli("import", name, tmp_path, "--dry-run").output
    with pytest.raises(NotFound):
        client.session(name)
    alone = {"NEXTBAG_DATA_DIR": str(tmp_path / "none"), "NEXTBAG_TOKEN": None, "NEXTBAG_URL": None}
    result = CliRunner().invoke(main, ["import", name, str(tmp_path), "--dry-run"], env=alone)
    assert (result.exit_code, "about 2.00MB" in result.output) == (0, True)


def test_a_faulty_input_makes_no_session(tmp_path, cli, client, name):
    for text, message in (
        (TABLE + "b4,no,,1\n", "row 6: f1 is missing"),
        ("bag,label,f1\na,cat,1\n", "--classes"),
        (f"bag,f1,note\na,1,{'x' * 70_000}\n", "Larger than"),
    ):
        result = cli("import", name, write(tmp_path, "a.csv", text))
        assert (result.exit_code, message in result.stderr) == (1, True)
    assert name not in [status.id for status in client.sessions()]


def test_a_rerun_featurizes_only_what_is_missing_and_loses_no_media(tmp_path, client, name, featurized):
    photo_folder(tmp_path)

    def cut_off(session, media):
        if list(media):
            raise Unavailable("between the bags and their media")

    with pytest.MonkeyPatch.context() as patch, pytest.raises(Unavailable):
        patch.setattr(chunks, "CHUNK_ITEMS", 2)
        patch.setattr(Session, "add_media", cut_off)
        import_data(client, name, tmp_path)
    assert [bag.media_type for bag in client.session(name).bags()] == [None, None]

    featurized.clear()
    imported = import_data(client, name, tmp_path, labels_from_folders=True, positive="red")
    assert (len(featurized), imported.uploaded.added, imported.uploaded.labeled) == (2, 2, 4)
    assert [(bag.media_type, bag.label) for bag in imported.session.bags()] == [
        ("image/jpeg", label) for label in ("negative", "negative", "positive", "positive")
    ]
    assert not any(answer.final for answer in imported.session.history())


def test_labels_can_follow_their_features(tmp_path, cli, client, name):
    for bag in "ab":
        np.save(tmp_path / f"{bag}.npy", np.ones((2, 3)))
    cli("import", name, tmp_path)
    labels = write(tmp_path, "labels.csv", "slide_id,label,site\na,1,north\nb,0,south\n")
    assert "Added 0 bags and 2 labels" in cli("import", name, tmp_path, "--labels", labels).output
    assert [bag.label for bag in client.session(name).bags()] == ["positive", "negative"]


def test_another_bag_under_a_known_id_is_refused(tmp_path, cli, name):
    scene().save(tmp_path / "a.png")
    cli("import", name, tmp_path / "a.png")
    scene(seed=1).save(tmp_path / "a.png")
    assert "already has a bag 'a.png' with other contents" in cli("import", name, tmp_path / "a.png").stderr

    cli("import", name + "t", write(tmp_path, "a.csv", TABLE))
    result = cli("import", name + "t", write(tmp_path, "a.csv", TABLE.replace("2.5", "9")))
    assert (result.exit_code, "'b3'" in result.stderr) == (1, True)


def test_photographs_are_predicted_and_unreadable_ones_counted(tmp_path, cli, name):
    folder = photo_folder(tmp_path / "known", each=3)
    write(folder, "red/torn.jpg", "torn")
    result = cli("import", name, folder, "--labels-from-folders", "--positive", "red")
    assert (result.exit_code, "Left out: 1 of 7" in result.stderr, "torn.jpg" in result.stderr) == (
        3,
        True,
        True,
    )

    scene(seed=9).save(tmp_path / "new.png")
    prediction = json.loads(cli("predict", name, tmp_path / "new.png", "--json").stdout)
    assert (prediction["bag_id"], prediction["prediction"]) == ("new.png", "red")
    assert "box" in prediction["key_instances"][0]["meta"]


def test_a_session_keeps_to_its_featurizer(tmp_path, cli, client, name):
    session = client.create_session(name)
    cli(
        "import",
        name,
        write(tmp_path, "a.txt", "One. Two.\n\nThree."),
        "--split=paragraphs",
        "--featurizer=words",
    )
    later = write(tmp_path, "b.txt", "Four. Five. Six.")
    cli("import", name, later)
    assert [bag.size for bag in session.bags()] == [2, 1]

    np.save(tmp_path / "same_width.npy", np.ones((1, session.status().features)))
    scene().save(tmp_path / "a.png")
    for command in ("import", "predict"):
        for other in (
            [later, "--split=sentences"],
            [later, "--featurizer=minilm"],
            [tmp_path / "same_width.npy"],
            [tmp_path / "a.png"],
        ):
            result = cli(command, name, *other)
            assert (result.exit_code, "featurizer" in result.stderr) == (1, True)
    assert session.status().counts.bags == 2


def test_a_later_table_is_matched_by_the_names_of_its_columns(tmp_path, cli, name):
    cli("import", name, write(tmp_path, "a.csv", TABLE))

    def predicted(text):
        return cli("predict", name, write(tmp_path, "b.csv", text), "--json")

    score = json.loads(predicted("bag,f1,f2\nx,0.4,600\n").stdout)["score"]
    assert json.loads(predicted("F2,bag,f1,label\n600,x,0.4,other\n").stdout)["score"] == score
    assert json.loads(predicted("bag,f1,f2\nx,600,0.4\n").stdout)["score"] != score
    assert "lacks the session's features f2" in predicted("bag,f1,f3\nx,0.4,600\n").stderr


def test_labels_play_no_part_in_a_prediction(tmp_path, cli, name):
    cli("import", name, write(tmp_path, "a.csv", TABLE))
    table = write(tmp_path, "b.csv", "bag,label,f1,f2\n" + "".join(f"{n},c{n},1,2\n" for n in range(300)))
    assert len(cli("predict", name, table, "--json").stdout.splitlines()) == 300


def test_a_sessions_features_are_not_doubted_in_a_small_table(tmp_path, cli, name):
    header = "bag,label,mass,hue,area\n"
    cli("import", name, write(tmp_path, "a.csv", header + "a,1,0.5,0.1,7\na,1,0.2,0.3,2\nb,0,0.1,0.9,4\n"))
    result = cli("predict", name, write(tmp_path, "b.csv", header + "x,,0.5,0.1,7\n"), "--json")
    assert json.loads(result.stdout)["bag_id"] == "x"


def test_a_dry_run_reports_what_the_import_then_does(tmp_path, cli, client, name):
    folder = photo_folder(tmp_path / "photos")
    cli("import", name, folder, "--pattern", "red/0*", "--classes", "red,blue")
    for file in ("red/torn.jpg", "blue/scan.pdf", "README.md", "red/1.json"):
        write(folder, file, "torn")
    dry, real = (cli("import", name, folder, "--labels-from-folders", *more) for more in (["--dry-run"], []))
    assert (dry.exit_code, real.exit_code, dry.stderr) == (3, 3, real.stderr)
    assert "Left out: 2 of 6" in real.stderr
    counts = "3 bags and 4 labels; 1 bags were there already"
    assert (f"Would add {counts}" in dry.stdout, f"Added {counts}" in real.stdout) == (True, True)
    imported = import_data(client, name, folder)
    assert (imported.complete, sorted(imported.left_out)) == (False, ["blue/scan.pdf", "red/torn.jpg"])
    assert import_data(client, name, folder, pattern="*.png").complete


def test_an_input_with_no_readable_bag_makes_no_session(tmp_path, cli, client, name):
    for more in (["--dry-run"], []):
        result = cli("import", name, write(tmp_path, "a.txt", "Hello.".encode("utf-16")), *more)
        assert (result.exit_code, "--encoding utf-16" in result.stderr) == (1, True)
    assert name not in [status.id for status in client.sessions()]


def test_a_later_label_in_doubt_is_asked_about_unless_it_is_the_sessions(tmp_path, cli, client, name):
    client.create_session(name, classes=["unclear", "tumor"], positive_class="tumor")
    table = write(tmp_path, "a.csv", "bag,label,f1\na,tumor,1\nb,unclear,2\nc,tumour,3\n")
    assert "--relabel tumour=tumor" in cli("import", name, table, "--positive", "tumor").stderr
    cli("import", name, table, "--positive", "tumor", "--relabel", "tumour=tumor")
    assert [bag.label for bag in client.session(name).bags()] == ["tumor", "unclear", "tumor"]


def test_values_that_may_stand_for_missing_ones_are_pointed_out(tmp_path, cli, name):
    rows = [f"b{n},{-999 if n in (3, 7) else n / 10},{990 + n}\n" for n in range(20)]
    table = write(tmp_path, "a.csv", "bag,f1,f2\n" + "".join(rows))
    for more in (["--dry-run"], []):
        result = cli("import", name, table, *more)
        assert "f1 is -999 in bag 'b3' and 1 more, but otherwise about 0 to 1.9" in result.stderr
        assert (result.exit_code, "f2" in result.stderr) == (0, False)


def test_they_are_found_in_float16_files_too(tmp_path, client, name):
    features = np.random.default_rng(0).normal(size=(100, 4)).astype(np.float16)
    features[51, 2] = -9999
    np.save(tmp_path / "slide.npy", features)
    [suspect] = import_data(client, name, tmp_path).suspect_values
    assert suspect.startswith("feature 3 is -10000 in bag 'slide'")


def test_a_column_that_a_session_keeps_as_metadata_stays_so(tmp_path, cli, name):
    table = write(tmp_path, "a.csv", "record_id,title,abstract\n7,Seals,They leak.\n")
    cli("import", name, table, "--meta-column", "record_id", "--text-column", "abstract")
    assert "Added 0 bags and 0 labels; 1 bags were there" in cli("import", name, table).stdout


def test_duplicates_are_asked_once_within_and_across_imports(tmp_path, cli, client, name):
    write(tmp_path, "in/a.csv", "title,abstract,doi,included\nSeals,,10.1/s,1\nValves,They stick.,,\n")
    write(tmp_path, "in/b.ris", "TY  - JOUR\nTI  - Seals\nAB  - They leak.\nDO  - 10.1/S\nER  - \n")
    for copy in ("c.pdf", "d.pdf"):
        write_pdf(tmp_path / "in" / copy, [["Filters clog."]])
    later = write(
        tmp_path, "e.csv", "id,title,abstract,included\n1,VALVES.,They stick,0\n2,Hoses,They burst.,\n"
    )
    for path, counts, copies in (
        (tmp_path / "in", "3 bags and 1 labels; 0 bags", 2),
        (tmp_path / "in", "0 bags and 0 labels; 3 bags", 2),
        (later, "1 bags and 1 labels; 0 bags", 1),
    ):
        dry, real = (cli("import", name, path, *more) for more in (["--dry-run"], []))
        assert (dry.exit_code, real.exit_code, dry.stderr) == (0, 0, real.stderr)
        assert (f"Would add {counts}" in dry.stdout, f"Added {counts}" in real.stdout) == (True, True)
        assert f"asked once: {copies}" in real.stderr
    session = client.session(name)
    assert [bag.label for bag in session.bags()] == ["negative", "positive", None, None]
    assert session.media("10.1/S").data == b"Seals\n\nThey leak."
