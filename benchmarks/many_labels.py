"""How quality grows with thousands of labels, on generated bags of which a tenth are positive."""

import numpy as np
from sklearn.metrics import brier_score_loss, precision_score, recall_score, roc_auc_score

from benchmarks.learner_speed import SETTINGS
from benchmarks.reporting import print_table
from nextbag_learning import Bags, Learner, LearnerConfig, Pool

BAGS, SIZE, WIDTH = 30_000, 5, 16
LABELS = 1000, 2500, 2501, 5000, 20_000


def main() -> None:
    rng = np.random.default_rng(1000)
    instances, positive = rng.standard_normal((BAGS, SIZE, WIDTH), np.float32), rng.random(BAGS) < 0.1
    instances[positive, 0, :4] += 1.8
    pool = Pool(Bags(instances.reshape(-1, WIDTH), np.arange(BAGS + 1) * SIZE))
    truth, rows = positive[max(LABELS) :], []
    for name, settings in SETTINGS.items():
        learner = Learner(LearnerConfig.from_settings(settings), pool)
        for count in LABELS:
            model = learner.fit({bag: (int(positive[bag]),) for bag in range(count)})
            scores = model.scores()[max(LABELS) :]
            chances = model.predictor.probabilities(np.column_stack([-scores, scores]))[:, 1]
            precision = precision_score(truth, scores > 0, zero_division=np.nan)
            shares = roc_auc_score(truth, scores), precision, recall_score(truth, scores > 0)
            cells = ["none" if np.isnan(share) else f"{100 * share:.1f}" for share in shares]
            rows.append([name, f"{count:,}", *cells, f"{brier_score_loss(truth, chances):.3f}"])
    print_table("On the unlabeled bags", ["Model", "Labels", "AUC", "Precision", "Recall", "Brier"], rows)


if __name__ == "__main__":
    main()
