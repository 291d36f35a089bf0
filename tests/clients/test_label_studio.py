"""The connector against the real Label Studio, which `.ci/label-studio` installs."""

import os
import re
import subprocess
from pathlib import Path
from urllib.request import urlopen

import pytest

from nextbag import Bag, Media, NextbagError, NotAllowed, Unavailable
from nextbag.label_studio import Connector, LabelStudio, api, connector, feed
from nextbag_cli.running.local_redis import find_server
from tests.label_studio import LEGACY_TOKEN, OWNER, PROGRAM, Annotator, LabelStudioServer, choosing
from tests.pools import witness_pool
from tests.servers import NEXTBAG, Server, wait_for

pytestmark = [pytest.mark.integration, pytest.mark.timeout(1200)]


@pytest.fixture(scope="module")
def studio_server(tmp_path_factory):
    assert PROGRAM.exists(), "Run .ci/label-studio first."
    with LabelStudioServer(tmp_path_factory.mktemp("label-studio")) as running:
        yield running


@pytest.fixture(scope="module")
def team(studio_server):
    return Annotator(studio_server, OWNER), Annotator(studio_server, "annotator-2@example.com")


@pytest.fixture(scope="module")
def personal_token(team):
    return team[0].call("POST", "/api/token/")["token"]


@pytest.fixture
def studio(studio_server, team):
    with LabelStudio(studio_server.url, LEGACY_TOKEN) as connected:
        yield connected


@pytest.fixture(autouse=True)
def lock_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(find_server()).parent), prepend=os.pathsep)  # it is in the real cache
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


@pytest.fixture(autouse=True)
def patient_feed(monkeypatch):
    """Tests count the tasks after one sync, however slow the machine."""
    monkeypatch.setattr(feed, "WAIT_SECONDS", 60)


@pytest.fixture
def impatient(monkeypatch):
    """Every sync does what a running connector does only now and then."""
    monkeypatch.setattr(connector, "CHECK_SECONDS", 0)
    monkeypatch.setattr(feed, "IN_DOUBT_SECONDS", 0)
    monkeypatch.setattr(feed, "IDLE_SECONDS", 0)


def bag_of(task):
    return task["data"]["bag_id"]


def standing(session):
    answers = (answer for answer in session.history() if not answer.undone)
    return sorted((answer.bag_id, answer.annotator, answer.label or "skip") for answer in answers)


def synced(session, studio, **options):
    made = Connector(session, studio, **options)
    made.sync()
    return made


class ConnectorProcess:
    def __init__(self, server, session, studio_url, token):
        self._command = [*NEXTBAG, "label-studio", session.id, f"--label-studio-url={studio_url}"]
        self._environment = server.environment() | {"NEXTBAG_LABEL_STUDIO_TOKEN": token}

    def __enter__(self):
        self.process = subprocess.Popen(
            self._command, env=self._environment, stdout=subprocess.PIPE, text=True
        )
        self.project = int(re.search(r"/projects/(\d+)/", self.process.stdout.readline())[1])
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.communicate()


def test_two_annotators_give_40_answers_through_kills_and_outages(
    studio_server, team, personal_token, tmp_path
):
    pool, truth = witness_pool(bags=120)
    given = []

    def answer(project, rounds):
        for _ in range(rounds):
            tasks = [wait_for(lambda who=who: who.next_task(project)) for who in team]
            for annotator, task in zip(team, tasks, strict=True):
                annotator.submit(task, truth[bag_of(task)])
                given.append((bag_of(task), annotator.email, truth[bag_of(task)]))

    def settle(project):
        wait_for(lambda: standing(session) == sorted(given))
        wait_for(lambda: len(team[0].tasks(project)) == len(given) + 4)

    with Server(tmp_path / "data") as server, server.client() as client:
        session = client.create_session("forty")
        session.add_bags(pool)
        with ConnectorProcess(server, session, studio_server.url, LEGACY_TOKEN) as first:
            project = first.project
            answer(project, 5)
            settle(project)
            answer(project, 1)  # it is killed while it handles these
        answer(project, 1)

        with ConnectorProcess(server, session, studio_server.url, personal_token) as second:
            assert second.project == project
            answer(project, 4)
            settle(project)
            server.kill()
            answer(project, 2)
            server.start()
            answer(project, 3)
            studio_server.kill()
            studio_server.start()
            answer(project, 4)
            settle(project)
            assert second.process.poll() is None

        fed = [bag_of(task) for task in team[0].tasks(project)]
        assert len(fed) == len(set(fed))
        assert len(list(session.history())) == session.status().counts.labeled == 40
        assert {query.reason for query in session.next_query(4, annotator=feed.LEASE_HOLDER)} == {"margin"}


