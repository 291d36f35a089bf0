"""The labeling loop on SIVAL through the SDK alone: 100 queries from no labels, each checked."""

import argparse
import time
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from nextbag import Client

QUERIES = 100


def label_one_class(client: Client, bags: dict, truth: dict, model: str) -> None:
    session = client.create_session(model=model)
    session.add_bags(bags)
    reply, times, cold = session.next_query(wait=60), [], 0
    for _ in range(QUERIES):
        [query] = reply
        assert not reply.stale
        if query.reason == "margin":
            closest = min(abs(bag.score) for bag in session.ranking(None, labeled=False))
            assert abs(query.score) <= closest + 1e-5, "The query is not the bag closest to the boundary."
        else:
            cold += 1
        started = time.perf_counter()
        reply = session.answer_and_next(query.bag_id, truth[query.bag_id], wait=60)
        times.append(1000 * (time.perf_counter() - started))

    rest = session.ranking(None, labeled=False)
    auc = roc_auc_score([truth[bag.bag_id] for bag in rest], [bag.score for bag in rest])
    print(
        f"{model} (session {session.id}): {cold} cold-start queries; round median {np.median(times):.1f} ms, "
        f"95th percentile {np.percentile(times, 95):.1f} ms; AUC {auc:.3f} on the unlabeled bags; "
        f"next question {reply.queries[0].bag_id}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Needs a running `nextbag serve`.")
    parser.add_argument("data_dir", type=Path, help="the folder of public data sets")
    parser.add_argument("--sought", help="the positive class; by default the first")
    arguments = parser.parse_args()
    sival = np.load(arguments.data_dir / "bags" / "sival.npz")
    bag_ids, labels = sival["bag_ids"].tolist(), sival["labels"]
    bags = dict(zip(bag_ids, np.split(sival["instances"], sival["offsets"][1:-1]), strict=True))
    sought = arguments.sought or min(labels)
    print(f"Looking for {sought}")
    for model in ("nsk", "milic", "auto"):
        label_one_class(Client(), bags, dict(zip(bag_ids, labels == sought, strict=True)), model)


if __name__ == "__main__":
    main()
