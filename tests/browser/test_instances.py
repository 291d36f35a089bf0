"""Pointing at instances, in every kind of bag."""

import numpy as np
import pytest
from playwright.sync_api import expect

from nextbag import Bag, Media
from nextbag_ingest.readers.slide import slide_media
from tests.browser.displays import draw, picture, silence
from tests.ingest.slides import PURPLE, slide
from tests.servers import wait_for

pytestmark = pytest.mark.browser

KINDS = {
    "picture": (picture(), [{"box": [at / 3, 0, (at + 1) / 3, 1]} for at in range(3)]),
    "patches": (None, [{"coords": [256 * at, 0]} for at in range(3)]),
    "recording": (silence(3), [{"window": [at, at + 1]} for at in range(3)]),
    "text": (Media("text/plain", b"One. Two. Six."), [{"span": [5 * at, 5 * at + 4]} for at in range(3)]),
    "features": (None, None),
    "picture without places": (picture(), None),
}
SCORES = [{"index": 2, "score": 0.9}, {"index": 0, "score": 0.1}, {"index": 1, "score": -0.5}]
every_kind = pytest.mark.parametrize("kind", KINDS)


@pytest.fixture
def drawn(visit, server, client):
    def draw_bag(media, places, meta=None, browser=None, **options):
        session = client.create_session(model="nsk")
        instances = np.ones((len(places or "abc"), 2))
        session.add_bags([Bag("a", instances, meta=meta or {}, instance_meta=places, media=media)])
        return draw(visit("about:blank", **browser or {}), server, session, "a", **options)

    return draw_bag


def middle_instance(page):
    return page.locator(
        ".picture:has(svg):not(:has(~ .numbers)), .sound, .instance:nth-child(3), .number:nth-child(2)"
    )


@every_kind
def test_a_click_a_tap_and_the_keyboard_each_mark_an_instance(drawn, kind):
    page = drawn(*KINDS[kind], browser={"has_touch": True})
    page.keyboard.press("Space")
    for key in ("ArrowRight", "Space", "ArrowRight", "ArrowRight", "ArrowRight", "Space"):
        page.keyboard.press(key)
    middle_instance(page).click()
    middle_instance(page).tap()
    assert page.evaluate("picked") == [0, 2, 1, 1]


@every_kind
def test_the_two_kinds_of_mark_look_different(drawn, kind):
    page = drawn(*KINDS[kind], marks=[{"instance": 0}, {"instance": 2, "against": True}, {"instance": 99}])
    inks = []
    for name in ("why", "against"):
        mark = page.locator(f".{name}:not(.flag)")
        expect(mark).to_be_visible()
        inks.append(mark.evaluate("mark => getComputedStyle(mark).getPropertyValue('--ink')"))
    assert inks[0] != inks[1]


@every_kind
def test_one_key_steps_through_the_best_instances(drawn, kind):
    page = drawn(*KINDS[kind], scores=SCORES)
    expect(page.locator(".legend")).to_have_text("Score -0.500.90")
    for key, rank in zip("...,", (1, 2, 3, 2), strict=True):
        page.keyboard.press(key)
        best = SCORES[rank - 1]
        expect(
            page.get_by_text(f"Instance {best['index']} · score {best['score']:.2f}, rank {rank}")
        ).to_be_visible()


def test_the_heat_map_is_red_at_the_best_patch_and_blue_at_the_worst(drawn):
    page = drawn(*KINDS["picture"], scores=SCORES)
    colour = "(map, x) => [...map.getContext('2d').getImageData(x * map.width, map.height / 2, 1, 1).data]"
    worst, best = (page.locator(".heat").evaluate(colour, x) for x in (0.5, 0.8))
    assert (np.argmax(worst[:3]), np.argmax(best[:3])) == (2, 0)


def test_a_drag_pans_and_marks_nothing(drawn):
    page = drawn(*KINDS["picture"])
    page.keyboard.press("+")
    before = page.locator("img").bounding_box()
    page.mouse.move(600, 300)
    page.mouse.down()
    page.mouse.move(500, 300, steps=4)
    page.mouse.up()
    assert page.locator("img").bounding_box()["x"] == pytest.approx(before["x"] - 100, abs=1)
    assert page.evaluate("picked") == []


