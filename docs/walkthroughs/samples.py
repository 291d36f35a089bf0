"""Writes made-up files for the walkthroughs into the current folder: search.ris, nights/ and panels/."""

from pathlib import Path

import numpy as np
import soundfile
from PIL import Image, ImageDraw
from scipy import ndimage, signal

RATE = 16_000

EXERCISES = ["balance training", "tai chi", "strength exercise", "a walking programme"]
OTHER_TREATMENTS = [
    "vitamin D",
    "a low-salt diet",
    "statins",
    "telephone advice",
    "acupuncture",
    "vaccination",
]
PEOPLE = ["older adults", "care home residents", "children", "shift workers", "stroke survivors"]
OTHER_OUTCOMES = ["blood pressure", "sleep", "back pain", "depression", "asthma", "hospital stays", "memory"]
DESIGNS = ["a randomized trial", "a cohort study", "a pilot study", "a cluster trial"]


def write_search(records=300):
    """The titles of the records on exercise against falls."""
    random = np.random.default_rng(0)
    entries, wanted = {}, set()
    while len(entries) < records:
        treatment = random.choice(EXERCISES + OTHER_TREATMENTS)
        outcome = "falls" if random.random() < 0.2 else random.choice(OTHER_OUTCOMES)
        people, design = random.choice(PEOPLE), random.choice(DESIGNS)
        title = f"Effect of {treatment} on {outcome} in {people}: {design}"
        abstract = (
            f"We enrolled {random.integers(40, 900)} {people} in {design}. "
            f"Half received {treatment} for {random.integers(6, 53)} weeks, and half had usual care. "
            f"The main outcome was {outcome}. This record is made up."
        )
        entries[title] = f"TY  - JOUR\nTI  - {title}\nAB  - {abstract}\nJO  - Sample\nER  - \n"
        if treatment in EXERCISES and outcome == "falls":
            wanted.add(title)
    Path("search.ris").write_text("\n".join(entries.values()))
    return wanted


def _note(seconds, pitches, overtone=0.0):
    """A tone that glides through `pitches`, in hertz."""
    along = np.linspace(0, 1, int(seconds * RATE))
    phase = 2 * np.pi * np.cumsum(np.interp(along, np.linspace(0, 1, len(pitches)), pitches)) / RATE
    return (np.sin(phase) + overtone * np.sin(2 * phase)) * np.sin(np.pi * along) ** 0.7


def _hoot(random):
    pitch = random.uniform(0.93, 1.07)
    first = _note(0.5, pitch * np.array([720, 930, 900, 760]), overtone=0.15)
    quaver = _note(0.9, pitch * np.array([700, 900, 820, 910, 830, 900, 820, 860, 680]), overtone=0.15)
    return np.concatenate([first, np.zeros(RATE // 5), quaver])


def _song(random):
    low = random.uniform(2500, 5000)
    syllables = [_note(random.uniform(0.06, 0.2), low + random.uniform(0, 2200, 3)) for _ in range(3)]
    return np.concatenate([np.pad(syllables[each], (0, 700)) for each in np.sort(random.integers(3, size=8))])


def _night(random, seconds, calls):
    sound = 0.004 * signal.lfilter([1], [1, -0.9], random.normal(size=seconds * RATE))
    for call in calls:
        start = random.integers(len(sound) - len(call))
        sound[start : start + len(call)] += random.uniform(0.03, 0.1) * call
    return sound


def write_nights(recordings=24, seconds=20):
    """The names of the recordings with an owl. One owl is also in owl.wav."""
    random = np.random.default_rng(0)
    Path("nights").mkdir(exist_ok=True)
    names = [f"site-{number % 3 + 1}-night-{number // 3 + 1:02}.wav" for number in range(recordings)]
    wanted = set(names[2::5])
    for name in names:
        calls = [_song(random) for _ in range(seconds // 4)] + [_hoot(random)] * (name in wanted)
        soundfile.write(f"nights/{name}", _night(random, seconds, calls), RATE)
    soundfile.write("owl.wav", _night(random, 2, [_hoot(random)]), RATE)
    return wanted


def _panel(random, cracked):
    grain = ndimage.gaussian_filter(random.normal(size=(256, 256)), (0.6, 6))
    picture = Image.fromarray(np.uint8(random.uniform(130, 170) + 40 * grain))
    if cracked:
        path = random.uniform(70, 186, 2) + np.cumsum(random.normal((1, 4), 3, (14, 2)), axis=0)
        ImageDraw.Draw(picture).line(path.ravel().tolist(), fill=60, width=2)
    return picture


def write_panels(photographs=48):
    """The names of the cracked panels. Six more are in new-panels/."""
    random = np.random.default_rng(0)
    Path("panels").mkdir(exist_ok=True)
    Path("new-panels").mkdir(exist_ok=True)
    names = [f"panel-{number:02}.jpg" for number in range(photographs + 6)]
    wanted = set(names[1::4])
    for number, name in enumerate(names):
        _panel(random, name in wanted).save(f"{'panels' if number < photographs else 'new-panels'}/{name}")
    return wanted


if __name__ == "__main__":
    write_search()
    write_nights()
    write_panels()
