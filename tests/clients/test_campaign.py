import pytest

from nextbag import InputError
from nextbag.campaign import SKIP, Outcome, run_campaign
from tests.pools import witness_pool


@pytest.mark.parametrize("batch", [1, 4])
def test_an_interrupted_campaign_resumes_with_the_bag_it_left(session, truth, batch):
    asked = []

    def annotate(query):
        asked.append(query.bag_id)
        if len(asked) == 6:
            raise KeyboardInterrupt
        return truth[query.bag_id]

    with pytest.raises(KeyboardInterrupt):
        run_campaign(session, annotate, budget=10, batch=batch)
    assert session.status().counts.labeled == 5

    for _ in range(2):
        assert run_campaign(session, annotate, budget=10, batch=batch) == Outcome("budget", 10)
    assert len(asked) == 11 and asked[5] == asked[6]
    assert {answer.bag_id: answer.label for answer in session.history()} == {bag: truth[bag] for bag in asked}
    assert not list(session.leases())


def test_skips_cost_no_budget_and_do_not_come_back(client):
    session = client.create_session(model="nsk")
    session.add_bags(witness_pool(bags=6)[0])
    outcome = run_campaign(session, lambda query: SKIP if query.bag_id < "bag-002" else False, budget=5)
    assert outcome == Outcome("exhausted", 4)
    assert len(list(session.history())) == 6


def test_a_stopping_rule_ends_the_campaign(session, truth):
    session.update(stopping={"label_budget": 5})
    assert run_campaign(session, lambda query: truth[query.bag_id]) == Outcome("stopped", 5)


def test_a_callable_that_returns_nothing_answers_nothing(session):
    with pytest.raises(InputError, match="returned None"):
        run_campaign(session, lambda query: None)
    assert not list(session.history())
