"""Scoring files with a model file, and no service."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

from nextbag import InputError, replies
from nextbag.importing import counted
from nextbag.reading import Source, using_ingest
from nextbag_ingest import Destination, ReadOptions
from nextbag_learning import load_model

BAGS_AT_ONCE = 64


class ModelFile:
    def __init__(self, path: Path) -> None:
        try:
            self._model = load_model(path)
        except ValueError as error:
            raise InputError(f"{path}: {error}.") from None

    @using_ingest()
    def read(self, data: str, **options: Any) -> Source:
        """As the model's session would. A file of format 1 does not say how, so the options must."""
        model = self._model
        is_told = model.nextbag_version is not None
        needs = Destination(
            model.classes, model.positive_class, model.multi_label, is_told, model.width, model.featurizer, []
        )
        source = needs.read_unlabeled(data, ReadOptions(**options))
        if not is_told and source.featurizer and not options.get("featurizer"):
            raise InputError(
                "This model file does not record its featurizer. Download it again, or name the one that its "
                "session has with ",
                ("featurizer", None),
                ".",
            )
        source.use_features(model.width, None)
        return Source(source)

    def predict(self, source: Source) -> Iterator[replies.Prediction]:
        with using_ingest():
            bags = iter(counted(source, source.ingested.inspected(range(len(source))), len(source), True))
            while batch := list(islice(bags, BAGS_AT_ONCE)):
                for bag, said in zip(batch, self._model.predict(bag.instances for bag in batch), strict=True):
                    places = bag.instance_meta
                    keys = [
                        asdict(key) | {"meta": places[key.index] if places else {}}
                        for key in said.key_instances
                    ]
                    yield replies.Prediction.from_json(
                        vars(said) | {"bag_id": bag.bag_id, "key_instances": keys}
                    )