@pytest.mark.parametrize("restart", [False, True])
def test_edits_skips_and_deletions_come_back(session, studio, team, restart):
    one, other = team
    running = synced(session, studio)

    def sync():
        (Connector(session, studio) if restart else running).sync()
        return standing(session)

    task = one.next_task(running.project_id)
    bag_id = bag_of(task)
    skip = one.skip(task)
    assert sync() == [(bag_id, one.email, "skip")]
    assert bag_of(one.next_task(running.project_id)) != bag_id

    annotation = other.submit(other.next_task(running.project_id), "positive")
    one.delete(skip)
    assert sync() == [(bag_id, other.email, "positive")]
    for label in ("negative", "positive", "negative"):
        other.update(annotation, label)
        sync()
        assert session.bag(bag_id).label == label

    other.delete(annotation)
    assert sync() == []
    twins = [other.submit(task, "negative"), other.submit(task, "negative")]
    sync()
    other.delete(twins[0])
    assert sync() == [(bag_id, other.email, "negative")]
    other.call("POST", f"/api/annotations/{twins[1]['id']}/convert-to-draft")
    assert sync() == []
    assert [bag_of(task) for task in one.tasks(running.project_id)].count(bag_id) == 1


def test_corrections_made_in_nextbag_stand(session, studio, team):
    project = synced(session, studio).project_id
    tasks = team[0].tasks(project)[:2]
    annotations = [team[0].submit(task, "positive") for task in tasks]
    synced(session, studio)
    session.answer(bag_of(tasks[0]), "negative", final=True)
    session.undo(next(session.history(bag_id=bag_of(tasks[1]))))

    for annotation in annotations:
        team[0].update(annotation, "positive")
    synced(session, studio)
    assert [session.bag(bag_of(task)).label for task in tasks] == ["negative", None]


def test_a_label_that_contradicts_one_given_in_nextbag_goes_to_review(session, studio, team):
    task = team[0].next_task(synced(session, studio).project_id)
    session.answer(bag_of(task), "negative", annotator="on the page")
    annotation = team[0].submit(task, "positive")
    synced(session, studio)
    assert [bag.bag_id for bag in session.review()] == [bag_of(task)]
    team[0].update(annotation, "negative")
    synced(session, studio)
    assert (session.bag(bag_of(task)).label, list(session.review())) == ("negative", [])


def test_the_tasks_of_deleted_bags_are_ignored(session, studio, team, impatient):
    running = synced(session, studio)
    answered, waiting, kept = team[0].tasks(running.project_id)[:3]
    annotation = team[0].submit(answered, "positive")
    running.sync()
    for task in (answered, waiting):
        session.delete_bag(bag_of(task))
    team[0].delete(annotation)
    for task in (waiting, kept):
        team[0].submit(task, "negative")
    running.sync()
    assert standing(session) == [(bag_of(kept), team[0].email, "negative")]


def test_an_import_whose_reply_is_lost_is_not_repeated(session, studio, team, monkeypatch, impatient):
    running, import_task = Connector(session, studio), studio.import_task

    def unanswered(project, task):
        import_task(project, task)
        raise Unavailable

    with monkeypatch.context() as patch, pytest.raises(Unavailable):
        patch.setattr(studio, "import_task", unanswered)
        running.sync()
    running.sync()
    fed = sorted(bag_of(task) for task in team[0].tasks(running.project_id))
    assert fed == sorted(lease.bag_id for lease in session.leases()) and len(fed) == 4


def test_an_import_that_lands_after_a_restart_is_not_repeated(session, studio, team, monkeypatch):
    under_way = []
    with monkeypatch.context() as patch:
        patch.setattr(studio, "import_task", lambda project, task: under_way.append(task))
        synced(session, studio)
    running = synced(session, studio)
    for task in under_way:
        studio.import_task(running.project_id, task)
    running.sync()
    fed = [bag_of(task) for task in team[0].tasks(running.project_id)]
    assert len(set(fed)) == len(fed) == 8


def test_deleted_tasks_cost_no_labels_and_open_ones_return(session, studio, team, impatient, monkeypatch):
    monkeypatch.setattr(api, "PAGE_SIZE", 2)
    running = synced(session, studio)
    answered, unanswered, *_ = team[0].tasks(running.project_id)
    team[0].submit(answered, "positive")
    running.sync()
    for task in (answered, unanswered):
        team[0].call("DELETE", f"/api/tasks/{task['id']}/")
    running.sync()
    synced(session, studio)
    assert session.bag(bag_of(answered)).label == "positive"
    fed = [bag_of(task) for task in team[0].tasks(running.project_id)]
    assert len(fed) == 4 and bag_of(unanswered) in fed


