"""Pictures through DINOv2: Oquab et al., "Learning Robust Visual Features without Supervision" (2023)."""

from typing import Any

import numpy as np
import torch
from PIL import Image

from nextbag_ingest.contents import Matrix
from nextbag_ingest.featurizers import Record
from nextbag_ingest.featurizers.grid import Grid
from nextbag_ingest.featurizers.pretrained import Pretrained, general_layers

IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
IMAGENET_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)

NEIGHBOUR_SHARE = 0.05
"""A patch's novelty is its mean squared distance from this share of the picture's patches, the nearest."""

NOVELTY_POWER = 4


class _PatchModel(Pretrained):
    def __init__(self, name: str, wanted: Record) -> None:
        super().__init__(name, wanted.get("model") or "facebook/dinov2-small", "dinov2")

    def _embed(self, picture: Image.Image) -> Matrix:
        """A row for each patch, in reading order."""
        pixels = (np.asarray(picture, np.float32) / 255 - IMAGENET_MEAN) / IMAGENET_DEVIATION
        with self._turn, torch.inference_mode():
            batch = torch.from_numpy(pixels).permute(2, 0, 1)[None].to(self._device)
            patches: Matrix = self._model(pixel_values=batch).last_hidden_state[0, 1:].cpu().numpy()
        return patches


class Patches(_PatchModel):
    """A cell is one patch or, in a large picture, four, of which the most novel counts most."""

    def __init__(self, wanted: Record) -> None:
        super().__init__("patches", wanted)
        self._model.encoder.layer = general_layers(self._model.encoder.layer)

    def describe(self, picture: Image.Image) -> tuple[Matrix, list[dict[str, Any]]]:
        grid = Grid.over(picture)
        patches = self._embed(grid.fit(picture, self._model.config.patch_size))
        if grid.zoom > 1:
            layout = grid.zoom * grid.rows, grid.zoom * grid.columns, -1
            weights = grid.by_cell(_novelty(patches).reshape(layout)) ** NOVELTY_POWER
            patches = (weights * grid.by_cell(patches.reshape(layout))).sum(axis=1) / weights.sum(axis=1)
        return patches.astype(np.float16), grid.places()


def _novelty(patches: Matrix) -> Matrix:
    products = patches @ patches.T
    distances = products.diagonal() + products.diagonal()[:, None] - 2 * products
    count = round(NEIGHBOUR_SHARE * len(patches))
    novelty: Matrix = np.partition(distances, count)[:, :count].mean(axis=1).clip(1e-3)
    return novelty


class Dinov2(_PatchModel):
    """The last layer's patches of a picture squeezed to 224 x 224 pixels, averaged over 8 x 8 cells."""

    def __init__(self, wanted: Record) -> None:
        super().__init__("dinov2", wanted)

    def describe(self, picture: Image.Image) -> tuple[Matrix, list[dict[str, Any]]]:
        grid = Grid(8, 8)
        patches = self._embed(grid.fit(picture, 28))
        side = round(len(patches) ** 0.5)
        return grid.by_cell(patches.reshape(side, side, -1)).mean(axis=1).astype(np.float16), grid.places()
