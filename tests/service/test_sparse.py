"""Sparse instances, from the SDK and in the npz form."""

import dataclasses
import io
import re

import numpy as np
import pytest
from scipy import sparse

from nextbag import Bag, Conflict
from tests.pools import witness_pool

NPZ = {"Content-Type": "application/x-npz"}


def as_sparse(bags, form=sparse.csr_array):
    return [dataclasses.replace(bag, instances=form(bag.instances)) for bag in bags]


def stored(server, session):
    return [event["segment"] for event in server.store().session(session.id).events() if "segment" in event]


def npz(**changes):
    body = io.BytesIO()
    arrays = {"data": [1.0, 2.0, 3.0], "indices": [0, 99_999, 5], "indptr": [0, 2, 2, 3], "shape": [3, 10**5]}
    np.savez(body, **arrays | {"format": b"csr", "offsets": [0, 1, 3], "bag_ids": ["a", "b"]} | changes)
    return body.getvalue()


def test_a_wide_pool_takes_the_room_of_its_values(server, client):
    session, random = client.create_session(), np.random.default_rng(0)
    bags = [Bag(f"{n}", sparse.random_array((5, 2**22), density=1e-5, rng=random)) for n in range(20)]
    assert session.add_bags(bags).added == 20
    [segment] = stored(server, session)
    assert (
        sum((server.data_dir / "files" / name).stat().st_size for name in segment["blobs"].values()) < 50_000
    )
    assert (session.status().features, session.bag("3").size) == (2**22, 5)


@pytest.mark.parametrize("first_is_sparse", [True, False])
def test_a_session_keeps_the_form_of_its_first_bags(server, client, first_is_sparse):
    session, (pool, _) = client.create_session(model="nsk"), witness_pool(12)
    forms = [as_sparse(pool, sparse.coo_matrix), pool][:: 1 if first_is_sparse else -1]
    session.add_bags(forms[0][:6])
    uploaded = session.add_bags(forms[1])
    assert (uploaded.added, uploaded.unchanged, session.add_bags(forms[0]).unchanged) == (6, 6, 12)
    assert [each.get("sparse", False) for each in stored(server, session)] == [first_is_sparse] * 2
    with pytest.raises(Conflict, match="other data"):
        session.add_bags([Bag(pool[0].bag_id, sparse.csr_array(2 * pool[0].instances))])


@pytest.mark.parametrize("model", ["auto", "nsk", "milic"])
def test_a_sparse_session_learns_and_scores_new_bags_of_either_form(client, model):
    session, (pool, truth) = client.create_session(model=model), witness_pool()
    pool = [dataclasses.replace(bag, instances=np.where(bag.instances > 1, bag.instances, 0)) for bag in pool]
    session.add_bags(as_sparse(pool))
    session.add_labels(dict(list(truth.items())[:30]))
    ranked = session.ranking(None, labeled=False)
    assert sum(truth[bag.bag_id] == "positive" for bag in ranked[:10]) >= 8
    expected = pytest.approx({bag.bag_id: bag.score for bag in ranked}, abs=1e-4)
    for bags in (pool[30:], as_sparse(pool[30:])):
        assert {bag.bag_id: bag.score for bag in session.predict(bags)} == expected


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format": b"csc"}, "CSR"),
        ({"shape": [3]}, "shape"),
        ({"shape": [3, 2**22 + 1]}, "4,194,304"),
        ({"shape": [4, 10**5]}, "offsets"),
        ({"indptr": [0, 2, 1, 3]}, "indptr"),
        ({"indptr": [0, 2, 3]}, "indptr"),
        ({"indices": [0, 10**5, 5]}, "indices"),
        ({"indices": [0, -1, 5]}, "indices"),
        ({"indices": [0, 1]}, "indices"),
        ({"data": [1.0, 2.0, np.nan]}, "'b'.*Instance 1 holds NaN as feature 5"),
    ],
)
def test_a_senseless_sparse_file_is_refused_by_name(client, http, changes, cause):
    session = client.create_session()
    reply = http.post(f"/v1/sessions/{session.id}/bags", content=npz(**changes), headers=NPZ)
    assert (reply.status_code, session.status().counts.bags) == (422, 0)
    assert re.search(cause, reply.json()["detail"])
    assert http.post(f"/v1/sessions/{session.id}/bags", content=npz(), headers=NPZ).json()["added"] == 2
