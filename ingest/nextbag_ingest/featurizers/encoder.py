"""Windows of sound through a pretrained encoder, by default that of Whisper (Radford et al. 2022)."""

from typing import Any

import numpy as np
import torch
import transformers

from nextbag_ingest.contents import Matrix
from nextbag_ingest.errors import ReadError
from nextbag_ingest.featurizers import WINDOW_SECONDS, Record
from nextbag_ingest.featurizers.pretrained import Pretrained, general_layers

FRAMES_PER_SECOND = 50
"""Of Whisper's encoder."""


class Encoder(Pretrained):
    """A window's mean over time, at three quarters of the encoder's depth.

    Each window is encoded alone. Heard together, all would carry a trace of a sound that one of them holds.
    """

    def __init__(self, wanted: Record) -> None:
        super().__init__("encoder", wanted.get("model") or "openai/whisper-tiny")
        kind = self._model.config.model_type
        if self._model.main_input_name not in ("input_features", "input_values"):
            raise ReadError(f"{self._source} is a {kind} model, which takes no sound")
        self._front_end = self._load(transformers.AutoFeatureExtractor)
        self.rate: int = self._front_end.sampling_rate
        self._is_whisper = kind == "whisper"
        if self._is_whisper:
            self._model = _shortened(self._model.encoder)

    def describe(self, windows: Matrix) -> Matrix:
        length = {"max_length": windows.shape[1]} if self._is_whisper else {}
        with self._turn, torch.inference_mode():
            inputs = self._front_end(list(windows), sampling_rate=self.rate, return_tensors="pt", **length)
            outputs = self._model(**inputs.to(self._device), output_hidden_states=not self._is_whisper)
            states = (
                outputs.last_hidden_state if self._is_whisper else general_layers(outputs.hidden_states)[-1]
            )
            means: Matrix = states.mean(dim=1).cpu().numpy()
        return means.astype(np.float16)


def _shortened(whisper: Any) -> Any:
    """Whisper's encoder for one window, where it would demand 30 seconds."""
    frames = whisper.config.max_source_positions = WINDOW_SECONDS * FRAMES_PER_SECOND
    whisper.embed_positions = torch.nn.Embedding.from_pretrained(whisper.embed_positions.weight[:frames])
    whisper.layers = general_layers(whisper.layers)
    return whisper
