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
