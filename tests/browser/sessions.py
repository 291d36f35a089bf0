"""Small sessions for the page's tests."""

import numpy as np

from nextbag import Bag, Media
from tests.pools import witness_pool


def session_with(client, bags, **settings):
    session = client.create_session(model="nsk", **settings)
    session.add_bags(witness_pool(bags)[0])
    return session


def sentences_session(client, bags=12, **settings):
    """Each bag is three sentences. In every third bag the last is of an owl, and its features stand out."""
    random, pool = np.random.default_rng(0), []
    for number in range(bags):
        has_owl = number % 3 == 0
        instances = random.normal(size=(3, 4))
        instances[2, :2] += 20 * has_owl
        text = Media("text/plain", f"It rains. It snows. {'Owl hoots' if has_owl else 'It thaws'}.".encode())
        spans = [{"span": [start, start + 9]} for start in (0, 10, 20)]
        pool.append(Bag(f"bag-{number:03}", instances, instance_meta=spans, media=text))
    session = client.create_session(**{"model": "nsk"} | settings)
    session.add_bags(pool)
    return session


def with_model(session):
    """Labels the first six bags of `sentences_session`, and waits for the model."""
    session.add_labels({f"bag-{number:03}": number % 3 == 0 for number in range(6)})
    session.ranking(1)
    return session


def marks_of(said):
    return {mark.instance: mark.label for mark in said.marks}


def write_documents(folder):
    """Two notes on owls among ten on the weather."""
    folder.mkdir()
    for number in range(12):
        name, words = ("owl", "Two owls hoot at night") if number < 2 else ("sky", "Heavy rain falls all day")
        (folder / f"{name}-{number}.txt").write_text(f"This is note {number}. {words}. Nothing else happens.")
    return folder
