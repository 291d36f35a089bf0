"""Sparse instances in `Bags` and `Pool`."""

import numpy as np
import pytest
from scipy.sparse import coo_matrix, csr_array

from nextbag_learning import Bags, Pool

ROWS = [[0, 1, 0], [2, 0, 0]], [[0, 0, 0]], [[0, 0, 3], [4, 5, 0], [0, 0, 0]]
ARRAYS = [np.pad(rows, ((0, 0), (0, 200))) for rows in ROWS]


def test_sparse_bags_hold_what_dense_ones_do():
    bags = Bags.from_arrays(map(coo_matrix, ARRAYS))
    assert isinstance(bags.instances, csr_array)
    assert bags.instances.dtype == np.float32
    pool = Pool(bags.between(0, 1), bags.between(1, 3))
    for taken in bags.take([2, 1, 0]), pool.take(np.array([2, 1, 0])):
        assert [bag.toarray().tolist() for bag in taken] == [array.tolist() for array in ARRAYS[::-1]]
    np.testing.assert_allclose(bags.mean_of(bags.instances).toarray(), [each.mean(axis=0) for each in ARRAYS])


def test_a_block_is_sized_by_the_values_stored_and_not_by_the_width():
    instances = csr_array((np.ones(1000, np.float32), np.arange(1000), np.arange(1001)), shape=(1000, 2**22))
    assert len(list(Bags(instances, np.arange(1001)).blocks())) == 1


def test_bad_sparse_bags_are_named():
    with pytest.raises(ValueError, match="bag 1 is dense, but bag 0 is sparse"):
        Bags.from_arrays([csr_array(ARRAYS[0]), ARRAYS[1]])
    with pytest.raises(ValueError, match="the bags are dense, but the pool is sparse"):
        Pool(Bags.from_arrays([csr_array(ARRAYS[0])]), Bags.from_arrays(ARRAYS))
    with pytest.raises(ValueError, match="bag 0 holds NaN"):
        Bags.from_arrays([csr_array([[0, np.nan]])])
    with pytest.raises(ValueError, match="bag 0 must be a non-empty"):
        Bags.from_arrays([csr_array((0, 3))])


def test_a_pool_of_a_few_features_is_dense():
    pool = Pool(Bags.from_arrays(map(csr_array, ROWS)), Bags.from_arrays(ROWS))
    assert (pool.sparse, pool[2].tolist()) == (False, ROWS[2])
