"""DINOv2 for photographs and MiniLM for text. These need the `deep` extra."""

import hashlib
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from nextbag_ingest.contents import Matrix
from nextbag_ingest.errors import Option, ReadError
from nextbag_ingest.featurizers import Record
from nextbag_ingest.featurizers.splitting import wanted_split

try:
    import torch
    import transformers
except ImportError as error:
    raise ReadError("Pretrained features need the deep extra: pip install '.[deep]'") from error

SIDE_PIXELS = 224
GRID = 8
"""Patch embeddings are averaged over GRID x GRID cells, which are the instances."""
IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
IMAGENET_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)
MAX_TOKENS = 256
BATCH_PASSAGES = 32


class _Pretrained:
    def __init__(self, name: str, source: str, model_type: str) -> None:
        folder = Path(source).expanduser()
        self._source = str(folder.resolve()) if folder.is_dir() else source
        transformers.logging.disable_progress_bar()
        # A session's record may name the model, so loading one must never run code or a pickle.
        model = self._load(transformers.AutoModel, use_safetensors=True, dtype=torch.float32)
        if model.config.model_type != model_type:
            raise ReadError(
                f"{source} is a {model.config.model_type} model; {name} needs a {model_type} model"
            )
        self.features: int = model.config.hidden_size
        self.record: Record = {"name": name, "version": 1, "model": self._source, "weights": _checksum(model)}
        self._device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        self._model = model.to(self._device).eval()

    def _load(self, kind: Any, **options: Any) -> Any:
        try:
            return kind.from_pretrained(self._source, trust_remote_code=False, **options)
        except (OSError, ValueError) as error:
            reason = str(error).partition("\n")[0]
            raise ReadError(
                f"The model {self._source} cannot be loaded: {reason} Name one with ", Option("weights"), "."
            ) from error


class Dinov2(_Pretrained):
    """Oquab et al., "DINOv2: Learning Robust Visual Features without Supervision" (2023)."""

    def __init__(self, wanted: Record) -> None:
        super().__init__("dinov2", wanted.get("model") or "facebook/dinov2-small", "dinov2")
        self._turn = threading.Lock()  # PyTorch spreads one picture over all cores by itself.

    def describe(self, picture: Image.Image) -> tuple[Matrix, list[dict[str, Any]]]:
        # Squeezed instead of cropped, so that an object at the edge is seen.
        square = picture.resize((SIDE_PIXELS, SIDE_PIXELS), Image.Resampling.BICUBIC)
        pixels = (np.asarray(square, np.float32) / 255 - IMAGENET_MEAN) / IMAGENET_DEVIATION
        with self._turn, torch.inference_mode():
            batch = torch.from_numpy(pixels).permute(2, 0, 1)[None].to(self._device)
            patches = self._model(pixel_values=batch).last_hidden_state[0, 1:].cpu().numpy()
        across = round(len(patches) ** 0.5) // GRID
        cells = patches.reshape(GRID, across, GRID, across, -1).mean(axis=(1, 3)).reshape(GRID * GRID, -1)
        boxes = [
            [x / GRID, y / GRID, (x + 1) / GRID, (y + 1) / GRID] for y in range(GRID) for x in range(GRID)
        ]
        return cells.astype(np.float16), [{"box": box} for box in boxes]


class MiniLm(_Pretrained):
    """Mean token embeddings at unit length, as the sentence-transformers models are trained to be used."""

    def __init__(self, wanted: Record) -> None:
        super().__init__("minilm", wanted.get("model") or "sentence-transformers/all-MiniLM-L6-v2", "bert")
        self.record = {**self.record, "split": wanted_split(wanted)}
        self._tokenizer = self._load(transformers.AutoTokenizer)

    def describe(self, passages: Sequence[str]) -> Matrix:
        instances = np.empty((len(passages), self.features), np.float16)
        by_length = np.argsort([len(passage) for passage in passages], kind="stable")  # Less padding.
        for start in range(0, len(passages), BATCH_PASSAGES):
            chosen = by_length[start : start + BATCH_PASSAGES]
            tokens = self._tokenizer(
                [passages[at] for at in chosen],
                padding=True,
                truncation=True,
                max_length=MAX_TOKENS,
                return_tensors="pt",
            ).to(self._device)
            with torch.inference_mode():
                states = self._model(**tokens).last_hidden_state * tokens["attention_mask"][..., None]
                instances[chosen] = torch.nn.functional.normalize(states.sum(dim=1)).cpu().numpy()
        return instances


def _checksum(model: Any) -> str:
    """Of the values alone, as parameter names change between releases. An unused pooler may be random."""
    digests = [
        hashlib.sha256(parameter.detach().contiguous().numpy()).digest()
        for name, parameter in model.named_parameters()
        if "pooler" not in name
    ]
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()[:16]
