import io

import numpy as np
import pytest
from PIL import Image

from nextbag import InputError, Media, read
from nextbag_ingest import ReadError
from nextbag_ingest.matching import match
from tests.ingest.samples import photo_folder, scene, write


def shown(bag):
    return np.asarray(Image.open(io.BytesIO(bag.media.data)), float)


def test_subfolders_are_labels_only_when_asked(tmp_path):
    photo_folder(tmp_path, each=1)
    write(tmp_path, "red/._0.png", "litter")
    assert [(bag.bag_id, bag.label) for bag in read(tmp_path)] == [("blue/0.png", None), ("red/0.png", None)]
    assert [bag.label for bag in read(tmp_path, labels_from_folders=True)] == ["blue", "red"]
    photo_folder(tmp_path / "test")
    with pytest.raises(InputError, match="folders within folders"):
        read(tmp_path, labels_from_folders=True)


def test_every_kind_of_picture_is_shown_upright_in_its_own_colours(tmp_path):
    picture = scene()
    grey = np.asarray(picture.convert("L"))
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "SecretCam"
    picture.rotate(90, expand=True).save(tmp_path / "turned.JPG", exif=exif, quality=95)
    picture.convert("CMYK").save(tmp_path / "cmyk.jpg", quality=95)
    picture.convert("P", palette=Image.Palette.ADAPTIVE).save(tmp_path / "palette.gif")
    Image.fromarray(grey).save(tmp_path / "grey.png")
    Image.fromarray(grey.astype(np.uint16) * 257).save(tmp_path / "grey16.png")
    Image.fromarray(grey.astype(np.uint16) * 16).save(tmp_path / "grey12.tif")
    Image.new("RGBA", picture.size, (0, 0, 0, 0)).save(tmp_path / "clear.png")
    bags = list(read(tmp_path))
    assert len(bags) == 7
    for bag in bags:
        expected = {"grey": grey[..., None], "clea": 255}.get(bag.bag_id[:4], np.asarray(picture))
        assert np.abs(shown(bag) - expected).mean() < 5, bag.bag_id
        assert b"SecretCam" not in bag.media.data


def test_a_large_picture_is_shown_in_full(tmp_path):
    scene().resize((3000, 2000)).save(tmp_path / "a.jpg")
    assert shown(next(iter(read(tmp_path / "a.jpg")))).shape == (2000, 3000, 3)


def test_an_unreadable_picture_is_named_and_the_rest_go_on(tmp_path):
    photo_folder(tmp_path)
    write(tmp_path, "blue/0.png", (tmp_path / "blue/0.png").read_bytes()[:200])
    source = read(tmp_path)
    assert len(list(source)) == 3
    assert "0.png cannot be read as a picture" in source.left_out["blue/0.png"]


def test_an_iphones_own_format_says_what_to_do(tmp_path):
    source = read(write(tmp_path, "IMG_1.HEIC", b"\0\0\0\x18ftypheic"))
    assert (list(source), "as JPEG" in source.left_out["IMG_1.HEIC"]) == ([], True)


def test_text_files_of_numbers_are_no_documents(tmp_path):
    write(tmp_path, "a.txt", "0.0\t3.0\t0.1,-2e-05\n")
    write(tmp_path, "b.txt", "% bag, label, features\n1 1 0.10 0.25\n")
    write(tmp_path, "c.md", "# The year\n1984\n")
    source = read(tmp_path)
    assert [bag.bag_id for bag in source] == ["c.md"]
    assert ["only numbers" in reason for reason in source.left_out.values()] == [True, True]


def test_a_folder_of_two_kinds_needs_a_pattern(tmp_path):
    scene().save(tmp_path / "a.png")
    write(tmp_path, "a.txt", "A caption.")
    with pytest.raises(InputError, match="`pattern="):
        read(tmp_path)
    assert read(tmp_path, pattern="*.TXT").bag_ids == ["a.txt"]


def test_documents_keep_the_spans_of_their_sentences(tmp_path):
    write(tmp_path, "10.txt", "\ufeffI 💙 tea. Fig. 2 has\r\ncoffee.\r\n\r\nThe end")
    write(tmp_path, "2.txt", " \n")
    write(tmp_path, "3.txt", "café".encode("cp1252"))

    def passages(source):
        [bag] = source
        return [bag.media.data.decode()[slice(*place["span"])] for place in bag.instance_meta]

    source = read(tmp_path)
    assert passages(source) == ["I 💙 tea.", "Fig. 2 has\ncoffee.", "The end"]
    assert list(source.left_out) == ["2.txt", "3.txt"]
    assert passages(read(tmp_path, split="paragraphs")) == ["I 💙 tea. Fig. 2 has\ncoffee.", "The end"]


def test_a_text_column_gives_the_bags_that_text_files_give(tmp_path):
    table = write(tmp_path, "a.csv", 'id,stars,label,text\nr1,5,yes,"Good. Very, very good."\nr2,1,no,Bad\n')
    [from_file] = read(write(tmp_path, "r1.txt", "Good. Very, very good."))
    first, _ = read(table)
    assert (first.bag_id, first.label, first.meta["stars"]) == ("r1", "yes", 5)
    assert first.media == from_file.media
    assert (first.instances != from_file.instances).nnz == 0


def test_documents_without_ids_are_named_by_file_and_row(tmp_path):
    assert read(write(tmp_path, "a.csv", "text\nOne.\n\nTwo.\n")).bag_ids == ["a.csv:2", "a.csv:4"]


def test_media_are_matched_to_bags_and_come_only_from_their_folder(tmp_path):
    secret = write(tmp_path, "secret.txt", "Not for annotators.")
    ids = ["/elsewhere/x/a.wav", "b", "c", "d", str(secret), "../secret.txt"]
    table = write(tmp_path, "a.csv", "bag,f1\n" + "".join(f"{bag},0.5\n" for bag in ids))
    for name, content in {"x/a.m4a": b"ftyp", "b.txt": "é", "d.png": "broken"}.items():
        write(tmp_path / "media", name, content)
    scene().save(tmp_path / "media/c.tiff")
    source = read(table, media=tmp_path / "media")
    audio, text, picture, *others = (bag.media for bag in source)
    assert (audio, text) == (Media("audio/mp4", b"ftyp"), Media("text/plain", "é".encode()))
    assert (picture.content_type, others, list(source.without_media)) == ("image/jpeg", [None] * 3, ["d"])


def test_names_match_by_the_end_of_their_path_and_never_by_guess():
    assert match(["a/7.jpg", "b/7.jpg", "8.jpg"], ["C:\\data\\a\\7.png", "c/7.jpg", "8"], "t") == {0: 0, 2: 2}
    for bag_ids, names, message in (
        (["a/7.jpg", "b/7.jpg"], ["7"], "could be bag"),
        (["7"], ["a/7.jpg", "b/7.jpg"], "could be any of"),
        (["7"], ["8"], "Nothing in t matches"),
    ):
        with pytest.raises(ReadError, match=message):
            match(bag_ids, names, "t")
