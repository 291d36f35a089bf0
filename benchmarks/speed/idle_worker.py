"""`nextbag worker` with a model that does nothing. Its round is the floor: HTTP, the disk and RQ."""

from itertools import count, islice

from nextbag_cli.main import main
from nextbag_learning import Prediction, Selection
from nextbag_workers import sessions


class IdleModel:
    nbytes = 0

    def __init__(self, labels, pool_size):
        self.labels, self.pool_size = labels, pool_size

    def select(self, n, blocked, taken):
        free = (bag for bag in count(len(self.labels)) if bag not in self.labels and bag not in taken)
        return Selection(list(islice(free, n)), "margin")

    def explain(self, bags):
        return [
            Prediction(score=0.0, scores=None, prediction=None, probability=None, key_instances=[])
            for _ in bags
        ]


class IdleLearner:
    nbytes = 0

    def __init__(self, config, pool, **options):
        self.pool = pool

    def fit(self, training_set):
        return IdleModel(training_set.labels, training_set.pool_size)


if __name__ == "__main__":
    sessions.Learner = IdleLearner
    main(["worker", "--log-level=warning"])
