"""Arrow columns of any type as numbers, vectors or text."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nextbag_ingest.text import cell_text

_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
# Wider than what is parsed, so that a column of `1,234.5` or `(3)` is reported instead of passed over.
_LIKE_A_NUMBER = r"^[(\-+−$€£ ]*[.,]?\pN[\pN.,'\pZ]*([eE][-+]?\d+)?[)%\-]*$"  # noqa: RUF001
_LIKE_A_VECTOR = r"^[\[(\s]*([-+]?[\d.]+([eE][-+]?\d+)?[,\s]+)+[-+]?[\d.]+([eE][-+]?\d+)?[\])\s]*$"
_MISSING = pa.array(["", "na", "n/a", "nan", "null", "none", "?", "-"])


def from_values(values: Any) -> pa.Array:
    """A list or a pandas series. Mixed types become text."""
    try:
        return plain(pa.array(values, from_pandas=True))
    except (pa.ArrowException, OverflowError, TypeError, ValueError):
        return pa.array([cell_text(value) for value in values], pa.string())


def plain(column: pa.Array) -> pa.Array:
    """Without the encodings that only some of Arrow's functions know."""
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    if isinstance(column, pa.ExtensionArray) and pa.types.is_fixed_size_list(column.storage.type):
        column = column.storage
    if pa.types.is_dictionary(column.type):
        return plain(plain(column.dictionary).take(column.indices))
    return column.cast(pa.large_string()) if pa.types.is_string_view(column.type) else column


def is_text(column: pa.Array) -> bool:
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def is_list(column: pa.Array) -> bool:
    return isinstance(column, pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray)


def is_blank(column: pa.Array) -> bool:
    return not len(_given(column) if is_text(column) else column.drop_null())


def is_numeric(column: pa.Array) -> bool:
    """For text, whether most values that are there look like numbers: one typo makes no text column."""
    if is_text(column):
        return _mostly(column, _NUMBER) or _mostly(column, _LIKE_A_NUMBER)  # The second is slow to compile.
    kinds = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_decimal)
    return any(is_kind(column.type) for is_kind in kinds)


def is_true_or_false(column: pa.Array) -> bool:
    return is_text(column) and {str(value).lower() for value in column.to_pylist()} <= {"true", "false"}


def is_vector(column: pa.Array) -> bool:
    if is_list(column):
        return is_numeric(column.flatten())
    # `1,5` and `1,234,567` are numbers.
    return is_text(column) and _mostly(column, _LIKE_A_VECTOR) and _mostly(column, r"\[|\..*\.|([, ].*){4}")


def uses_decimal_comma(columns: Sequence[pa.Array]) -> bool:
    """Only if some value proves it: `1,234` alone could be a thousand and more."""
    texts = pa.chunked_array([column for column in columns if column.type == pa.string()], pa.string())
    proof = r"^[-+]?((0|\d{4,}),\d+|\d+,(\d\d?|\d{4,})|\d+,\d+[eE][-+]?\d+)$"
    return bool(pc.any(pc.match_substring_regex(texts, proof)).as_py())


def numbers(column: pa.Array, decimal_comma: bool = False) -> NDArray[Any]:
    """NaN where a value is missing or is no number."""
    if is_text(column):
        column = _parse(_bare(column, decimal_comma))
    elif not pa.types.is_floating(column.type):
        if not is_numeric(column):
            return np.full(len(column), np.nan)
        column = column.cast(pa.float64(), safe=False)
    values: NDArray[Any] = column.to_numpy(zero_copy_only=False)
    return values


def matrix(columns: list[pa.Array], decimal_comma: bool) -> NDArray[Any]:
    """Text is converted in one call, since a table may have thousands of columns."""
    if all(column.type == pa.string() for column in columns):
        with suppress(pa.ArrowInvalid):
            values = _bare(pa.concat_arrays(columns), decimal_comma).cast(pa.float64())
            return np.asarray(values).reshape(len(columns), -1).T
    return np.array([numbers(column, decimal_comma) for column in columns]).T


def vectors(column: pa.Array) -> tuple[NDArray[Any], NDArray[np.int64]]:
    """All the numbers of a column of lists, or of text such as `[0.1, 0.2]`, and how many each row has."""
    if is_text(column):
        bare = pc.utf8_trim(column, "[]() \t\r\n")
        commas = pc.any(pc.match_substring(bare, ",")).as_py()
        column = pc.split_pattern(bare, ",") if commas else pc.ascii_split_whitespace(bare)
    if not is_list(column):
        return np.empty(0), np.zeros(len(column), np.int64)
    return numbers(column.flatten()), pc.list_value_length(column).fill_null(0).to_numpy()


def vector_matrix(column: pa.Array, width: int) -> NDArray[Any]:
    """A row of another length becomes NaN, to be reported with the other faults."""
    values, lengths = vectors(column)
    if (fits := lengths == width).all():
        return values.reshape(-1, width)
    matrix = np.full((len(lengths), width), np.nan)
    matrix[fits] = values[np.repeat(fits, lengths)].reshape(-1, width)
    return matrix


def vector_width(column: pa.Array) -> int:
    """The length that most rows have."""
    return int(np.bincount(vectors(column)[1]).argmax()) or 1


def distinct_texts(column: pa.Array) -> tuple[list[str], NDArray[np.int32]]:
    """A column's values in order of appearance, and which of them each row has."""
    if not (is_text(column) or pa.types.is_integer(column.type)):
        column = pa.array([cell_text(value) for value in column.to_pylist()], pa.string())
    encoded = column.dictionary_encode(null_encoding="encode")
    return [cell_text(value) for value in encoded.dictionary.to_pylist()], encoded.indices.to_numpy()


def json_values(column: pa.Array) -> list[Any]:
    values: list[Any] = column.to_pylist()
    return values if is_text(column) else orjson.loads(orjson.dumps(values, default=str))


def is_whole(column: pa.Array) -> bool:
    values = numbers(column, uses_decimal_comma([column]))
    return bool((values == np.rint(values))[np.isfinite(values)].all())


def _bare(column: pa.Array, decimal_comma: bool) -> pa.Array:
    """Works on the bytes of all cells at once, which is many times as fast as Arrow's text functions."""
    nulls, offsets, data = column.buffers()
    text = b"" if data is None else data.to_pybytes()
    if decimal_comma:  # A point then groups thousands or is a slip of the hand; it is not guessed at.
        buffers = [nulls, offsets, pa.py_buffer(text.translate(bytes.maketrans(b",.", b".?")))]
        column = pa.Array.from_buffers(column.type, len(column), buffers, offset=column.offset)
    return pc.utf8_trim_whitespace(column) if b" " in text else column


def _parse(column: pa.Array) -> pa.Array:
    try:
        return column.cast(pa.float64())
    except pa.ArrowInvalid:
        column = pc.replace_substring(pc.utf8_lower(pc.utf8_trim_whitespace(column)), "\N{MINUS SIGN}", "-")
        for word, digit in (("^true$", "1"), ("^false$", "0")):
            column = pc.replace_substring_regex(column, word, digit)
        return pc.if_else(pc.match_substring_regex(column, _NUMBER), column, None).cast(pa.float64())


def _given(column: pa.Array) -> pa.Array:
    column = pc.utf8_trim_whitespace(column.drop_null())
    return column.filter(pc.invert(pc.is_in(pc.utf8_lower(column), _MISSING.cast(column.type))))


def _mostly(column: pa.Array, pattern: str) -> bool:
    given = _given(column)
    return len(given) > 0 and 2 * pc.sum(pc.match_substring_regex(given, pattern)).as_py() >= len(given)
