"""The demo's session: bags of scikit-learn's handwritten digits. Does the bag hold a 9?"""

import io
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage
from sklearn.datasets import load_digits

from nextbag import Bag, Client, Media, NotFound, Session

SESSION = "digits"
BAGS = 600
ROWS, COLUMNS = 2, 3
SOUGHT_DIGIT = 9
DARKEST = 16  # pixel value in the data
PAPER, INK = (252, 250, 244), (32, 38, 84)
CELL_PIXELS = 280
DIGIT_PIXELS = 200
BOX_INSET = 0.07  # of a cell
LOOPS = {0: 1, 4: 1, 6: 1, 8: 2, 9: 1}


def _written(pixels: NDArray[np.float64]) -> Image.Image:
    """Enlarges 8 x 8 pixels and keeps their ridges, which gives back something like the pen's stroke."""
    small = Image.fromarray(np.pad(pixels.reshape(8, 8) / DARKEST, 1).astype(np.float32))
    smooth = np.asarray(small.resize((50, 50), Image.Resampling.LANCZOS))
    ridges = Image.fromarray(
        ndimage.gaussian_filter(smooth, 0.7) - 0.85 * ndimage.gaussian_filter(smooth, 3.7)
    )
    large = np.asarray(ridges.resize((DIGIT_PIXELS, DIGIT_PIXELS), Image.Resampling.BICUBIC))
    return Image.fromarray((255 * np.clip((large - 0.09) / 0.08, 0, 1)).astype(np.uint8))


def _is_legible(written: Image.Image, digit: int) -> bool:
    """At 8 x 8, a loop often fills up or breaks open, and a person can no longer tell a 9 from a 3."""
    _, blank_areas = ndimage.label(np.asarray(written) < 128)
    return bool(blank_areas == 1 + LOOPS.get(digit, 0))


def _picture(written: Sequence[Image.Image]) -> Media:
    sheet = Image.new("L", (COLUMNS * CELL_PIXELS, ROWS * CELL_PIXELS))
    margin = (CELL_PIXELS - DIGIT_PIXELS) // 2
    for (row, column), digit in zip(np.ndindex(ROWS, COLUMNS), written, strict=True):
        sheet.paste(digit, (column * CELL_PIXELS + margin, row * CELL_PIXELS + margin))
    sheet.putpalette(np.linspace(PAPER, INK, 256).astype(np.uint8).tobytes())
    file = io.BytesIO()
    sheet.convert("RGB").save(file, "jpeg", quality=85)
    return Media("image/jpeg", file.getvalue())


def _box(row: int, column: int) -> list[float]:
    corners = np.array([[column + BOX_INSET, row + BOX_INSET], [column + 1 - BOX_INSET, row + 1 - BOX_INSET]])
    return [round(float(share), 3) for share in (corners / (COLUMNS, ROWS)).flat]


def demo_bags() -> Iterator[tuple[Bag, bool]]:
    """Each bag, and whether it really holds a 9."""
    instances, digits = load_digits(return_X_y=True)
    written = list(map(_written, instances))
    legible = np.flatnonzero(list(map(_is_legible, written, digits)))
    boxes = [{"box": _box(row, column)} for row, column in np.ndindex(ROWS, COLUMNS)]
    random = np.random.default_rng(0)
    for number in range(BAGS):
        chosen = random.choice(legible, ROWS * COLUMNS, replace=False)
        picture = _picture([written[index] for index in chosen])
        bag = Bag(f"bag-{number:03}", instances[chosen], instance_meta=boxes, media=picture)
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
