"""With `ask: "instances"`, a yes labels the bag and a no leaves it open. All else is as for bags."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nextbag import Bag
from nextbag.campaign import run_campaign
from tests.pools import witness_pool


@pytest.fixture
def session(session):
    session.update(ask="instances")
    return session


def ask(session, annotator=None):
    [query] = session.next_query(annotator=annotator)
    return query.bag_id, query.instance


def tiny_session(client, bags=2, size=2, **settings):
    session = client.create_session(ask="instances", model="nsk", **settings)
    places = [{"window": [start, start + 2]} for start in range(size)]
    random = np.random.default_rng(0)
    session.add_bags(Bag(f"b{n}", random.normal(size=(size, 3)), instance_meta=places) for n in range(bags))
    return session


def test_a_campaign_of_instances_learns_the_bags(session, truth):
    pool = {bag.bag_id: bag.instances for bag in witness_pool()[0]}
    asked = []

    def listen(query):
        asked.append((query.bag_id, query.instance))
        return truth[query.bag_id] == "positive" and query.instance == len(pool[query.bag_id]) - 1

    session.update(model="auto")
    assert run_campaign(session, listen, budget=20).labels == len(set(asked)) == 20
    assert run_campaign(session, listen, budget=20).labels == len(asked)
    assert session.status().counts.classes["negative"] == 0
    assert [truth[bag.bag_id] for bag in session.ranking(15)] == 15 * ["positive"]


def test_every_instance_is_asked_once(client):
    session, asked = tiny_session(client), []
    for query in session.queries():
        assert query.instance_meta == {"window": [query.instance, query.instance + 2]}
        asked.append((query.bag_id, query.instance))
        session.mark(*asked[-1], "negative")
    assert sorted(asked) == [("b0", 0), ("b0", 1), ("b1", 0), ("b1", 1)]
    assert (session.next_query().status, session.bag("b0").state) == ("exhausted", "open")
    assert session.progress().annotators[0].labels == 4


def test_a_yes_can_be_undone_or_corrected(session, http):
    question = ask(session)
    assert ask(session) == question and ask(session, "bob")[0] != question[0]
    yes = session.mark(*question, "positive")
    assert (yes.label, session.bag(question[0]).label) == ("positive", "positive")
    http.delete(f"/v1/sessions/{session.id}/answers/{yes.id}?lease=true")
    assert ask(session) == question
    session.mark(*question, "positive")
    session.mark(*question, "negative")
    assert session.bag(question[0]).state == "open" and ask(session) != question


@pytest.mark.parametrize(
    ("votes", "state"),
    [
        ("yy", "labeled"),
        ("nn", "open"),
        ("yn", "review"),
        ("ny", "review"),
        ("nyy", "labeled"),
        ("ynn", "open"),
    ],
)
def test_each_instance_goes_to_enough_annotators(session, votes, state):
    session.update(answers_per_bag=len(votes))
    question = ask(session, "first")
    for name, vote in zip(("first", "second", "third"), votes, strict=False):
        assert ask(session, name) == question
        session.mark(*question, vote == "y", annotator=name)
        assert ask(session, name) != question
        session.release(annotator=name)
    assert session.bag(question[0]).state == state
    agreeing_pairs = [one == other for one, other in combinations(votes, 2)]
    assert session.progress().agreement.observed == pytest.approx(np.mean(agreeing_pairs))


def test_an_admin_settles_a_dispute_about_an_instance(session):
    session.mark("bag-000", 1, "negative", annotator="ann")
    session.mark("bag-000", 1, "positive", annotator="bob")
    [disputed] = session.review()
    said = {vote.annotator: (vote.label, vote.marks[0].label) for vote in disputed.votes}
    assert said == {"ann": (None, "negative"), "bob": ("positive", "positive")}
    session.answer("bag-000", marks=[{"instance": 1, "label": []}], final=True)
    assert (session.bag("bag-000").state, session.bag("bag-000").marks[0].label) == ("open", "negative")


def test_a_no_counts_towards_the_stopping_rules(session):
    session.update(stopping={"label_budget": 3})
    answers = [session.mark(query.bag_id, query.instance, False) for query in session.queries()]
    assert (len(answers), session.next_query().status) == (3, "stopped")
    session.undo(answers[-1])
    assert len(session.next_query(5)) == 1

    session.update(stopping={"negative_run": 2})
    session.mark(*ask(session), True)
    assert len([session.mark(query.bag_id, query.instance, False) for query in session.queries()]) == 2


def test_fewer_opinions_settle_a_waiting_no(client):
    session = tiny_session(client, bags=1, answers_per_bag=2)
    session.mark(*(first := ask(session)), False)
    assert not session.next_query()
    session.update(answers_per_bag=1)
    assert ask(session) == ("b0", 1 - first[1])


def test_an_audit_asks_about_whole_bags(session):
    session.start_audit(10)
    [query] = session.next_query()
    assert (query.reason, query.instance) == ("audit", None)


@settings(max_examples=12, suppress_health_check=list(HealthCheck))
@given(
    st.integers(1, 3),
    st.lists(
        st.tuples(st.sampled_from("abc"), st.integers(0, 1), st.sampled_from([True, False, "undo"])),
        max_size=8,
    ),
)
def test_no_history_of_instances_makes_a_bag_negative_or_is_lost_in_a_backup(
    client, tmp_path_factory, opinions, steps
):
    session, answers = tiny_session(client, bags=1, answers_per_bag=opinions), []
    for name, instance, said in steps:
        if said != "undo":
            answers.append(session.mark("b0", instance, said, annotator=name))
        elif answers:
            session.undo(answers.pop())
        assert session.bag("b0").label in (None, "positive")
    session.backup(backup := tmp_path_factory.mktemp("backup") / "backup.tar")
    assert client.restore(backup, f"{session.id}-again").bag("b0") == session.bag("b0")
    assert not session.progress().stale
