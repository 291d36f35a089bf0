"""From a key press to the next bag painted, in Chromium, on the demo. The target is under 100 ms.

Both times are the browser's own: the key event's, and Element Timing's for the frame with the next picture.
"""

import argparse
import tempfile

import numpy as np

from benchmarks.reporting import print_table
from nextbag_cli.demo import SESSION, demo_bags
from tests.browser.chromium import chromium, give_name, shown_bag
from tests.servers import Server

TARGET_MS = 100
PARTS = ("Key press to paint", "of which the answer and next query", "the picture's download", "the browser")

WATCH_PAINTS = """() => {
    const stage = document.querySelector(".stage");
    new MutationObserver(() => stage.querySelector("img").setAttribute("elementtiming", "bag"))
        .observe(stage, { childList: true });
    addEventListener("keydown", ({ timeStamp }) => {
        performance.clearResourceTimings();
        globalThis.painted = new Promise((resolve) => {
            new PerformanceObserver((list, observer) => {
                observer.disconnect();
                const requests = performance.getEntriesByType("resource");
                const [answer, media] = ["/answers?", "/media?"].map(
                    (path) => requests.findLast(({ name }) => name.includes(path)).duration,
                );
                const whole = list.getEntries()[0].renderTime - timeStamp;
                resolve([whole, answer, media, whole - answer - media]);
            }).observe({ type: "element" });
        });
    }, { capture: true });
}"""


def measure(link: str, rounds: int, look_seconds: float) -> list[list[float]]:
    """Milliseconds for each round and part. Every answer is truthful, and no round is left out."""
    has_a_nine = {bag.bag_id: truth for bag, truth in demo_bags()}
    times = []
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.goto(link)
        give_name(page, "annotator-1")
        shown_bag(page)
        page.evaluate(WATCH_PAINTS)
        for _ in range(rounds):
            page.wait_for_timeout(1000 * look_seconds)
            page.keyboard.press("2" if has_a_nine[shown_bag(page)] else "1")
            times.append(page.evaluate("painted"))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--look", type=float, default=0.5, help="seconds that each bag is looked at")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, Server(folder, command="demo") as server:
        with server.client() as client:
            link = client.session(SESSION).link()
        times = np.array(measure(link, arguments.rounds, arguments.look))

    print_table(
        f"{len(times)} rounds, looking at each bag for {arguments.look:g} s",
        ["Milliseconds", "Median", "95th percentile", "Slowest"],
        [
            [part, *(f"{value:.0f}" for value in np.percentile(column, [50, 95, 100]))]
            for part, column in zip(PARTS, times.T, strict=True)
        ],
    )
    print(f"\n{np.mean(times[:, 0] < TARGET_MS):.0%} of rounds took under {TARGET_MS} ms.")


if __name__ == "__main__":
    main()
