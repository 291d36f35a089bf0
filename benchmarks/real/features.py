"""Raw files as bags, by the product's own readers and featurizers."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

import nextbag
from nextbag_learning import Bags


@dataclass(frozen=True)
class Featurized:
    record: dict
    """Of the featurizer."""
    bag_ids: list[str]
    bags: Bags
    places: list[list[dict]]
    """For each bag, the meta of each of its instances."""


def featurize(path: Path, cache: Path, **options) -> Featurized:
    """Dense features are kept in `cache`, under the featurizer's record and the files' checksums."""
    source = nextbag.read(path, **options)
    made_from = [source.featurizer, source.bag_ids, list(source.ingested.checksums(range(len(source))))]
    digest = hashlib.sha256(json.dumps(made_from, sort_keys=True).encode()).hexdigest()[:16]
    kept = cache / f"{source.featurizer['name']}-{digest}.npz"
    if kept.exists():
        with np.load(kept) as file:
            bags = Bags(file["instances"], file["offsets"]).as_float32()
            return Featurized(source.featurizer, source.bag_ids, bags, json.loads(file["places"].item()))
    instances, places = zip(*((bag.instances, bag.instance_meta) for bag in source), strict=True)
    assert not source.left_out, source.left_out
    bags = Bags.join(instances)
    if not sparse.issparse(bags.instances):
        np.savez(kept, instances=bags.instances, offsets=bags.offsets, places=json.dumps(places).encode())
    return Featurized(source.featurizer, source.bag_ids, bags.as_float32(), list(places))
