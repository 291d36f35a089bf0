"""What the pretrained featurizers share, and MiniLM for text. These need the `deep` extra."""

import hashlib
import math
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from nextbag_ingest.contents import Matrix
from nextbag_ingest.errors import Option, ReadError
from nextbag_ingest.featurizers import Record
from nextbag_ingest.featurizers.splitting import wanted_split

DEPTH = 0.75
"""The share of a network's layers to use. The last ones serve its own training task, and hide fine detail."""

UNTRAINED = "pooler", "masked_spec_embed"
"""Unused parameters that a checkpoint may lack, and that are then random."""

MAX_TOKENS = 256
BATCH_PASSAGES = 32


class Pretrained:
    def __init__(self, name: str, source: str, model_type: str | None = None) -> None:
        folder = Path(source).expanduser()
        self._source = str(folder.resolve()) if folder.is_dir() else source
        transformers.logging.disable_progress_bar()
        # A session's record may name the model, so loading one must never run code or a pickle.
        model = self._load(transformers.AutoModel, use_safetensors=True, dtype=torch.float32)
        if model_type not in (None, model.config.model_type):
            raise ReadError(
                f"{source} is a {model.config.model_type} model; {name} needs a {model_type} model"
            )
        self.features: int = model.config.hidden_size
        self.record: Record = {"name": name, "version": 1, "model": self._source, "weights": _checksum(model)}
        self._device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        self._model = model.to(self._device).eval()
        self._turn = threading.Lock()  # PyTorch spreads one input over all cores by itself.

    def _load(self, kind: Any, **options: Any) -> Any:
        try:
            return kind.from_pretrained(self._source, trust_remote_code=False, **options)
        except (OSError, ValueError) as error:
            reason = str(error).partition("\n")[0]
            raise ReadError(
                f"The model {self._source} cannot be loaded: {reason} Name one with ", Option("weights"), "."
            ) from error


class MiniLm(Pretrained):
    """Mean token embeddings at unit length, as the sentence-transformers models are trained to be used."""

    def __init__(self, wanted: Record) -> None:
        super().__init__("minilm", wanted.get("model") or "sentence-transformers/all-MiniLM-L6-v2", "bert")
        self.record = {**self.record, "split": wanted_split(wanted)}
        self._tokenizer = self._load(transformers.AutoTokenizer)

    def describe(self, passages: Sequence[str], titles: int = 0) -> Matrix:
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


def general_layers(layers: Any) -> Any:
    return layers[: math.ceil(DEPTH * len(layers))]


def _checksum(model: Any) -> str:
    """Of the values alone, as parameter names change between releases."""
    digests = [
        hashlib.sha256(parameter.detach().contiguous().numpy()).digest()
        for name, parameter in model.named_parameters()
        if not any(part in name for part in UNTRAINED)
    ]
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()[:16]