def test_a_window_in_focus_is_played_to_its_end_and_no_further(drawn):
    page = drawn(silence(600), [{"window": [at, at + 1]} for at in range(0, 600, 100)])
    page.locator(".seconds").click()
    page.evaluate("drawing.show({ focus: 4 })")
    expect(page.locator(".sound .focus")).to_be_in_viewport()
    expect(page.locator("audio")).to_have_js_property("paused", True)
    assert page.locator("audio").evaluate("audio => audio.currentTime") == pytest.approx(401, abs=0.3)
    expect(page.locator(".sound img")).to_be_visible()


def test_a_passage_in_focus_is_scrolled_to(drawn):
    text = "Some filler.\n" * 500
    page = drawn(
        Media("text/plain", text.encode()),
        [{"span": [13 * at, 13 * at + 12]} for at in range(500)],
        focus=400,
    )
    expect(page.locator("mark.focus")).to_be_in_viewport()


def test_a_record_has_its_title_and_byline_before_its_pages(drawn):
    document = {"title": "<b>Owls</b>", "authors": ["Ash, A.", "Birch, B."], "source": "Ibis", "year": "1999"}
    places = [{"span": [0, 11], "page": 1}, {"span": [13, 19], "page": 1}, {"span": [20, 27], "page": 2}]
    text = Media("text/plain", b"<b>Owls</b>\n\nFirst. Second.")
    page = drawn(
        text, places, {"document": document | {"fingerprint": "ab12"}, "journal": "Ibis", "issue": 2}
    )
    assert page.evaluate("drawing.shownMeta") == ["document", "journal"]
    shown = page.locator(".text").inner_text().split()
    assert " ".join(shown) == "<b>Owls</b> Ash, A.; Birch, B. Ibis · 1999 Page 1 First. Page 2 Second."
    page.get_by_text("<b>Owls</b>").click()
    assert page.evaluate("picked") == [0]


@pytest.mark.parametrize("meta", [{}, {"slide_size": [40_000, 20_000]}])
def test_a_thumbnail_keeps_the_key_patch(drawn, meta):
    places = [{"coords": [x, 10_000]} for x in (10_000, 20_000)]
    page = drawn(picture(), places, meta, keys=[{"index": 1}])
    expect(page.locator("img")).to_be_visible()
    key, image = (page.locator(part).bounding_box() for part in (".best", "img"))
    is_on_picture = key["x"] == pytest.approx(image["x"] + image["width"] / 2, abs=5)
    assert (is_on_picture, page.locator("canvas").count()) == (bool(meta), int(not meta))


def test_zooming_to_a_slides_patch_shows_its_own_pixels(drawn, tmp_path):
    path = slide(tmp_path / "a.svs", size=(4800, 2400), tissue=(2048, 1024, 3072, 2048))
    page = drawn(Media(*slide_media(path)), [{"coords": [2048, 1024]}], {"patch_size": 256}, focus=0)
    middle = """() => {
        const tiles = document.querySelector(".picture canvas");
        const colour = tiles.getContext("2d").getImageData(tiles.width / 2, tiles.height / 2, 1, 1).data;
        return colour[3] && [...colour.slice(0, 3)];
    }"""
    assert wait_for(lambda: page.evaluate(middle)) == pytest.approx(PURPLE, abs=4)
    bar, patch = (page.locator(part).bounding_box()["width"] for part in (".scale", ".focus .edge"))
    assert 128 * bar / patch == pytest.approx(
        int(page.locator(".scale").inner_text().removesuffix(" µm")), rel=0.05
    )


def test_a_spectrogram_that_cannot_be_fetched_does_not_pass_for_silence(drawn):
    page = drawn(*KINDS["recording"])
    expect(page.locator(".sound img")).to_be_visible()
    expect(page.get_by_text("The spectrogram cannot be shown")).to_be_hidden()
    page.route("**/spectrogram?*", lambda route: route.fulfill(status=503))
    page.keyboard.press("+")
    expect(page.get_by_text("The spectrogram cannot be shown")).to_be_visible()


def test_a_map_of_many_patches_is_drawn_anew_after_a_zoom(drawn):
    places = [{"coords": [256 * x, 256 * y]} for x in range(80) for y in range(80)]
    page = drawn(None, places)
    opacity = "map => map.getContext('2d').getImageData(map.width / 8, map.height / 2, 1, 1).data[3]"
    assert page.locator("canvas").evaluate(opacity) == 0
    page.keyboard.press("+")
    wait_for(lambda: page.locator("canvas").evaluate(opacity) == 255)
    expect(page.locator("canvas")).to_have_css("transform", "none")