def test_a_fast_annotator_never_waits_for_the_second_opinion(session, studio, team):
    session.update(answers_per_bag=2)
    running = synced(session, studio)
    for annotator, labels in zip(team, (["positive"] * 6, ["positive"] * 5 + ["negative"]), strict=True):
        for label in labels:
            annotator.submit(annotator.next_task(running.project_id), label)
            running.sync()
    counts = session.status().counts
    assert (counts.labeled, counts.review) == (5, 1)


def test_awkward_classes_in_a_multi_label_session(client, studio, team):
    session = client.create_session(model="nsk", classes=['<b>"R&D"', "$text", "鳥"], multi_label=True)
    session.add_bags(witness_pool(bags=4)[0])
    running = synced(session, studio)
    choices = team[0].call("GET", f"/api/projects/{running.project_id}/")["parsed_label_config"]["label"][
        "labels"
    ]
    every, none, *_ = team[0].tasks(running.project_id)
    team[0].submit(every, *choices)
    team[0].call("POST", f"/api/tasks/{none['id']}/annotations/", {"result": []})
    running.sync()
    assert [session.bag(bag_of(task)).label for task in (every, none)] == [session.status().classes, []]


def test_each_kind_of_media_gets_its_viewer(client, studio, team):
    session = client.create_session(model="nsk")
    session.add_bags(witness_pool(bags=4)[0])
    types = {"bag-000": "image/png", "bag-001": "audio/wav", "bag-002": "text/plain"}
    session.add_media({bag_id: Media(content_type, b"abc") for bag_id, content_type in types.items()})
    project = synced(session, studio).project_id
    assert all(tag in studio.labeling_config(project) for tag in ("<Image", "<Audio", "<Text"))
    data = {bag_of(task): task["data"] for task in team[0].tasks(project)}
    assert len(data) == 4
    assert urlopen(data["bag-000"]["image"]).read() == urlopen(data["bag-001"]["audio"]).read() == b"abc"
    assert data["bag-002"]["text"] == "abc"


def test_spans_come_through_as_marks_and_a_stray_one_costs_no_label(client, studio, team):
    session = client.create_session(model="nsk")
    places, text = [{"span": [0, 4]}, {"span": [5, 9]}], Media("text/plain", b"One. Two.      ")
    session.add_bags([Bag("text", [[0.0], [1.0]], instance_meta=places, media=text)])
    running = synced(session, studio)
    [task] = team[0].tasks(running.project_id)

    def result(*spans):
        span = {"from_name": "text_marks", "to_name": "text", "type": "labels"}
        values = ({"start": start, "end": end, "labels": ["positive"]} for start, end in spans)
        return {"result": [*choosing("positive"), *(span | {"value": value} for value in values)]}

    annotation = team[0].call("POST", f"/api/tasks/{task['id']}/annotations/", result((12, 14), (5, 8)))
    for spans, expected in (([(0, 2)], [1]), ([], [0]), ([], [])):
        running.sync()
        bag = session.bag("text")
        assert (bag.label, [mark.instance for mark in bag.marks]) == ("positive", expected)
        team[0].call("PATCH", f"/api/annotations/{annotation['id']}/", result(*spans))


def test_a_stopped_session_gets_no_more_tasks_and_loses_no_answer(session, studio, team, impatient):
    session.update(stopping={"label_budget": 1})
    running = synced(session, studio)
    tasks = team[0].tasks(running.project_id)
    for task in tasks:
        team[0].submit(task, "negative")
        running.sync()
    assert len(team[0].tasks(running.project_id)) == session.status().counts.labeled == len(tasks)


def test_a_second_connector_is_refused(server, session, studio):
    with ConnectorProcess(server, session, studio.url, LEGACY_TOKEN) as first:
        wait_for(lambda: studio.count_tasks(first.project))
        with pytest.raises(NextbagError, match="Another connector"):
            Connector(session, studio)


@pytest.mark.parametrize("token", ["wrong", "wrong.personal.token"])
def test_a_wrong_token_is_named_as_the_cause(session, studio_server, token):
    with (
        LabelStudio(studio_server.url, token) as studio,
        pytest.raises(NotAllowed, match="refused the token"),
    ):
        Connector(session, studio)
