"""Two seconds of a target sound in 30 seconds of others, mixed from the clips of ESC-10."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr

from benchmarks.real.features import Featurized, featurize
from benchmarks.real.peers import EMBEDDING_PEERS
from benchmarks.real.pointing import report_marks, report_questions
from benchmarks.real.protocol import DEFAULT, Setup, Target, compare, on
from benchmarks.real.searching import Example, report_search
from nextbag_ingest import featurize_example

HELD_OUT = {"dog_bark": False, "rooster": True}
BACKGROUND = "background"
NEGATIVES, POSITIVES = 810, 90
"""The targets share their negatives."""

RATE = 16_000
CLIPS, CLIP_SECONDS, TARGET_SECONDS = 6, 5, 2
TEST_FOLDS = "45"
HEARD_SECONDS = 0.5
"""A window is a witness if it holds this much of the target's two seconds."""


@dataclass(frozen=True)
class Mix:
    kind: str
    for_testing: bool
    start: float
    """Of the target, in seconds."""


def read_clips(sounds: Path) -> dict[tuple[str, bool], list[np.ndarray]]:
    """By their kind, and by whether they are for testing."""
    clips = defaultdict(list)
    for path in sorted(sounds.glob("*/*.ogg")):
        samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
        clip = np.resize(soxr.resample(samples.mean(axis=1), rate, RATE), CLIP_SECONDS * RATE)
        kind = path.parent.name if path.parent.name in HELD_OUT else BACKGROUND
        clips[kind, path.name[0] in TEST_FOLDS].append(clip)
    return clips


def loudest_part(clip: np.ndarray, seconds: int = TARGET_SECONDS) -> np.ndarray:
    length, energy = seconds * RATE, np.cumsum(np.square(clip, dtype=np.float64))
    return clip[(energy[length:] - energy[:-length]).argmax() :][:length]


def mix(sounds: Path, folder: Path) -> dict[str, Mix]:
    """Write the recordings, and say what each file holds."""
    clips, rng, mixes = read_clips(sounds), np.random.default_rng(0), {}
    folder.mkdir(exist_ok=True)
    kinds = rng.permutation([BACKGROUND] * NEGATIVES + [*HELD_OUT] * POSITIVES).tolist()
    for number, kind in enumerate(kinds):
        for_testing = kinds[:number].count(kind) % 5 < len(TEST_FOLDS)
        backgrounds, own = clips[BACKGROUND, for_testing], clips[kind, for_testing]
        samples = np.concatenate(
            [backgrounds[at] for at in rng.choice(len(backgrounds), CLIPS, replace=False)]
        )
        start = rng.integers(len(samples) - TARGET_SECONDS * RATE)
        if kind != BACKGROUND:
            sound, decibels = loudest_part(own[rng.integers(len(own))]), rng.uniform(0, 10)
            samples[start : start + len(sound)] += sound * samples.std() / sound.std() * 10 ** (decibels / 20)
        soundfile.write(folder / f"{number}.wav", samples / max(4, np.abs(samples).max()), RATE)
        mixes[f"{number}.wav"] = Mix(kind, for_testing, start / RATE)
    return mixes


def targets(mixes: dict[str, Mix], recordings: Featurized) -> list[Target]:
    ordered, witnesses = [mixes[name] for name in recordings.bag_ids], []
    for each, places in zip(ordered, recordings.places, strict=True):
        starts, ends = np.transpose([place["window"] for place in places])
        shared = np.minimum(ends, each.start + TARGET_SECONDS) - np.maximum(starts, each.start)
        witnesses.append((shared >= HEARD_SECONDS) & (each.kind != BACKGROUND))
    kinds, for_testing = (
        np.array([each.kind for each in ordered]),
        np.array([each.for_testing for each in ordered]),
    )
    return [
        Target(
            name, held_out, kinds == name, witnesses, None, np.isin(kinds, [name, BACKGROUND]), for_testing
        )
        for name, held_out in HELD_OUT.items()
    ]


def calls(sounds: Path, recordings: Featurized, folder: Path) -> Example:
    """The loudest second of a clip of the test folds, with no background."""
    clips = read_clips(sounds)

    def call(target: Target, number: int) -> np.ndarray:
        own = clips[target.name, True]
        soundfile.write(folder / "call.wav", loudest_part(own[number % len(own)], seconds=1), RATE, "FLOAT")
        return featurize_example(recordings.record, folder / "call.wav")

    return call


def report(setup: Setup) -> None:
    folder = setup.cache / "recordings"
    mixes = mix(setup.data_dir / "sounds", folder)
    recordings, built_in = (
        featurize(folder, setup.cache),
        featurize(folder, setup.cache, featurizer="modulations"),
    )
    ours = on(recordings.bags, DEFAULT) | {"auto without deep": (DEFAULT["auto"], built_in.bags)}
    sounds, bags = targets(mixes, recordings), recordings.bags
    runs = compare("Sounds", sounds, ours, on(bags, EMBEDDING_PEERS), setup.seeds)
    report_marks("Sounds", sounds, bags, runs, setup.seeds)
    report_questions(sounds, bags, runs, setup.seeds)
    report_search(
        "Sounds", sounds, bags, calls(setup.data_dir / "sounds", recordings, setup.cache), setup.seeds
    )
