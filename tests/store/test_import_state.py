from hypothesis import given
from hypothesis import strategies as st

from nextbag_store.import_state import TRIES, ImportState
from nextbag_store.packs import safe_name


def begun(total):
    return ImportState("i", "u", "s", 0, "name", 1, {"index": "", "blobs": []}, {}, total=total, shared={})


@given(st.integers(1, 40), st.lists(st.tuples(st.sampled_from("abc"), st.booleans()), max_size=40))
def test_each_bag_is_finished_once_whoever_dies(total, steps):
    state, finished = begun(total), []
    for worker, dies in [*steps, *[(worker, False) for worker in "abc"] * 2 * total]:
        state.join(worker)
        if worker not in state.hands:
            continue
        if dies:
            state.leave(worker, died=True)
        elif taken := state.hands[worker]:
            finished += range(taken.start, taken.stop)
            state.finish(worker, {"readable": 1}, [])
        elif not state.take(worker, 7):
            state.leave(worker, died=False)
    assert (sorted(finished), state.status) == (list(range(total)), "done")


def test_the_bag_that_crashes_its_reader_is_singled_out():
    state, given_up = begun(1000), []
    while state.is_active:
        state.join("a")
        taken = state.take("a", 1000)
        if taken.deaths < TRIES and taken.start <= 613 < taken.stop:
            state.leave("a", died=True)
            continue
        given_up += range(taken.start, taken.stop) if taken.deaths >= TRIES else []
        state.finish("a", {"readable": 1}, [])
    assert (given_up, state.status) == ([613], "done")


@given(st.lists(st.sampled_from(["/", "\\", ".", "..", "C:", "a", "~"])))
def test_a_name_stays_inside_its_folder(pieces):
    assert not {"", ".", ".."} & set(safe_name("".join(pieces) + "x").split("/"))
