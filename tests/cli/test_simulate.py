import csv
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from nextbag.errors import InputError
from nextbag_cli.commands.simulate import command, label_counts

QUICK = ["--model", "nsk", "--strategy", "simple_margin", "--budget", "6", "--runs", "2"]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_bags(labels, groups=None):
    """A table of three instances a bag, in which each class raises a feature of its own."""
    rng = np.random.default_rng(0)
    with Path("bags.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["bag_id", "label", "group", "f1", "f2", "f3"])
        for number, label in enumerate(labels):
            signal = [6 * (name in label.split(";")) for name in ("yes", "cat", "dog")]
            for instance in rng.normal(signal, size=(3, 3)):
                table.writerow([f"bag {number}", label, groups[number] if groups else "", *instance])


def simulate(*options):
    return CliRunner().invoke(command, ["bags.csv", *options], catch_exceptions=False)


def rows(result):
    return [line.split() for line in result.stdout.splitlines()[3:]]


def test_the_defaults_compare_active_with_random_labeling():
    write_bags(["yes", "no"] * 6)
    result = simulate("--runs", "2")
    assert "auto, simple_margin  auto, random" in result.stdout
    assert "end at 8 labels" in result.stderr
    assert rows(result)[-1] == ["8", "100.0", "±", "0.0", "100.0", "±", "0.0"]
    with Image.open("learning-curves.png") as plot:
        assert plot.format == "PNG"


def test_each_model_runs_with_each_strategy():
    write_bags(["yes", "no"] * 10)
    result = simulate(
        *QUICK, "--model", "milic", "--strategy", "most_positive", "--runs", "1", "--batch", "3"
    )
    header = result.stdout.splitlines()[2].split("  ")[1:]
    assert header == [f"{m}, {s}" for m in ("nsk", "milic") for s in ("simple_margin", "most_positive")]
    assert [(row[0], len(row)) for row in rows(result)] == [("2", 5), ("4", 5), ("6", 5)]


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        (["cat", "dog", "bird"], []),
        (["cat", "dog", "bird"], ["--positive", "dog"]),
        (["cat", "dog", "cat;dog"], ["--multi-label"]),
    ],
)
def test_any_kind_of_session_is_learned(labels, options):
    write_bags(labels * 9)
    assert float(rows(simulate(*QUICK, "--budget", "12", *options))[-1][1]) > 95


def test_unlabeled_bags_are_left_out():
    write_bags(["yes", "no", ""] * 6)
    result = simulate(*QUICK, "--budget", "100")
    assert "Leaving out 6 bags" in result.stderr
    assert rows(result)[-1][0] == "8"


@pytest.mark.parametrize(
    ("labels", "groups", "options", "message"),
    [
        ([""] * 6, None, [], "no labels"),
        (["cat"] * 6, None, [], "two"),
        (["yes"] + ["no"] * 5, None, [], "at least two bags"),
        (["yes", "no"] * 3, "ababab", [], "at least two groups"),
        (["yes", "no"] * 3, None, ["--model", "svm"], "model must be one of"),
        (["yes", "no"] * 3, None, ["--strategy", "margin"], "strategy must be one of"),
    ],
)
def test_what_cannot_be_simulated_is_explained(labels, groups, options, message):
    write_bags(labels, groups)
    with pytest.raises(InputError, match=message):
        simulate(*QUICK, *options)


@pytest.mark.parametrize(
    ("plot", "message"), [("bags.csv", "must end in"), ("no/plot.png", "does not exist")]
)
def test_an_unusable_plot_path_is_refused_before_the_work(plot, message):
    write_bags(["yes", "no"] * 3)
    result = simulate("--plot", plot)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_label_counts_are_round_and_end_at_the_budget():
    assert label_counts(2) == [2]
    assert label_counts(60) == list(range(5, 61, 5))
    assert label_counts(250) == [50, 100, 150, 200, 250]
    assert label_counts(61) == [10, 20, 30, 40, 50, 60, 61]
