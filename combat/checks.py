"""Turn what a caller passed into a clean value, or raise an error that names the argument."""

import difflib
import math
import re
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from itertools import islice
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")
LARGEST_COUNT = 10**15  # sums of a few such counts are still exact as floats
MOST_ITEMS, MOST_CELLS = 10**6, 10**8  # in a list, and in an array


def real(name: str, value: Any, least: float = 0, most: float = math.inf) -> Any:
    """One finite number in a closed range, as a plain int or float."""
    return _number(name, value, least, most, "a finite number")


def whole(name: str, value: Any, least: int = 0, most: int = LARGEST_COUNT) -> int:
    """One whole number in a closed range; 3.0 counts as 3."""
    number = _number(name, value, least, most, "a whole number")
    if number != int(number):
        raise ValueError(f"{name} must be a whole number, not {number!r}")
    return int(number)


def reals(name: str, value: Any, least: float = 0, most: float = math.inf) -> Any:
    """Like `real`, but a sequence becomes a read-only array."""
    if _is_scalar(value):
        return real(name, value, least, most)
    array = _array(name, value)
    for bad in array[~(np.isfinite(array) & (array >= least) & (array <= most))][:1]:
        real(name, bad, least, most)
    return frozen(array)


def wholes(name: str, value: Any, least: int = 0, most: int = LARGEST_COUNT) -> Any:
    """Like `whole`, but a sequence becomes a read-only array."""
    if _is_scalar(value):
        return whole(name, value, least, most)
    array = _array(name, value)
    for bad in array[~((array == np.floor(array)) & (array >= least) & (array <= most))][:1]:
        whole(name, bad, least, most)
    return frozen(array.astype(np.int64))


def flag(name: str, value: Any) -> bool:
    """True or False, and nothing that merely looks like one."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def instance(name: str, value: Any, kind: type[T]) -> T:
    """The value itself, if it is of this kind."""
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be of type {kind.__name__}, not {type(value).__name__}")
    return value


def sequence(name: str, value: Any) -> list:
    """The items of an ordered collection. Text, sets and mappings are not one."""
    if isinstance(value, str | bytes | Set | Mapping) or not isinstance(value, Iterable):
        raise TypeError(f"{name} must be a list, not {type(value).__name__}")
    items = list(islice(value, MOST_ITEMS + 1))  # it may be endless
    if len(items) > MOST_ITEMS:
        raise ValueError(f"{name} must hold at most {MOST_ITEMS:,} items")
    return items


def broadcast(**arrays: Any) -> tuple[int, ...]:
    """The shape that these arrays broadcast to."""
    shapes = {name: np.shape(array) for name, array in arrays.items()}
    try:
        shape = np.broadcast_shapes(*shapes.values())
    except ValueError:
        raise ValueError(f"the arrays' shapes must broadcast together, not {shapes}") from None
    if math.prod(shape) > MOST_CELLS:
        raise ValueError(f"the arrays must broadcast to at most {MOST_CELLS:,} cells, not {shape}")
    return shape


def lookup(name: str, text: Any, choices: Iterable[str]) -> str:
    """The choice that `text` names, ignoring case, plurals, and space against underscore.

    >>> lookup("unit", "AA_guns", ["aa gun", "tank"])
    'aa gun'
    """
    if not isinstance(text, str):
        raise TypeError(f"{name} must be a name, not {text!r}")
    names = list(choices)
    if text in names:
        return text
    keys, key = {_plain(choice): choice for choice in names}, _plain(text)
    if key in keys:
        return keys[key]
    for other, choice in keys.items():
        if key in _plurals(other) or other in _plurals(key):
            return choice
    near = difflib.get_close_matches(key, keys)
    if not near and len(keys) > 20:  # too many to list
        near = difflib.get_close_matches(key, keys, cutoff=0)
    close = [keys[other] for other in near]
    hint = f"did you mean {' or '.join(map(repr, close))}?" if close else f"choose from {names}"
    raise ValueError(f"unknown {name} {text!r}; {hint}")


def frozen(array: Any) -> np.ndarray:
    """A read-only copy."""
    copy = np.array(array)
    copy.flags.writeable = False
    return copy


def _plain(text: str) -> str:
    return re.sub(r"[\s_.-]+", " ", text.casefold()).strip()


def _plurals(word: str) -> set[str]:
    return {word + "s", word + "es", re.sub("y$", "ies", word), re.sub("man$", "men", word)}


def _is_scalar(value: Any) -> bool:
    return isinstance(value, str | bytes) or not isinstance(value, Iterable)


def _number(name: str, value: Any, least: float, most: float, kind: str) -> Any:
    if type(value) not in (int, float):
        if isinstance(value, np.ndarray) and value.ndim == 0:
            value = value.item()
        if isinstance(value, bool) or not isinstance(value, Real | Decimal):
            raise TypeError(f"{name} must be {kind}, not {value!r}")
        value = int(value) if isinstance(value, Integral) else float(value)
    if not (least <= value <= most and abs(value) < 1e300):
        bounded = most < LARGEST_COUNT or math.inf > value > most
        span = f" from {least:,} to {most:,}" if bounded else f" of at least {least:,}" * (least > -math.inf)
        raise ValueError(f"{name} must be {kind}{span}, not {value!r}")
    return value


def _array(name: str, value: Any) -> np.ndarray:
    if getattr(value, "size", 0) > MOST_CELLS or (isinstance(value, range) and value[MOST_CELLS:]):
        raise ValueError(f"{name} must hold at most {MOST_CELLS:,} numbers")
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError(f"{name} must be a number or a rectangular array of numbers") from None
    if array.dtype.kind in "iuf":
        return array.astype(float)
    return np.reshape([float(real(name, item, -math.inf)) for item in array.ravel().tolist()], array.shape)
