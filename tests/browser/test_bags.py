"""How each kind of bag is drawn."""

import pytest
from playwright.sync_api import expect

from nextbag import Media
from tests.browser.chromium import button, press, shown_bag
from tests.browser.displays import picture, silence, trained_session

pytestmark = pytest.mark.browser


@pytest.fixture
def with_guess(visit, client):
    def open_session(*display, **settings):
        page = visit(trained_session(client, *display, **settings).link(), "annotator-1")
        press(page, "h")
        return page

    return open_session


def test_the_model_shows_nothing_until_asked(visit, client):
    page = visit(trained_session(client, picture(), {"box": [0, 0, 1, 1]}).link(), "annotator-1")
    for is_asked in (False, True, False):
        shown_bag(page)
        expect(page.get_by_text("The model guesses positive")).to_have_count(int(is_asked))
        expect(page.locator(".stage .key")).to_have_count(int(is_asked))
        expect(page.get_by_text("Its best finds")).to_have_count(int(is_asked))
        page.keyboard.press("h")


def test_an_audit_bag_shows_no_guess_even_when_asked(visit, client):
    session = trained_session(client, picture(), {"box": [0, 0, 1, 1]})
    session.start_audit(3)
    page = visit(session.link(), "annotator-1")
    press(page, "h")
    expect(page.get_by_text("This bag is part of an audit")).to_be_visible()
    expect(page.get_by_text("The model", exact=True)).to_be_visible()
    expect(page.locator(".key")).to_have_count(0)


@pytest.mark.parametrize(
    "place",
    [{"box": [0.25, 0.5, 0.75, 1]}, {"box": [0, 0, 1, 1], "outline": [[0.25, 1], [0.5, 0.5], [0.75, 1]]}],
)
def test_a_key_region_lies_on_its_part_of_the_picture(with_guess, place):
    page = with_guess(picture(), place)
    measure = "element => element.getBoundingClientRect().toJSON()"
    frame, region = (page.locator(f".stage {part}").evaluate(measure) for part in ("img", ".best"))
    height = min(frame["height"], frame["width"] / 2)
    middle = frame["x"] + frame["width"] / 2, frame["y"] + frame["height"] / 2
    expected = [middle[0] - height / 2, middle[1], height, height / 2]
    assert [region[side] for side in ("x", "y", "width", "height")] == pytest.approx(expected, abs=1)


def test_a_key_sentence_is_found_by_code_points_and_scrolled_to(with_guess):
    before, sentence = "\ufeff" + "😀 Filler.\r\n" * 200, "The 𝒦ey one."  # noqa: RUF001
    text = Media("text/plain", f"{before}{sentence} The end.".encode())
    page = with_guess(text, {"span": [len(before), len(before + sentence)]})
    assert page.locator(".stage mark").text_content() == sentence
    expect(page.locator(".stage mark")).to_be_in_viewport()


def test_audio_jumps_to_the_key_window(with_guess):
    page = with_guess(silence(70), {"window": [61.5, 64]})
    button(page, "Play 1:01.5 to 1:04.0").click()
    player = page.locator(".stage audio")
    expect(player).to_have_js_property("paused", False)
    page.keyboard.press("p")
    expect(player).to_have_js_property("paused", True)
    assert 61.5 <= player.evaluate("audio => audio.currentTime") <= 64.1


def test_a_slide_is_a_patch_map_with_a_link_to_the_viewer(with_guess):
    page = with_guess(
        None,
        {"coords": [512, 1024]},
        viewer_url="https://viewer.invalid/{bag_id}?at={x},{y}&t={start}{other}",
    )
    expect(page.locator(".stage canvas")).to_be_visible()
    expect(page.locator(".stage .best")).to_have_count(1)
    expect(page.get_by_text("Key instance: (512, 1024)")).to_be_visible()
    link = page.get_by_role("link", name="Open in viewer")
    expect(link).to_have_attribute(
        "href", f"https://viewer.invalid/{shown_bag(page)}?at=512,1024&t={{other}}"
    )


@pytest.mark.parametrize("media", [None, Media("image/png", b"broken"), Media("audio/wav", b"broken")])
def test_without_usable_media_the_metadata_is_shown(with_guess, media):
    page = with_guess(media, None, {"formula": "C14H18N2O5", "assays": [1, 2]})
    expect(page.locator(".stage dd")).to_have_text(["C14H18N2O5", "[1,2]"])


@pytest.mark.parametrize("media", [None, picture(), silence(1), Media("text/plain", b"Some text.")])
def test_places_of_another_shape_are_passed_over(with_guess, media):
    odd = {"box": "left", "outline": [1, 2, 3], "span": None, "window": ["a", "b"], "coords": {"x": 1}}
    page = with_guess(media, odd)
    expect(page.get_by_text("The model guesses positive")).to_be_visible()
    expect(page.locator(".stage .key")).to_have_class(["number key best"])


def test_a_long_id_shows_its_end(visit, client):
    session = client.create_session(model="nsk")
    session.add_bags({f"/{'archive/' * 40}slide-1.svs": [[1.0]]})
    page = visit(session.link(), "annotator-1")
    shown_bag(page)
    frame, text = (page.locator(each).bounding_box() for each in ("h1", "h1 bdi"))
    assert text["x"] < frame["x"]
    assert text["x"] + text["width"] == pytest.approx(frame["x"] + frame["width"], abs=1)
