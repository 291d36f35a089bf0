"""The public data sets as simulation tasks, from `DATA_DIR/bags/NAME.npz`.

docs/measurements/README.md credits them.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from nextbag_learning import Bags
from nextbag_learning.simulation import Task

FAMILIES = {
    "SIVAL": ["sival"],
    "Corel": ["corel2000"],
    "Animals": ["elephant", "fox", "tiger"],
    "Musk1": ["musk1"],
    "Birds": ["birds_brown_creeper", "birds_varied_thrush", "birds_winter_wren"],
    "Newsgroups": [
        "newsgroups_alt_atheism",
        "newsgroups_comp_graphics",
        "newsgroups_misc_forsale",
        "newsgroups_rec_autos",
        "newsgroups_rec_sport_hockey",
        "newsgroups_sci_med",
        "newsgroups_sci_space",
        "newsgroups_talk_politics_guns",
    ],
}


def read_arrays(data_dir: Path, name: str) -> dict[str, np.ndarray]:
    with np.load(Path(data_dir) / "bags" / f"{name}.npz") as file:
        return dict(file)


def class_names(data_dir: Path, name: str) -> list[str]:
    return [str(label) for label in np.unique(read_arrays(data_dir, name)["labels"])]


def load(data_dir: Path, name: str) -> Task:
    """One data set, with its classes in sorted order: negative then positive where there are two."""
    arrays = read_arrays(data_dir, name)
    bags = Bags(arrays["instances"], arrays["offsets"].astype(np.int64))
    return Task(bags, arrays["labels"][:, None] == np.unique(arrays["labels"]))


def first_features(task: Task, count: int) -> Task:
    """SIVAL's first 6 features describe a segment itself, and the other 24 its neighbours."""
    return replace(task, bags=Bags(np.ascontiguousarray(task.bags.instances[:, :count]), task.bags.offsets))


def binary_tasks(task: Task) -> list[Task]:
    """The task itself if it has two classes, or else each class against the rest. They share their bags."""
    classes = task.truth.shape[1]
    return [task] if classes == 2 else [task.against_rest(index) for index in range(classes)]
