"""Small made-up pools with known labels."""

import numpy as np

from nextbag import Bag


def witness_pool(bags=60, features=6, seed=0, prefix="bag"):
    """Bags of noise, of which every third holds one shifted instance; and their labels."""
    random = np.random.default_rng(seed)
    pool, truth = [], {}
    for number in range(bags):
        instances = random.normal(size=(random.integers(2, 7), features)).astype(np.float32)
        is_positive = number % 3 == 0
        instances[-1, :2] += 5 * is_positive
        pool.append(Bag(f"{prefix}-{number:03}", instances))
        truth[pool[-1].bag_id] = "positive" if is_positive else "negative"
    return pool, truth


def label_queries(session, truth, count, annotator=None):
    """Answers the next queries truthfully, and returns their bag ids."""
    return [
        session.answer(query.bag_id, truth[query.bag_id], annotator=annotator).bag_id
        for query in session.queries(count, annotator=annotator)
    ]
