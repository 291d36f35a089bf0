"""The built-in text features in many languages, on the translated messages of a system's own programs."""

import argparse
import gettext
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.protocols import binary_config
from benchmarks.reporting import percent, print_table
from nextbag_ingest.featurizers.terms import Terms
from nextbag_ingest.featurizers.words import Words
from nextbag_learning import Bags
from nextbag_learning.simulation import Task, product, simulate

LANGUAGES = ["en", "de", "ru", "tr", "zh_CN", "ja", "ko", "th", "hi"]
PROGRAMS = ["postgres-15", "git", "coreutils", "gnupg2", "gtk30-properties", "dpkg", "glib20", "bash", "apt"]
TOPICS, BAGS, PASSAGES, WITNESSES, LABELS, SEEDS = 3, 120, 4, 2, 40, 3
FEATURIZERS = {"terms": Terms({}).describe, "words": Words({}).describe}


def messages(locales: Path, language: str, program: str) -> list[str]:
    """Letters alone, as a program's punctuation and placeholders would give it away."""
    path = locales / ("de" if language == "en" else language) / f"LC_MESSAGES/{program}.mo"
    if not path.exists():
        return []
    with path.open("rb") as file:
        catalog = gettext.GNUTranslations(file)._catalog
    found = set()
    for english, translated in catalog.items():
        if 30 < len(english) < 300 and english != translated:
            text = re.sub(r"%[\d$.*]*l*\w|--?[a-z][\w-]*", " ", english if language == "en" else translated)
            found.add(
                " ".join("".join(c if unicodedata.category(c)[0] in "LM" else " " for c in text).split())
            )
    return sorted(found - {""})


def documents(locales: Path, language: str) -> Iterator[list[str]]:
    """For each topic, the passages of all bags. Every other bag has some from the topic's program."""
    rng = np.random.default_rng(0)
    programs = [rng.permutation(messages(locales, language, name))[:700].tolist() for name in PROGRAMS]
    for topic in [program for program in programs if len(program) >= BAGS][:TOPICS]:
        others = {message for program in programs for message in program} - set(topic)
        own, rest = iter(topic), iter(rng.permutation(sorted(others)).tolist())
        yield [
            next(own if bag % 2 and at < WITNESSES else rest) for bag in range(BAGS) for at in range(PASSAGES)
        ]


def aucs(passages: list[str], featurizer: str) -> np.ndarray:
    bags = Bags(FEATURIZERS[featurizer](passages), PASSAGES * np.arange(BAGS + 1))
    task = Task(bags, np.eye(2, dtype=bool)[np.arange(BAGS) % 2])
    return simulate(task, {"auto": product(binary_config({}))}, [LABELS], range(SEEDS), batch=20)["auto"][
        :, 0
    ]


def main(locales: Path) -> None:
    runs = {}
    for language in LANGUAGES:
        topics = list(documents(locales, language))
        runs[language] = np.hstack([[aucs(topic, name) for name in FEATURIZERS] for topic in topics])
    runs["all"] = np.hstack(list(runs.values()))
    rows = [[language, *map(percent, each)] for language, each in runs.items()]
    print_table(f"Test AUC after {LABELS} labels", ["Language", *FEATURIZERS], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locales", type=Path, help="a folder of gettext catalogs, such as /usr/share/locale")
    main(parser.parse_args().locales)
