"""The demo's session: bags of scikit-learn's handwritten digits. Does the bag hold a 9?"""

import io
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from sklearn.datasets import load_digits

from nextbag import Bag, Client, Media, NotFound, Session

SESSION = "digits"
BAGS = 600
ROWS, COLUMNS = 2, 3
SOUGHT_DIGIT = 9
INK = 16  # the darkest pixel value in the data
CELL_PIXELS = 12  # an 8 x 8 digit with its margin
ZOOM = 20


def _picture(digits: NDArray[np.float64]) -> Media:
    margin = (CELL_PIXELS - 8) // 2
    cells = np.pad(digits.reshape(ROWS, COLUMNS, 8, 8), [(0, 0), (0, 0), (margin, margin), (margin, margin)])
    sheet = cells.swapaxes(1, 2).reshape(ROWS * CELL_PIXELS, COLUMNS * CELL_PIXELS)
    image = Image.fromarray((255 - sheet * 255 / INK).astype(np.uint8))
    file = io.BytesIO()
    image.resize((image.width * ZOOM, image.height * ZOOM), Image.Resampling.BICUBIC).save(
        file, "jpeg", quality=80
    )
    return Media("image/jpeg", file.getvalue())


def demo_bags() -> Iterator[tuple[Bag, bool]]:
    """Each bag, and whether it really holds a 9."""
    instances, digits = load_digits(return_X_y=True)
    random = np.random.default_rng(0)
    boxes = [
        {"box": [column / COLUMNS, row / ROWS, (column + 1) / COLUMNS, (row + 1) / ROWS]}
        for row in range(ROWS)
        for column in range(COLUMNS)
    ]
    for number in range(BAGS):
        chosen = random.choice(len(digits), ROWS * COLUMNS, replace=False)
        bag = Bag(
            f"bag-{number:03}", instances[chosen], instance_meta=boxes, media=_picture(instances[chosen])
        )
        yield bag, SOUGHT_DIGIT in digits[chosen]


def open_demo_session(client: Client) -> Session:
    """The labels of an earlier run stay, and an interrupted upload is finished."""
    try:
        session = client.session(SESSION)
    except NotFound:
        session = client.create_session(SESSION, classes=["no 9", "has a 9"], positive_class="has a 9")
    if session.status().counts.bags == 0 or not all(bag.media_type for bag in session.bags()):
        session.add_bags((bag for bag, _ in demo_bags()), progress=False)
    return session
