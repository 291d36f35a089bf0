import json
from pathlib import Path

import click

from nextbag_cli.main import main
from nextbag_cli.reference import commands, reference
from tests.pools import label_queries


def test_every_option_is_also_an_environment_variable():
    parameters = [each for context in commands(main, click.Context(main)) for each in context.command.params]
    options = [each for each in parameters if isinstance(each, click.Option) and not each.hidden]
    assert [option.name for option in options if not (option.envvar or "").startswith("NEXTBAG_")] == []


def test_the_reference_page_is_current():
    assert reference() == (Path(__file__).parents[2] / "docs" / "cli.md").read_text(), "Run `make docs`."


def test_a_team_labels_settles_and_undoes(cli, session):
    cli("sessions", "set", session.id, "--answers-per-bag=2", "--label-budget=9")
    bag_id = json.loads(cli("next", session.id, "--annotator=a", "--json").stdout)["bag_id"]
    assert bag_id in cli("leases", "list", session.id).stdout
    assert bag_id in cli("leases", "renew", session.id, "--annotator=a").stdout
    cli("answer", session.id, bag_id, "positive", "--annotator=a")
    cli("answer", session.id, bag_id, "negative", "--annotator=b\x1b[2J")
    assert bag_id in cli("review", session.id).stdout
    answer_id = cli("answer", session.id, bag_id, "1", "--final").stdout.split()[-1].rstrip(".")
    assert session.bag(bag_id).label == "positive"
    assert "is now review" in cli("undo", session.id, answer_id).stdout
    assert r"b\x1b[2J" in cli("history", session.id).stdout
    assert "Krippendorff" in cli("progress", session.id).stdout

    cli("sessions", "set", session.id, "--negative-run=5")
    stopping = json.loads(cli("sessions", "show", session.id, "--json").stdout)["stopping"]
    assert (stopping["label_budget"], stopping["negative_run"]) == (9, 5)


def test_results_are_taken_away(cli, session, truth, tmp_path):
    label_queries(session, truth, 15)
    assert (
        cli("ranking", session.id, "--limit=1")
        .stdout.splitlines()[1]
        .startswith(session.ranking(1)[0].bag_id)
    )
    assert cli("doubts", session.id).stdout.startswith("bag_id")
    assert "Drew 10" in cli("audit", "start", session.id, "--size=10").stdout
    assert "Too few" in cli("progress", session.id).stdout
    for command, name in (("export", "out.csv"), ("model", "model.npz"), ("backup", "backup.tar")):
        assert cli(command, session.id, tmp_path / name).exit_code == 0
    cli("sessions", "delete", session.id, "--yes")
    assert "15 labeled" in cli("restore", tmp_path / "backup.tar").stdout
    assert sorted(path.name for path in tmp_path.iterdir()) == ["backup.tar", "model.npz", "out.csv"]


def test_an_invitation_is_listed_and_revoked(cli, session):
    cli("sessions", "create", "second", "--pool-from", session.id, "--classes=a, b", "--positive=b")
    assert "second" in cli("sessions", "list").stdout
    shown = cli("tokens", "create", "ann", "--session=second").stdout
    token_id = shown.split()[1]
    assert "#session=second&token=nb_" in shown
    assert token_id in cli("tokens", "list").stdout
    cli("tokens", "revoke", token_id)
    assert token_id not in cli("tokens", "list").stdout


def test_an_error_is_one_line(cli):
    result = cli("next", "nowhere")
    assert (result.exit_code, result.stderr) == (1, "Error: There is no session 'nowhere'.\n")


def test_an_annotators_token_answers_and_undoes(cli, client, session):
    token = f"--token={client.issue_token('a', session=session.id).token}"
    answer_id = cli("answer", session.id, "bag-000", "1", token).stdout.split()[-1].rstrip(".")
    assert cli("undo", session.id, answer_id, token).exit_code == 0
    assert session.bag("bag-000").label is None


def test_an_answer_that_does_not_become_the_label_says_so(cli, session):
    assert cli("answer", session.id, "bag-000", "-1").stderr == ""
    assert session.bag("bag-000").label == "negative"
    session.exclude("bag-000")
    assert "excluded" in cli("answer", session.id, "bag-000", "positive").stderr
    session.update(answers_per_bag=2)
    assert "more annotators" in cli("answer", session.id, "bag-001", "positive").stderr
    assert "review" in cli("answer", session.id, "bag-001", "negative", "--annotator=b").stderr
    cli("answer", session.id, "bag-001", "negative", "--final")
    assert "keeps the label negative" in cli("answer", session.id, "bag-001", "1", "--annotator=b").stderr
    assert [answer.final for answer in session.history(bag_id="bag-001")] == [False, False, True, False]


def test_a_mistyped_answer_says_how_to_give_one(cli, session):
    assert "in quotes" in cli("answer", session.id, "bag-000", "has", "a", "9").stderr
    assert "--skip" in cli("answer", session.id, "bag-000").stderr


def test_a_viewer_url_is_dropped_and_no_change_is_not_called_one(cli, session):
    session.update(viewer_url="https://viewer.example/{bag_id}")
    cli("sessions", "set", session.id, "--viewer-url=")
    assert session.status().viewer_url is None
    assert "Name a setting" in cli("sessions", "set", session.id).stderr
