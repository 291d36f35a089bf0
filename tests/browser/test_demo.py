import pytest
from playwright.sync_api import expect

from nextbag_cli.demo import SESSION, demo_bags
from tests.browser.chromium import press, shown_bag
from tests.servers import Server

pytestmark = pytest.mark.browser


def test_the_demo_link_leads_to_a_model_that_finds_nines(visit, tmp_path):
    has_a_nine = {bag.bag_id: truth for bag, truth in demo_bags()}
    with Server(tmp_path, "--workers=1", command="demo") as server, server.client() as client:
        link = next(line.strip() for line in server.process.stdout if "#session=" in line)
        page = visit(link, "annotator-1")
        for _ in range(30):
            press(page, "2" if has_a_nine[shown_bag(page)] else "1")
        expect(page.locator(".stage img")).to_be_visible()
        expect(page.locator(".total")).to_have_text("30 of 600 bags")
        expect(page.locator(".sidebar figcaption")).to_contain_text("Stability")
        best = client.session(SESSION).ranking(20, labeled=False)
        assert sum(has_a_nine[bag.bag_id] for bag in best) >= 16
