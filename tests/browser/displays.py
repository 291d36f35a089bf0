"""Sessions whose bags have something to look at."""

import io
import wave
from dataclasses import replace

from PIL import Image

from nextbag import Media
from tests.pools import witness_pool


def picture():
    file = io.BytesIO()
    Image.linear_gradient("L").resize((400, 200)).save(file, "png")
    return Media("image/png", file.getvalue())


def silence(seconds):
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(2 * 8000 * seconds))
    return Media("audio/wav", file.getvalue())


def trained_session(client, media=None, place=None, meta=None, **settings):
    """Only positive bags are left to label, and the last instance of each is the key one, at `place`."""
    bags, truth = witness_pool(bags=30)
    for bag in bags[::3]:
        bag.instances[-1, :2] += 15  # or the model's guess is a matter of luck
    session = client.create_session(model="nsk", **settings)
    session.add_bags(
        replace(
            bag,
            label=None if number in (0, 3, 6) else truth[bag.bag_id],
            media=media,
            meta=meta or {},
            instance_meta=place and [*[{}] * (len(bag.instances) - 1), place],
        )
        for number, bag in enumerate(bags)
    )
    session.ranking(1, class_name=session.status().classes[-1])  # waits for the model, as the page may not
    return session


def standing(session):
    """The answers that were given in the page and not undone, as (bag id, label, annotator)."""
    answers = [answer for answer in session.history() if not (answer.undone or answer.uploaded)]
    return [(answer.bag_id, answer.label, answer.annotator) for answer in answers]


# The drawing by itself, as the labeling view and the dialogs use it.
_DRAW = """async ([sessionId, token, bagId, options]) => {
    const { Api } = await import("./page/api.js");
    const { drawBag } = await import("./page/bag/draw.js");
    const api = new Api(token).session(sessionId);
    const bag = await api.get("/display", { bag_id: bagId });
    window.picked = [];
    const onMark = (index) => window.picked.push(index);
    window.drawing = await drawBag(api, bag, new AbortController().signal, { onMark, ...options });
    const stage = Object.assign(document.createElement("div"), { className: "stage" });
    stage.style.height = "600px";
    stage.append(window.drawing.element);
    document.body.replaceChildren(stage);
    await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
}"""


def draw(page, server, session, bag_id, **options):
    """Puts one bag on the page. `picked` then lists the instances that were given to `onMark`."""
    page.goto(server.url)
    page.evaluate(_DRAW, [session.id, server.token, bag_id, options])
    return page
